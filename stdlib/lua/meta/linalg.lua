---@meta
-- Solves and decompositions, which are written in C. Each refuses NaN and Inf.

---@class costate.Matrix
local Matrix = {}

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

---The logarithm of the determinant's magnitude, which cannot overflow, and then its sign.
---```lua
---print((1e10 * matrix.eye(100)):logdet())
---```
---@return number logarithm −Inf for a zero determinant
---@return integer sign −1, 0 or 1
function Matrix:logdet() end

---The inner product of two vectors, whichever way each lies. NaN passes through.
---```lua
---print(matrix { 1, 2 }:dot { 3, 4 })
---```
---@param v costate.MatrixLike
---@return number
function Matrix:dot(v) end

---The X with A X + X B = C. It is an error if A and −B share an eigenvalue.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:sylvester(matrix.eye(2), matrix.ones(2)))
---```
---@param B costate.MatrixLike
---@param C costate.MatrixLike
---@return costate.Matrix
function Matrix:sylvester(B, C) end

---The LU decomposition with row pivots, of any shape: `A:row(order)` is L U.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:lu())
---```
---@return costate.Matrix L lower triangular, with ones on its diagonal
---@return costate.Matrix U upper triangular
---@return costate.Matrix order
function Matrix:lu() end

---The lower triangular L with A = L Lᵀ. A matrix that is not symmetric and positive definite is an error.
---```lua
---print(matrix { { 4, 2 }, { 2, 5 } }:cholesky())
---```
---@return costate.Matrix
function Matrix:cholesky() end

---The singular values alone, largest first.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:svdvals())
---```
---@return costate.Matrix
function Matrix:svdvals() end

---The eigenvalues alone of a symmetric matrix, lowest first.
---```lua
---print(matrix { { 2, 1 }, { 1, 2 } }:eigvalsh())
---```
---@return costate.Matrix
function Matrix:eigvalsh() end

---The eigenvalues and unit eigenvectors of any square matrix, as real and imaginary parts. The lowest real part comes
---first, and a conjugate pair stands side by side.
---```lua
---local re, im = matrix { { 0, -1 }, { 1, 0 } }:eig()
---print(re, im)
---```
---@return costate.Matrix re a column
---@return costate.Matrix im a column
---@return costate.Matrix vectors_re one in each column
---@return costate.Matrix vectors_im
function Matrix:eig() end

---The eigenvalues alone, in the order of `eig`.
---```lua
---print(matrix { { 0, -1 }, { 1, 0 } }:eigvals())
---```
---@return costate.Matrix re
---@return costate.Matrix im
function Matrix:eigvals() end

---The real Schur form A = Q T Qᵀ.
---```lua
---local T, Q = matrix { { 1, 2 }, { 3, 4 } }:schur()
---print(Q * T * Q.T)
---```
---@return costate.Matrix T upper triangular, but for a 2 × 2 block for each complex pair
---@return costate.Matrix Q orthogonal
function Matrix:schur() end

---The polar decomposition A = U P.
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:polar())
---```
---@return costate.Matrix U the nearest matrix with orthonormal columns, or rows if A is wide
---@return costate.Matrix P symmetric and positive semidefinite
function Matrix:polar() end
