-- Single-sample SGD approaches the weights that the characteristic equation predicts.
--   costate sgd.lua [FIGURE.png]
local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
local theory = critical.minimum(net)

local approach, due = {}, 1
local run = flow.train(net, {
    steps = 100000,
    callback = function(now)
        if now.step < due then return end
        due = 1.2 * due
        table.insert(approach, { step = now.step, gap = now.cost / theory.cost - 1 })
    end,
})

local t = matrix.linspace(0, net.T, 101)
local weights = plot.lines { title = "(a) Theory (lines) and SGD (markers)", xlabel = "t", ylabel = "weights" }
for color, label in ipairs { "A₁₁", "A₁₂", "A₂₁", "A₂₂" } do
    local i, j = (color + 1) // 2, 2 - color % 2
    weights:add { x = t, y = function(s) return theory:weights(s)(i, j) end, color = color, label = label }
    weights:add {
        x = run.t, data = run.weights, y = function(A) return A(i, j) end,
        color = color, line = false, marker = "open circle",
    }
end
local costs = plot.lines {
    title = "(b) Excess cost", xlabel = "step", ylabel = "J / J* − 1", xscale = "log", yscale = "log",
    { data = approach, x = "step", y = "gap" },
}
print(("optimal cost %.6f, trained cost %.6f"):format(theory.cost, run.cost))
print(("distance %.4f"):format(select(2, critical.nearest(net, run))))
print("wrote " .. plot.grid { weights, costs }:save(arg[1] or "sgd.png"))
