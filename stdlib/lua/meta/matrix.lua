---@meta
-- The matrix type, which is written in C.

---A matrix, a list of rows, a list of numbers for a column, or a number for 1 × 1.
---@alias costate.MatrixLike costate.Matrix|number[][]|number[]|number

---A real matrix, indexed from 1. `A(i, j)` and `A[i][j]` read an entry, `A[i][j] = x` sets it, and a vector takes `v(i)`.
---`*` is the matrix product and `^` its power; a number acts on every entry.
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
---@operator add(costate.Matrix|number): costate.Matrix
---@operator sub(costate.Matrix|number): costate.Matrix
---@operator mul(costate.Matrix|number): costate.Matrix
---@operator div(number): costate.Matrix
---@operator pow(integer): costate.Matrix
---@operator unm: costate.Matrix
---@overload fun(i: integer, j?: integer): number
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

---The diagonal matrix of a vector, or the diagonal of any other matrix as a column.
---```lua
---print(matrix.diag { 1, 2, 3 })
---```
---@param values costate.MatrixLike
---@return costate.Matrix
function matrix.diag(values) end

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

---A copy. Assigning a matrix to a variable does not copy it.
---```lua
---print(matrix.eye(2):copy())
---```
---@return costate.Matrix
function Matrix:copy() end

---The diagonal as a column, or the diagonal matrix of a vector.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:diag())
---```
---@return costate.Matrix
function Matrix:diag() end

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
