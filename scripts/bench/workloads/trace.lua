return function(inputs)
    return function()
        local net = flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = 0.01 }
        critical.trace(critical.solve(net, { guess = inputs.guess }), { lambda = { 0.01, 1 }, bifurcations = false })
    end
end
