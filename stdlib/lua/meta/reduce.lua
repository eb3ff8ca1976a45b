---@meta
-- Reductions, which are written in C: of the whole matrix as a number, of each column as a row, or of each row as a column.

---@class costate.Matrix
local Matrix = {}

---The sum.
---```lua
---local A = matrix { { 1, 2 }, { 3, 4 } }
---print(A:sum(), A:sum(1), A:sum(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:sum(dim, options) end

---The product.
---```lua
---print(matrix.range(1, 5):prod())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:prod(dim, options) end

---The mean.
---```lua
---print(matrix { { 1, 2 }, { 3, 0 / 0 } }:mean(2, { skip_missing = true }))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:mean(dim, options) end

---The variance, with the divisor n − 1 by default.
---```lua
---print(matrix { 1, 2, 3 }:var(), matrix { 1, 2, 3 }:var { ddof = 0 })
---```
---@param dim? costate.Dim|costate.SpreadOptions by default, the whole matrix
---@param options? costate.SpreadOptions
---@return any # a number, or with `dim` a vector
function Matrix:var(dim, options) end

---The standard deviation, with the divisor n − 1 by default.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:std(2))
---```
---@param dim? costate.Dim|costate.SpreadOptions by default, the whole matrix
---@param options? costate.SpreadOptions
---@return any # a number, or with `dim` a vector
function Matrix:std(dim, options) end

---The least entry. `minimum` compares two matrices.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:min(1))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:min(dim, options) end

---The greatest entry. `maximum` compares two matrices.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:max())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:max(dim, options) end

---Where the least entry first stands. A missing value is an error unless it is skipped.
---```lua
---print(matrix { 3, 1, 2 }:argmin(), matrix { { 1, 2 }, { 3, 4 } }:argmin())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # the position in a vector, or the row in a matrix; with `dim`, a vector of positions
---@return integer? col for the whole of a matrix
function Matrix:argmin(dim, options) end

---Where the greatest entry first stands. A missing value is an error unless it is skipped.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:argmax(2))
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # the position in a vector, or the row in a matrix; with `dim`, a vector of positions
---@return integer? col for the whole of a matrix
function Matrix:argmax(dim, options) end

---How many entries are true, or not zero.
---```lua
---print(matrix { 1, 5, 9 }:gt(2):count())
---```
---@param dim? costate.Dim|costate.ReduceOptions by default, the whole matrix
---@param options? costate.ReduceOptions
---@return any # a whole number, or with `dim` a vector
function Matrix:count(dim, options) end
