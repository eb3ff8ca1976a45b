-- Without regularization, training keeps a memory of its start. A small λ forgets it.
--   costate memory.lua [FIGURE.png]
local R, DASHES = matrix { { 1, 2 }, { 0, 1 } }, { "solid", "dashed", "dashdot", "dotted" }
local function start(rng)
    local mean, wave = rng:normal(2, 2), rng:normal(2, 2)
    return function(t) return 0.5 * mean + math.cos(2 * math.pi * t) * wave end
end

local panels = {}
for k, lambda in ipairs { 0, 0.01 } do
    local ensemble = flow.ensemble(flow.problem { R = R, lambda = lambda },
        { runs = #DASHES, starts = start, batch = "full", optimizer = "sgd", layers = 48 })
    panels[k] = plot.lines {
        title = ("(%s) λ = %g"):format(k == 1 and "a" or "b", lambda), xlabel = "t", ylabel = "trained A₁₂",
        ylim = { -1, 4 }, legend = k == 2 and "top right" or false,
    }
    local spread = 0
    for number, run in ipairs(ensemble.runs) do
        panels[k]:add {
            x = run.t, data = run.weights, y = function(A) return A(1, 2) end, label = "start " .. number,
            dash = DASHES[number],
        }
        spread = math.max(spread, (run.weights[1] - ensemble.runs[1].weights[1]):norm())
    end
    print(("λ = %g: first layers differ by %.2e"):format(lambda, spread))
end
print("wrote " .. plot.grid(panels):save(arg[1] or "memory.png"))
