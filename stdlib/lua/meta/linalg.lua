---@meta
-- Norms, solves and decompositions, which are written in C. Each refuses NaN and Inf.

---@class costate.Matrix
local Matrix = {}

---The Frobenius norm.
---```lua
---print(matrix { 3, 4 }:norm())
---```
---@return number
function Matrix:norm() end

---The sum of the diagonal.
---```lua
---print(matrix.eye(3):trace())
---```
---@return number
function Matrix:trace() end

---The determinant.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:det())
---```
---@return number
function Matrix:det() end

---The inverse. A singular matrix is an error.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:inv())
---```
---@return costate.Matrix
function Matrix:inv() end

---The X with A X = B. A singular A is an error.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:solve { 5, 11 })
---```
---@param B costate.MatrixLike
---@return costate.Matrix
function Matrix:solve(B) end

---The thin singular value decomposition A = U diag(s) Vᵀ.
---```lua
---local U, s, V = matrix { { 1, 2 }, { 3, 4 } }:svd()
---print(U * s:diag() * V.T)
---```
---@return costate.Matrix U
---@return costate.Matrix s a column, largest first
---@return costate.Matrix V
function Matrix:svd() end

---The eigenvalues and orthonormal eigenvectors of a symmetric matrix. Any other is an error.
---```lua
---print(matrix { { 2, 1 }, { 1, 2 } }:eigh())
---```
---@return costate.Matrix values a column, lowest first
---@return costate.Matrix vectors one in each column
function Matrix:eigh() end
