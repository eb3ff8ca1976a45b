-- A study: how far regularization keeps the best network from its target, over random targets.
--   costate run shrinkage.lua [--set trials=50] [--set widths=2,3,4]
local params = study.params { widths = { 2, 4 }, trials = 12, spread = 0.25, seed = 1 }

study.note [[
# Shrinkage of random maps

Each target is R = exp(sG/√d), where G is Gaussian and s is `spread`. For each λ, Newton's method finds the critical
point near log R. The **miss** is |F − R| / |R − I|: the share of the way from the identity that is left undone.
]]

local trials = {}
for trial = 1, params.trials do trials[trial] = trial end

local grid = { lambda = matrix.logspace(-3, 0, 7), width = params.widths, trial = trials }
local rows = study.sweep(grid, function(case, rng)
    local logarithm = params.spread * rng:normal(case.width, case.width) / math.sqrt(case.width)
    local R = expm(logarithm)
    local p = critical.solve(flow.problem { R = R, lambda = case.lambda }, { guess = logarithm })
    return { cost = p.cost, miss = (p.F - R):norm() / (R - matrix.eye(case.width)):norm() }
end, { name = "targets" })

local means = study.record("means", rows:mean("width", "lambda"))
print(means:where { width = params.widths[1] })

-- Near the identity the problem is ridge regression.
local function ridge_miss(lambda) return lambda / (1 + lambda) end
plot(rows, { x = "lambda", y = "miss", by = "width", xscale = "log", yscale = "log", xlabel = "λ" })
    :add { x = grid.lambda, y = ridge_miss, label = "λ / (1 + λ)", color = "grey" }
    :save("miss.svg")

study.record("mean miss", rows:mean()[1].miss, { tolerance = 1e-9 })
