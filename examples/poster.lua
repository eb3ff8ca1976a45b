-- The figure of Taghvaei, Kim and Mehta (2017): each logarithm of a quarter turn starts a branch of critical points.
--   costate poster.lua [FIGURE.png]
local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.01 }
local function entry(p) return p.C[2][1] end

local weights = plot.lines { title = "(a) Weights", xlabel = "λ", ylabel = "C₂₁", xscale = "log", legend = false }
local costs = plot.lines { title = "(b) Cost", xlabel = "λ", ylabel = "cost J", xscale = "log" }
local folds = {}
for _, n in ipairs { 2, 1, 0, -1, -2 } do
    local branch = critical.trace(critical.solve(net, { branch = n }), { lambda = { 1e-3, 1 } })
    weights:add { data = branch.points, x = "lambda", y = entry }
    costs:add { data = branch.points, x = "lambda", y = "cost", label = "n = " .. n }
    for _, fold in ipairs(branch.folds) do
        print(("n = %2d folds at λ = %.12f, cost %.10f"):format(n, fold.lambda, fold.cost))
        table.insert(folds, fold)
    end
end
weights:add { data = folds, x = "lambda", y = entry, line = false, color = "black" }
costs:add { data = folds, x = "lambda", y = "cost", line = false, color = "black", label = "fold" }
print("wrote " .. plot.grid { weights, costs }:save(arg[1] or "poster.png"))
