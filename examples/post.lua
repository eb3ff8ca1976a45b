-- "Changing regularization" (Tootoonian 2024): the closed form has negative eigenvalues, so its root is complex.
-- The best real Z for that regularizer, and for the original one, stand beside it.
--   costate post.lua [INPUTS.csv OUTPUTS.csv]
local rng = random.new(2)
local X = rng:normal(40, 24) * matrix.diag(matrix.logspace(0, -1.5, 24)) * rng:orthogonal(24)
local Y = (rng:normal(16, 40) * X):maximum(0)
if arg[1] then X, Y = fit.load(arg[1], arg[2]) end
X, Y = X:center(1), Y:center(1)
X, Y = X * math.sqrt(X.cols) / X:norm(), Y * math.sqrt(Y.cols) / Y:norm()

local options = { lambda = 0.1 }
local closed, gram, identity = fit.closed_form(X, Y, options), fit.gram(X, Y, options), fit.identity(X, Y, options)
for _, found in ipairs { closed, closed:clipped(), gram, identity } do print(found) end

local real, imaginary = closed:sqrt("complex")
local I = matrix.eye(X.rows)
local limit = (identity.Z - I):abs():quantile(0.999)
local function heatmap(A, title)
    return plot.heatmap(A, { title = title, limits = { -limit, limit }, xlabel = "input unit", ylabel = "output unit" })
end
local lowest = matrix.range(1, math.min(X.rows, 2 * closed.negative_eigenvalues + 6))
local spectra = plot.lines { title = "(a) Lowest eigenvalues of W", xlabel = "rank", ylabel = "eigenvalue" }
for _, found in ipairs { closed, gram, identity } do
    spectra:add { y = found.eigenvalues:row(lowest), label = found.method:gsub("_", " "), marker = "circle" }
end
local penalties = plot.scatter {
    x = (identity.Z - I):flatten(), y = (gram.Z - I):flatten(), size = 0.2,
    title = "(d) Entries of Z − I", xlabel = "penalty on Z − I", ylabel = "penalty on ZᵀZ − I",
}
print("wrote " .. plot.grid {
    spectra, heatmap(real - I, "(b) Closed form: Re √W − I"), heatmap(imaginary, "(c) Closed form: Im √W"),
    penalties, heatmap(gram.Z - I, "(e) Z − I, penalty on ZᵀZ − I"),
    heatmap(identity.Z - I, "(f) Z − I, penalty on Z − I"), columns = 3,
}:save("post.png"))
