---@meta
-- Entry-by-entry arithmetic and tests, which are written in C. A number, row or column is repeated to fit.

---@class costate.Matrix
local Matrix = {}

---The product of each pair of entries.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:times { 10, 100 })
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:times(B) end

---The quotient of each pair of entries. 0 / 0 is an error.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:divide { { 1, 2 } })
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:divide(B) end

---Each entry raised to B's.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:power(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:power(B) end

---The lesser of each pair of entries, or NaN if either is.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:minimum(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:minimum(B) end

---The greater of each pair of entries, or NaN if either is.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:maximum(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:maximum(B) end

---The angle of each point whose y is here and whose x is in B.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:atan2(-1))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:atan2(B) end

---√(a² + b²) for each pair of entries.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:hypot(4))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:hypot(B) end

---The mask of the entries that are less than B's. NaN gives false.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:lt(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:lt(B) end

---The mask of the entries that are at most B's. NaN gives false.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:le(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:le(B) end

---The mask of the entries that are greater than B's. NaN gives false.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:gt(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:gt(B) end

---The mask of the entries that are at least B's. NaN gives false.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:ge(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:ge(B) end

---The mask of the entries that are equal to B's. NaN gives false.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:eq(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:eq(B) end

---The mask of the entries that are other than B's. NaN gives true.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:ne(2))
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:ne(B) end

---The mask of the entries that are missing.
---```lua
---print(matrix { 1, 0 / 0, 1 / 0 }:isnan())
---```
---@return costate.Matrix
function Matrix:isnan() end

---The mask of the entries that are infinite.
---```lua
---print(matrix { 1, 0 / 0, 1 / 0 }:isinf())
---```
---@return costate.Matrix
function Matrix:isinf() end

---The mask of the entries that are neither missing nor infinite.
---```lua
---print(matrix { 1, 0 / 0, 1 / 0 }:isfinite())
---```
---@return costate.Matrix
function Matrix:isfinite() end

---The entries of `yes` where this mask is true, and of `no` elsewhere.
---```lua
---local A = matrix { 1, 0 / 0, 3 }
---print(A:isnan():where(0, A))
---```
---@param yes costate.MatrixLike
---@param no costate.MatrixLike
---@return costate.Matrix
function Matrix:where(yes, no) end

---A function of each entry, which also gets the row and column. One that returns booleans makes a mask.
---```lua
---print(matrix.zeros(3):map(function(_, i, j) return 1 / (i + j - 1) end))
---```
---@param f fun(x: any, i: integer, j: integer): number|boolean
---@return costate.Matrix
function Matrix:map(f) end
