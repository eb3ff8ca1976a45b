-- A study to start from: what regularization costs a network that learns a turn.
--   costate run starter.lua [--set angle=2]
local params = study.params { angle = 1.0, lambdas = { 0.01, 0.03, 0.1, 0.3, 1 } }

study.note [[
# Learning a turn

The target R turns the plane by `angle`. For each λ, the best network has a **cost**, and its map F **misses** R by
|F − R|.
]]

local R = expm(params.angle * matrix { { 0, -1 }, { 1, 0 } })
local rows = study.sweep({ lambda = params.lambdas }, function(case)
    local best = critical.minimum(flow.problem { R = R, lambda = case.lambda })
    return { cost = best.cost, miss = (best.F - R):norm() }
end)

print(study.record("minima", rows))
plot(rows, { x = "lambda", y = "cost", xscale = "log", xlabel = "λ" }):save("cost.svg")
