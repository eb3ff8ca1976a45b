-- Seeded random streams. stdlib/lua/meta/random.lua documents the methods that are written in C.
local along = require "costate.matrix.along"
local check = require "costate.check"
local class = require "costate.class"
local decompose = require "costate.native.decompose"
local matrix = require "costate.matrix"
local native = require "costate.native.random"

---@class costate.Random
local Random = {
    split = native.split,
    uniform = native.uniform,
    normal = native.normal,
    integer = native.integer,
    permutation = native.permutation,
    orthogonal = native.orthogonal,
}

---An F with F Fᵀ = Sigma. It is the symmetric root of the correlations, which is unique, so that draws do not depend on
---the signs that LAPACK gives eigenvectors, and variables in very different units keep their accuracy.
---@param where string
---@param Sigma costate.Matrix
---@return costate.Matrix
local function covariance_factor(where, Sigma)
    local variances = Sigma:diagonal()
    local scales = variances:gt(0):where(variances, math.max(variances:max(), 2 ^ -1022)):sqrt()
    local values, Q = (Sigma / 2 + Sigma.T / 2):divide(scales):divide(scales.T):eigh()
    local rounding = Sigma.rows * 2 ^ -48 * values(-1)
    if values(1) < -math.max(rounding, 1e-10) then
        check.fail("%s: Sigma must be positive semidefinite, but has the eigenvalue %g", where, Sigma:eigvalsh()(1))
    end
    return (Q:times(values:gt(rounding):where(values, 0):sqrt().T) * Q.T):times(scales:times(variances:gt(0)))
end

---Samples of a normal distribution, one in each column.
---```lua
---local X = random.new(1):multivariate_normal({ 0, 5 }, { { 2, 1 }, { 1, 2 } }, 1000)
---print(X:mean(2), X:cov())
---```
---@param mean costate.MatrixLike a vector, or one number for every variable
---@param Sigma costate.MatrixLike the covariance, which may be singular
---@param count? integer 1 by default
---@return costate.Matrix
function Random:multivariate_normal(mean, Sigma, count)
    local where = "multivariate_normal"
    local covariance, d = check.square(where, "Sigma", Sigma)
    local center, rows, cols = check.matrix(where, "mean", mean)
    if math.min(rows, cols) ~= 1 or rows * cols ~= d and rows * cols ~= 1 then
        check.mismatch(where, "mean", ("a number or a vector of %d, like Sigma"):format(d), center)
    end
    local factor = covariance_factor(where, decompose.symmetric(covariance, where, "Sigma"))
    return factor * native.normal(self, d, count == nil and 1 or check.count(where, "count", count)) + center:flatten()
end

---A copy of a list or a vector in random order, or of a matrix with its rows (`dim` 1) or columns (`dim` 2) so.
---```lua
---local rng = random.new(1)
---print(table.concat(rng:shuffle { "a", "b", "c" }), rng:shuffle(matrix.eye(3), 2))
---```
---@param items any[]|costate.Matrix
---@param dim? costate.Dim only a list or a vector may leave it out
---@return any
function Random:shuffle(items, dim)
    if type(items) == "table" and dim == nil then
        local shuffled = {}
        for i, from in ipairs(native.permutation(self, #items):tolist()) do shuffled[i] = items[from] end
        return shuffled
    end
    local A, lines = along.lines("shuffle", along.PLAIN, items, dim)
    local order = native.permutation(self, A:size(lines))
    return lines == 1 and A:row(order) or A:col(order)
end

---A column of `count` different positions from 1 to n. `integer(1, n, count)` draws with replacement.
---```lua
---local rng = random.new(1)
---print(rng:normal(2, 10):col(rng:choice(10, 3)))
---```
---@param n integer
---@param count integer
---@return costate.Matrix
function Random:choice(n, count)
    n, count = check.count("choice", "n", n), check.integer("choice", "count", count)
    if count < 0 or count > n then check.mismatch("choice", "count", ("from 0 to n, which is %d"):format(n), count) end
    if count > n // 32 then return native.permutation(self, n):row(":" .. count) end
    local chosen, taken = matrix.zeros(count, 1), {}
    for i = 1, count do
        local position
        repeat position = native.integer(self, 1, n) until not taken[position]
        chosen[i], taken[position] = position, true
    end
    return chosen
end

native.metatable.methods = Random
native.metatable.__index = class.module("a random stream", Random)
function native.metatable.__tostring() return "random stream" end

local random = {}

---A stream of random numbers. The same seed gives the same numbers on every machine.
---```lua
---local rng = random.new(1)
---print(rng:normal(2, 3), rng:uniform())
---```
---@param seed? integer by default, one drawn from `math.random`
---@return costate.Random
function random.new(seed)
    return native.new(seed == nil and math.random(0) or seed)
end

return class.module("random", random)
