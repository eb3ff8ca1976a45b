-- Functions of small symmetric matrices, and the factors of W = I + U (core − I) Uᵀ.
local matrix = require "costate.matrix"
local native = require "costate.native.fit"

local inner = native.inner

local spectral = {}

local EPSILON = 2 ^ -52

---@param A costate.Matrix
---@return costate.Matrix
function spectral.symmetric(A) return (A + A.T) / 2 end

---The eigenvalues, lowest first and with rounding set to zero, and the eigenvectors.
---@param A costate.Matrix
---@return costate.Matrix values
---@return costate.Matrix vectors
function spectral.eigh(A)
    local values, vectors = A:eigh()
    return values:times(values:abs():gt(4 * EPSILON * values:abs():max())), vectors
end

---The positive part of a symmetric matrix, raised to a power.
---@param A costate.Matrix
---@param power number
---@return costate.Matrix
function spectral.positive(A, power)
    local values, vectors = spectral.eigh(A)
    return inner(vectors.T:times(values:maximum(0):power(power / 2)))
end

---The orthogonal matrix nearest to a square one.
---@param A costate.Matrix
---@return costate.Matrix
function spectral.polar(A)
    local U, _, V = A:svd()
    return U * V.T
end

---The coordinates of X in an orthonormal basis of what lies outside U. A block reflector, which takes U to the
---first coordinates, gives them without forming that basis.
---@param U costate.Matrix
---@param X costate.Matrix
---@return costate.Matrix
local function outside_coordinates(U, X)
    local head, tail = matrix.range(1, U.cols), matrix.range(U.cols + 1, U.rows)
    local turn = spectral.polar(U:row(head))
    local weights = (U:row(head) * turn.T + matrix.eye(U.cols)):solve(turn * inner(U, X) + X:row(head))
    return native.add_product(1, X, U, -inner(turn, weights)):row(tail)
end

---Λ^½ Qᵀ X for W = Q Λ Qᵀ, largest eigenvalue first.
---@param U costate.Matrix
---@param core costate.Matrix
---@param X costate.Matrix
---@return costate.Matrix
function spectral.apply_pca(U, core, X)
    local values, vectors = spectral.eigh(core)
    local inside = inner(vectors, inner(U, X)):times(values:maximum(0):sqrt()):flip(1)
    if U.cols == U.rows then return inside end
    local larger = values:gt(1):count()
    return matrix.vcat(inside:row(matrix.range(1, larger)), outside_coordinates(U, X),
        inside:row(matrix.range(larger + 1, U.cols)))
end

return spectral
