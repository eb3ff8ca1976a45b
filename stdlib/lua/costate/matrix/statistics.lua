-- Centring, covariances and running totals. Data is units × samples: a sample in each column.
local along = require "costate.matrix.along"
local check = require "costate.check"
local native = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = {}

---The matrix less the mean of each row (`dim` 2: each unit over the samples) or of each column (`dim` 1).
---```lua
---print(matrix { { 1, 2, 6 }, { 4, 5, 6 } }:center(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions only a vector may leave it out
---@param options? costate.ReduceOptions
---@return costate.Matrix
function Matrix:center(dim, options)
    local A, lines, given = along.lines("center", along.MISSING, self, dim, options)
    return native.center(A, lines, given.skip_missing)
end

---Each row (`dim` 2) or column (`dim` 1) centred and divided by its standard deviation. A constant one is an error.
---```lua
---print(matrix { { 1, 2, 6 }, { 4, 5, 6 } }:zscore(2))
---```
---@param dim? costate.Dim|costate.SpreadOptions only a vector may leave it out
---@param options? costate.SpreadOptions
---@return costate.Matrix
function Matrix:zscore(dim, options)
    local A, lines, given = along.lines("zscore", along.SPREAD, self, dim, options)
    return native.zscore(A, lines, given.skip_missing, given.ddof, "zscore")
end

---@class costate.CovarianceOptions
---@field dim? costate.Dim the dimension that the samples run along: 2 by default, for a sample in each column
---@field ddof? number the divisor is the number of samples less this: 1 by default

local COVARIANCE = along.options { ddof = check.nonnegative }

---Reads `(A, B?, dim?, options?)`. With no dim, vectors are series of samples whichever way they lie.
---@param where string
---@param checks table<string, costate.Check>
---@param A any
---@param B any
---@param dim any
---@param options any
---@return costate.Matrix A
---@return costate.Matrix B
---@return costate.Dim dim
---@return table options
---@return boolean scalar whether the result is one number
local function read_pair(where, checks, A, B, dim, options)
    A = along.matrix(where, A)
    if type(B) == "userdata" or type(B) == "table" and B[1] ~= nil then
        B = along.matrix(where, B)
    elseif B ~= nil then
        B, dim, options = nil, B, dim
    end
    dim, options = along.read(where, checks, dim, options)
    if dim then return A, B or A, dim, options, false end
    A = A.cols == 1 and A.T or A
    B = B and B.cols == 1 and B.T or B or A
    return A, B, 2, options, A.rows == 1 and B.rows == 1
end

---The covariance of the rows over the columns, units × units, as in NumPy. With `dim` 1 it is that of the columns, as
---in MATLAB. With B it is that of each row here with each of B. Vectors give a number.
---```lua
---local X = random.new(1):normal(3, 100)
---print(X:cov(), X[1]:cov(X[2]))
---```
---@param B? costate.MatrixLike|costate.CovarianceOptions may be left out before `dim` or the options
---@param dim? costate.Dim|costate.CovarianceOptions 2 by default
---@param options? costate.CovarianceOptions
---@return any
function Matrix:cov(B, dim, options)
    local X, Y, lines, given, scalar = read_pair("cov", COVARIANCE, self, B, dim, options)
    local C = native.cov(X, lines, Y, given.ddof, "cov")
    return scalar and C(1) or C
end

---Pearson's correlation, laid out as `cov` is. A constant row or column is an error.
---```lua
---print(matrix { 1, 2, 3 }:corr { 2, 4, 7 }, random.new(1):normal(3, 100):corr())
---```
---@param B? costate.MatrixLike may be left out before `dim`
---@param dim? costate.Dim 2 by default
---@return any
function Matrix:corr(B, dim)
    local X, Y, lines, _, scalar = read_pair("corr", along.PLAIN, self, B, dim)
    local C = native.corr(X, lines, Y)
    return scalar and C(1) or C
end

---Running sums.
---```lua
---print(matrix { 1, 2, 3 }:cumsum())
---```
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:cumsum(dim) return native.cumsum(along.lines("cumsum", along.PLAIN, self, dim)) end

---Running products.
---```lua
---print(matrix { 1, 2, 3 }:cumprod())
---```
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:cumprod(dim) return native.cumprod(along.lines("cumprod", along.PLAIN, self, dim)) end

---Each entry less the one before it.
---```lua
---print(matrix { 1, 4, 9 }:diff())
---```
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:diff(dim)
    local A, lines = along.lines("diff", along.PLAIN, self, dim)
    if A.rows == 0 or A.cols == 0 then return A:copy() end
    return lines == 1 and A:row("2:") - A:row(":end-1") or A:col("2:") - A:col(":end-1")
end

return Matrix
