---@meta costate.native.matfun

local matfun = {}

---The matrix exponential. A result too large for a double is an error.
---```lua
---print(expm(math.pi / 2 * matrix { { 0, -1 }, { 1, 0 } }))
---```
---@param A costate.MatrixLike
---@return costate.Matrix
function matfun.expm(A) end

---The derivative of the matrix exponential at A, along E.
---```lua
---print(expm_frechet(matrix { { 0, -1 }, { 1, 0 } }, matrix.eye(2)))
---```
---@param A costate.MatrixLike
---@param E costate.MatrixLike of the same size
---@return costate.Matrix L
---@return costate.Matrix expm_A
function matfun.expm_frechet(A, E) end

return matfun
