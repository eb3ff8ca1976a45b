---@meta
-- Joining and rearranging, which are written in C.

---@class costate.Matrix
local Matrix = {}

---@class costate.matrix
local matrix = {}

---Matrices side by side.
---```lua
---print(matrix.hcat(matrix.eye(2), { 5, 6 }))
---```
---@param ... costate.MatrixLike|costate.MatrixLike[] the parts, or one list of them
---@return costate.Matrix
function matrix.hcat(...) end

---Matrices one above another.
---```lua
---print(matrix.vcat(matrix.eye(2), { { 5, 6 } }))
---```
---@param ... costate.MatrixLike|costate.MatrixLike[] the parts, or one list of them
---@return costate.Matrix
function matrix.vcat(...) end

---Matrices along a diagonal, with zeros elsewhere.
---```lua
---print(matrix.blockdiag(matrix.ones(2), 5))
---```
---@param ... costate.MatrixLike|costate.MatrixLike[] the parts, or one list of them
---@return costate.Matrix
function matrix.blockdiag(...) end

---The diagonal matrix of a vector, or the diagonal of any other matrix as a column.
---```lua
---print(matrix.diag { 1, 2, 3 })
---```
---@param values costate.MatrixLike
---@param offset? integer diagonals above the main one, or below it if negative: 0 by default
---@return costate.Matrix
function matrix.diag(values, offset) end

---The diagonal as a column, or the diagonal matrix of a vector.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:diag())
---```
---@param offset? integer diagonals above the main one, or below it if negative: 0 by default
---@return costate.Matrix
function Matrix:diag(offset) end

---The diagonal as a column, whatever the shape.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:diagonal(1))
---```
---@param offset? integer diagonals above the main one, or below it if negative: 0 by default
---@return costate.Matrix
function Matrix:diagonal(offset) end

---The upper triangle, with zeros below it.
---```lua
---print(matrix.ones(3):triu())
---```
---@param offset? integer diagonals above the main one, or below it if negative: 0 by default
---@return costate.Matrix
function Matrix:triu(offset) end

---The lower triangle, with zeros above it.
---```lua
---print(matrix.ones(3):tril(-1))
---```
---@param offset? integer diagonals above the main one, or below it if negative: 0 by default
---@return costate.Matrix
function Matrix:tril(offset) end

---The Kronecker product.
---```lua
---print(matrix.eye(2):kron { { 1, 2 }, { 3, 4 } })
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:kron(B) end

---The matrix repeated.
---```lua
---print(matrix { 1, 2 }:tile(2, 3))
---```
---@param down integer
---@param across integer
---@return costate.Matrix
function Matrix:tile(down, across) end

---Where the entries are true, or not zero, column after column.
---```lua
---print(matrix { 5, 0, 7 }:find(), matrix.eye(2):find())
---```
---@return costate.Matrix rows for a vector, the positions
---@return costate.Matrix? cols for any other matrix
function Matrix:find() end
