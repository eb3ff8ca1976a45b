-- Sums, means and extremes: of the whole matrix as a number, of each column as a row, or of each row as a column.
local along = require "costate.matrix.along"
local native = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = {}

---@param name string
---@param checks table<string, costate.Check>
---@param A costate.MatrixLike
---@param dim any
---@param options any
---@return any ...
local function reduce(name, checks, A, dim, options)
    dim, options = along.read(name, checks, dim, options)
    return native[name](A, dim, options.skip_missing, options.ddof)
end

---The sum.
---```lua
---local A = matrix { { 1, 2 }, { 3, 4 } }
---print(A:sum(), A:sum(1), A:sum(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:sum(dim, options) return reduce("sum", along.MISSING, self, dim, options) end

---The product.
---```lua
---print(matrix.range(1, 5):prod())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:prod(dim, options) return reduce("prod", along.MISSING, self, dim, options) end

---The mean.
---```lua
---print(matrix { { 1, 2 }, { 3, 0 / 0 } }:mean(2, { skip_missing = true }))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:mean(dim, options) return reduce("mean", along.MISSING, self, dim, options) end

---The variance, with the divisor n − 1 by default.
---```lua
---print(matrix { 1, 2, 3 }:var(), matrix { 1, 2, 3 }:var { ddof = 0 })
---```
---@param dim? costate.Dim|costate.SpreadOptions by default, the whole matrix
---@param options? costate.SpreadOptions
---@return any # a number, or with `dim` a vector
function Matrix:var(dim, options) return reduce("var", along.SPREAD, self, dim, options) end

---The standard deviation, with the divisor n − 1 by default.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:std(2))
---```
---@param dim? costate.Dim|costate.SpreadOptions by default, the whole matrix
---@param options? costate.SpreadOptions
---@return any # a number, or with `dim` a vector
function Matrix:std(dim, options) return reduce("std", along.SPREAD, self, dim, options) end

---The least entry. `minimum` compares two matrices.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:min(1))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:min(dim, options) return reduce("min", along.MISSING, self, dim, options) end

---The greatest entry. `maximum` compares two matrices.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:max())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:max(dim, options) return reduce("max", along.MISSING, self, dim, options) end

---Where the least entry first stands. A missing value is an error unless it is skipped.
---```lua
---print(matrix { 3, 1, 2 }:argmin(), matrix { { 1, 2 }, { 3, 4 } }:argmin())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # the position in a vector, or the row in a matrix; with `dim`, a vector of positions
---@return integer? col for the whole of a matrix
function Matrix:argmin(dim, options) return reduce("argmin", along.MISSING, self, dim, options) end

---Where the greatest entry first stands. A missing value is an error unless it is skipped.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:argmax(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # the position in a vector, or the row in a matrix; with `dim`, a vector of positions
---@return integer? col for the whole of a matrix
function Matrix:argmax(dim, options) return reduce("argmax", along.MISSING, self, dim, options) end

---How many entries are true, or not zero.
---```lua
---print(matrix { 1, 5, 9 }:gt(2):count())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a whole number, or with `dim` a vector
function Matrix:count(dim, options)
    local count = reduce("count", along.MISSING, self, dim, options)
    return math.tointeger(count) or count
end

---Whether any entry is true, or not zero. A missing value is an error.
---```lua
---print(matrix { 1, 0 / 0 }:isnan():any())
---```
---@param dim? costate.Dim by default, the whole matrix
---@return any # a boolean, or with `dim` a mask
function Matrix:any(dim)
    dim = along.read("any", along.PLAIN, dim)
    return native.any(self, dim)
end

---Whether every entry is true, or not zero. A missing value is an error.
---```lua
---print(matrix { { 1, 2 }, { 3, 0 / 0 } }:isfinite():all(2))
---```
---@param dim? costate.Dim by default, the whole matrix
---@return any # a boolean, or with `dim` a mask
function Matrix:all(dim)
    dim = along.read("all", along.PLAIN, dim)
    return native.all(self, dim)
end

return Matrix
