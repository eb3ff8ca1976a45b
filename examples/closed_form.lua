-- The closed form of Tootoonian (2024), and the negative eigenvalues that leave it with no real square root.
--   costate closed_form.lua [INPUTS.csv OUTPUTS.csv]      units in rows, and the same stimuli in columns
local X, Y
if arg[1] then
    X, Y = fit.load(arg[1], arg[2])
else
    local rng = random.new(1)
    X = rng:normal(60, 30):divide(matrix.range(1, 30).T) * rng:orthogonal(30)
    Y = (rng:normal(20, 60) * X):maximum(0)
end

-- Remove each stimulus's mean over units, and scale the responses to unit length on average.
local function prepare(A)
    A = A:center(1)
    return A * (math.sqrt(A.cols) / A:norm())
end
X, Y = prepare(X), prepare(Y)

for _, lambda in ipairs { 1, 0.1, 0.001 } do
    local closed = fit.closed_form(X, Y, { lambda = lambda })
    print(("λ = %-5g  cost %.12g  %d negative eigenvalues, the lowest eigenvalue %.4g")
        :format(lambda, closed.cost, closed.negative_eigenvalues, closed.eigenvalues(1)))
end
