-- Sorting, medians and quantiles.
local along = require "costate.matrix.along"
local check = require "costate.check"
local native = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = {}

---@class costate.SortOptions
---@field dim? costate.Dim in place of the argument
---@field descending? boolean largest first (default false)

local SORT = along.options { descending = check.boolean }

---Each column (`dim` 1) or row (`dim` 2) sorted, as a new matrix. NaN comes last.
---```lua
---print(matrix { 3, 1, 2 }:sort(), matrix { 3, 1, 2 }:sort { descending = true })
---```
---@param dim? costate.Dim|costate.SortOptions only a vector may leave it out
---@param options? costate.SortOptions
---@return costate.Matrix
function Matrix:sort(dim, options)
    local A, lines, given = along.lines("sort", SORT, self, dim, options)
    return native.sort(A, lines, given.descending)
end

---The positions that sort each column or row. Equal entries keep their order, and NaN comes last.
---```lua
---local A = matrix { { 3, 30 }, { 1, 10 }, { 2, 20 } }
---print(A:row(A:col(1):argsort()))
---```
---@param dim? costate.Dim|costate.SortOptions only a vector may leave it out
---@param options? costate.SortOptions
---@return costate.Matrix
function Matrix:argsort(dim, options)
    local A, lines, given = along.lines("argsort", SORT, self, dim, options)
    return native.argsort(A, lines, given.descending)
end

---The distinct entries as a sorted column, with one NaN last if any is missing.
---```lua
---print(matrix { 3, 1, 3, 2 }:unique())
---```
---@return costate.Matrix
function Matrix:unique()
    local sorted = native.sort(along.matrix("unique", self):flatten(), 1)
    if sorted.rows == 0 then return sorted end
    local before = sorted:roll(1)
    return sorted((sorted:ne(before) & ~before:isnan()):set(1, true))
end

---The median.
---```lua
---print(matrix { { 1, 9, 2 }, { 4, 5, 6 } }:median(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:median(dim, options)
    local lines, given = along.read("median", along.MISSING, dim, options)
    return native.quantile(self, lines, given.skip_missing, 0.5, "median")
end

---Quantiles, interpolated linearly between the sorted entries as in NumPy and R.
---```lua
---print(matrix.range(0, 100):quantile(0.9), matrix.range(0, 100):quantile { 0.025, 0.975 })
---```
---@param levels costate.MatrixLike one or several, from 0 to 1
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number for one level of the whole; otherwise the levels run along `dim`, or down a column
function Matrix:quantile(levels, dim, options)
    local lines, given = along.read("quantile", along.MISSING, dim, options)
    return native.quantile(self, lines, given.skip_missing, levels, "quantile")
end

return Matrix
