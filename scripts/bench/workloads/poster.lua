-- The five branches of the poster's figure, with their folds and bifurcations.
return function()
    local R = matrix { { 0, -1 }, { 1, 0 } }
    return function()
        local net = flow.problem { R = R, lambda = 0.01 }
        for n = -2, 2 do
            critical.trace(critical.solve(net, { guess = (math.pi / 2 + 2 * math.pi * n) * R }),
                { lambda = { 1e-3, 1 } })
        end
    end
end
