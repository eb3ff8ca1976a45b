---@meta
-- The matrix type, which is written in C.

---A matrix, a list of rows, a list of numbers for a column, or a number for 1 × 1.
---@alias costate.MatrixLike costate.Matrix|number[][]|number[]|number

---Rows, columns or entries: a position (−1 is the last), a range such as ":" or "2:5", a list of positions, or a mask.
---@alias costate.Selection number|string|number[]|boolean[]|costate.Matrix

---A real matrix, indexed from 1. `A(i, j)` and `A[i][j]` read an entry, `A[i][j] = x` sets it, and a vector takes `v(i)`.
---`A(rows, cols)` copies a block. `*` is the matrix product and `^` its power; `+` and `-` repeat a number, row or column.
---```lua
---local A = matrix { { 0, -1 }, { 1, 0 } }
---A[1][1] = 2
---print(A * A.T - 1, A(2, 1), A.rows)
---```
---@class costate.Matrix
---@field rows integer
---@field cols integer
---@field T costate.Matrix the transpose, as a new matrix
---@field [integer] any a reference to one row, for `A[i][j]`
---@field [costate.Matrix] any the entries of a mask
---@operator add(costate.Matrix|number): costate.Matrix
---@operator sub(costate.Matrix|number): costate.Matrix
---@operator mul(costate.Matrix|number): costate.Matrix
---@operator div(number): costate.Matrix
---@operator pow(integer): costate.Matrix
---@operator unm: costate.Matrix
---@operator mod(costate.Matrix|number): costate.Matrix
---@operator band(costate.Matrix): costate.Matrix
---@operator bor(costate.Matrix): costate.Matrix
---@operator bxor(costate.Matrix): costate.Matrix
---@operator bnot: costate.Matrix
---@overload fun(rows: costate.Selection, cols?: costate.Selection): any
local Matrix = {}

---Called itself, `matrix(value)` makes a matrix from a list of rows, or a column from a list of numbers.
---Every method is also a function here: `matrix.det(A)` is `A:det()`.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }, matrix { 1, 2, 3 })
---```
---@class costate.matrix
---@overload fun(value: costate.MatrixLike): costate.Matrix
local matrix = {}

---A matrix of zeros.
---```lua
---print(matrix.zeros(2, 3))
---```
---@param rows integer
---@param cols? integer by default, as many as rows
---@return costate.Matrix
function matrix.zeros(rows, cols) end

---A matrix of ones.
---```lua
---print(matrix.ones(2, 3))
---```
---@param rows integer
---@param cols? integer by default, as many as rows
---@return costate.Matrix
function matrix.ones(rows, cols) end

---The identity matrix.
---```lua
---print(matrix.eye(3))
---```
---@param rows integer
---@param cols? integer by default, as many as rows
---@return costate.Matrix
function matrix.eye(rows, cols) end

---A matrix with one value everywhere.
---```lua
---print(matrix.full(2, 3, 0.5))
---```
---@param rows integer
---@param cols integer
---@param value number
---@return costate.Matrix
function matrix.full(rows, cols, value) end

---A column from, from + step, … as far as `to`, which is included, as in a `for` loop.
---```lua
---print(matrix.range(1, 5), matrix.range(10, 0, -5))
---```
---@param from number
---@param to number
---@param step? number 1 by default
---@return costate.Matrix
function matrix.range(from, to, step) end

---A column of evenly spaced numbers, with both ends.
---```lua
---print(matrix.linspace(0, 1, 5))
---```
---@param from number
---@param to number
---@param count integer
---@return costate.Matrix
function matrix.linspace(from, to, count) end

---A column from 10^from to 10^to, evenly spaced in the logarithm.
---```lua
---print(matrix.logspace(-3, 0, 4))
---```
---@param from number
---@param to number
---@param count integer
---@return costate.Matrix
function matrix.logspace(from, to, count) end

---The inverse of `tobytes`.
---```lua
---print(matrix.frombytes(matrix.eye(2):tobytes(), 2, 2))
---```
---@param bytes string
---@param rows integer
---@param cols integer
---@return costate.Matrix
function matrix.frombytes(bytes, rows, cols) end

---Whether a value is a matrix.
---```lua
---print(matrix.is(matrix.eye(2)), matrix.is {})
---```
---@param value any
---@return boolean
function matrix.is(value) end

---Whether a value is a mask: the result of a comparison, which selects entries.
---```lua
---print(matrix.is_mask(matrix.eye(2):gt(0)))
---```
---@param value any
---@return boolean
function matrix.is_mask(value) end

---A copy. Assigning a matrix to a variable does not copy it.
---```lua
---print(matrix.eye(2):copy())
---```
---@return costate.Matrix
function Matrix:copy() end

---A copy of one row or several.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:row(-1))
---```
---@param rows costate.Selection
---@return costate.Matrix
function Matrix:row(rows) end

---A copy of one column or several.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:col { 2, 1 })
---```
---@param cols costate.Selection
---@return costate.Matrix
function Matrix:col(cols) end

---Changes a block in place, to a matrix or to a number, row or column that is repeated. `A:set(entries, value)` takes
---the entries of a vector, or those of a mask.
---```lua
---local A = matrix.zeros(3)
---print(A:set(":", 2, { 1, 2, 3 }):set(A:eq(0), -1))
---```
---@param rows costate.Selection
---@param cols any a selection
---@param value? costate.MatrixLike|boolean
---@return costate.Matrix self
function Matrix:set(rows, cols, value) end

---The list of rows.
---```lua
---print(matrix.eye(2):totable()[2][2])
---```
---@return number[][]
function Matrix:totable() end

---The entries as one list, column after column.
---```lua
---for _, lambda in ipairs(matrix.logspace(-2, 0, 3):tolist()) do print(lambda) end
---```
---@return number[]
function Matrix:tolist() end

---The entries as the machine's doubles, column after column.
---```lua
---print(#matrix.eye(2):tobytes())
---```
---@return string
function Matrix:tobytes() end
