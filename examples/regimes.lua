-- The poster's first two cases. A positive scalar and a normal matrix both have constant weights, log R + O(λ).
local turn = matrix { { 0, -1 }, { 1, 0 } }
local cases = { { "scalar", matrix { 2 } }, { "normal", 1.5 * expm(2 * turn) } }

local figure = plot.lines { xlabel = "λ", ylabel = "distance from C to log R", xscale = "log", yscale = "log" }
for _, case in ipairs(cases) do
    local name, R = case[1], case[2]
    local net, log = flow.problem { R = R, lambda = "0+" }, logm(R)
    local function distance(p) return (p.C - log):norm() end

    local limit = critical.minimum(net)
    local branch = critical.trace(limit, { lambda = { 1e-5, 1 } })
    local small, smaller = branch:at(1e-4)[1], branch:at(1e-5)[1]
    print(("%s: at 0+, |C - log R| = %.0e; the gap grows as %.4f λ^%.3f; weights are %s"):format(name, distance(limit),
        distance(smaller) / 1e-5, math.log(distance(small) / distance(smaller), 10),
            small.constant and "constant" or "varying"))
    print(critical.solve(net:with { lambda = 0 }))
    figure:add { data = branch.points, x = "lambda", y = distance, label = name }
end
print("wrote " .. figure:save("regimes.png"))
