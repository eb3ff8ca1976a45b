-- Which kind of connectivity predicts the similarities of held-out stimuli best?
--   costate families.lua [INPUTS.csv OUTPUTS.csv]
local rng = random.new(1)
local X = rng:normal(16, 16)
local Y = X:times(rng:uniform(16, 1):power(2)) + 0.15 * rng:normal(16, 16) -- the truth is a gain for each unit
if arg[1] then X, Y = fit.load(arg[1], arg[2]) end

local families, results = { "free", "symmetric", "psd", "diagonal", "lateral", "rotation", "orthogonal" }, {}
local curves = plot.lines { title = "(a) Inner folds", xlabel = "λ", ylabel = "R²", xscale = "log" }
for k, family in ipairs(families) do
    results[k] = fit.cross_validate(X, Y, {
        family = family, center = true, preprocess = { "center", "normalize" }, lambda = matrix.logspace(-1, 2, 4),
        folds = 4, inner_folds = 3, restarts = 2, shuffles = k == 1 and 1 or 0,
    })
    print(results[k])
    curves:add { data = results[k].curve, x = "lambda", y = "score", label = family, marker = "circle", size = 0.5 }
end

local scores = plot.scatter { title = "(b) Held-out stimuli", ylabel = "R²", xticks = families, width = 5.5 }
scores:add { data = results, y = "r2", error = "r2_error", label = "fit", color = "black" }
for _, line in ipairs { { "Z = I", results[1].baseline, "dashed" }, { "shuffled", results[1].null, "dotted" } } do
    local level = line[2].r2
    scores:add { x = { 0.5, #families + 0.5 }, y = { level, level }, label = line[1], dash = line[3], line = true }
end
print("wrote " .. plot.grid { curves, scores }:save("families.png"))
