-- Which kind of connectivity best predicts the similarities of held-out stimuli?
--   costate families.lua [INPUTS.csv OUTPUTS.csv]
local rng = random.new(1)
local X = rng:normal(16, 16)
local Y = X:times(2 * rng:uniform(16, 1)) + 0.6 * rng:normal(16, 16) -- the truth is a gain for each unit
if arg[1] then X, Y = fit.load(arg[1], arg[2]) end

local families, results = { "free", "symmetric", "psd", "diagonal", "lateral", "rotation", "orthogonal" }, {}
local curves = plot.lines { title = "(a) Inner folds", xlabel = "λ", ylabel = "R²", xscale = "log", legend = "outside" }
for k, family in ipairs(families) do
    local slow = family == "lateral" -- at a small λ, its weights grow without bound
    results[k] = fit.cross_validate(X, Y, {
        family = family, center = true, preprocess = { "center", "normalize" }, folds = 4, inner_folds = 3,
        lambda = slow and matrix.logspace(0, 3, 4) or matrix.logspace(-3, 3, 7),
        restarts = k > 3 and (slow and 1 or 4) or nil, shuffles = k == 1 and 1 or 0,
    })
    print(results[k])
    -- The first three can coincide, so each is thinner than the one before.
    curves:add { data = results[k].curve, x = "lambda", y = "score", label = family, width = math.max(7 - 2 * k, 1.5) }
end

local scores = plot.scatter { title = "(b) Held-out stimuli", ylabel = "R²", xticks = families, legend = "outside" }
scores:add { data = results, y = "r2", error = "r2_error", label = "fit", color = "black" }
for _, line in ipairs { { "Z = I", results[1].baseline, "dashed" }, { "shuffled", results[1].null, "dotted" } } do
    local level = line[2].r2
    scores:add { x = { 0.5, #families + 0.5 }, y = { level, level }, label = line[1], dash = line[3], line = true }
end
print("wrote " .. plot.grid { curves, scores, width = 11, height = 3.8 }:save("families.png"))
