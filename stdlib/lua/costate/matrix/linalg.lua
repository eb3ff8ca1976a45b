-- Norms, ranks, solves and decompositions that take options. stdlib/lua/meta/linalg.lua documents the others.
local along = require "costate.matrix.along"
local check = require "costate.check"
local decompose = require "costate.native.decompose"
local native = require "costate.native.linalg"
local statistics = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = {}

for _, name in ipairs { "trace", "det", "logdet", "dot", "inv", "solve", "sylvester" } do
    Matrix[name] = native[name]
end
for _, name in ipairs { "lu", "cholesky", "svdvals", "eigvalsh", "eig", "eigvals", "schur", "polar" } do
    Matrix[name] = decompose[name]
end

local EPSILON = 2 ^ -52

---@alias costate.NormKind number|"fro"|"nuc"|"inf"

---@param where string
---@param A costate.Matrix finite
---@param p any
---@return number
local function matrix_norm(where, A, p)
    if p == "fro" then return native.norm(A) end
    if p == "nuc" then return A:svdvals():sum() end
    if p ~= 1 and p ~= 2 and p ~= "inf" and p ~= math.huge then
        check.mismatch(where, "p", '1, 2, "inf", "fro" or "nuc" for a matrix', p)
    end
    local sizes = p == 2 and A:svdvals() or statistics.norm(A, p == 1 and 1 or 2, false, 1)
    return statistics.norm(sizes, nil, false, math.huge)
end

local NAMED_POWERS = { fro = 2, inf = math.huge }
local vector_power = check.that('a number from 1 up, or "inf"', function(p) return type(p) == "number" and p >= 1 end)

---The Frobenius norm by default. With p it is a vector's p-norm, or a matrix's largest column sum (1), largest singular
---value (2), largest row sum ("inf") or sum of singular values ("nuc"). With `dim` it is the p-norm of each column or row.
---```lua
---local A = matrix { { 3, 0 }, { 4, 1 } }
---print(A:norm(), A:norm(2), A:norm("nuc"), A:norm { dim = 1 })
---```
---@param p? costate.NormKind|costate.ReduceOptions
---@param dim? costate.Dim|costate.ReduceOptions
---@return any # a number, or with `dim` a vector
function Matrix:norm(p, dim)
    if p == nil and dim == nil then return native.norm(self) end
    if type(p) == "table" and dim == nil then p, dim = nil, p end
    local lines, options = along.read("norm", along.MISSING, dim)
    local A = along.matrix("norm", self)
    if options.skip_missing then A = A:isnan():where(0, A) end
    p = p or "fro"
    if not lines then
        check.matrix("norm", "A", A)
        if p == "nuc" or A.rows ~= 1 and A.cols ~= 1 then return matrix_norm("norm", A, p) end
    end
    return statistics.norm(A, lines, false, NAMED_POWERS[p] or vector_power("norm", "p", p))
end

---The condition number: by default the largest singular value over the smallest, which is Inf if that is zero.
---```lua
---print(matrix.diag { 1, 1e-3 }:cond())
---```
---@param p? costate.NormKind 2 by default; any other needs a square matrix that is not singular
---@return number
function Matrix:cond(p)
    local A, rows, cols = check.matrix("cond", "A", self)
    if rows == 0 or cols == 0 then check.mismatch("cond", "A", "a matrix with entries", A) end
    if p ~= nil and p ~= 2 then
        return matrix_norm("cond", check.square("cond", "A", A), p) * matrix_norm("cond", A:inv(), p)
    end
    local values = A:svdvals()
    return values(-1) == 0 and math.huge or values(1) / values(-1)
end

---@class costate.RankOptions
---@field rtol? number singular values up to this share of the largest count as zero: max(rows, cols) × 2.2e-16 by default

local RANK = { rtol = check.nonnegative }

---@param where string
---@param options any
---@return number?
local function tolerance(where, options) return options ~= nil and check.options(where, options, RANK).rtol or nil end

---@param A costate.Matrix
---@param values costate.Matrix its singular values
---@param rtol? number
---@return integer
local function count_significant(A, values, rtol)
    return #values == 0 and 0 or values:gt(values(1) * (rtol or math.max(A.rows, A.cols) * EPSILON)):count()
end

---The number of singular values that are more than rounding.
---```lua
---print(matrix { { 1, 2 }, { 2, 4 } }:rank())
---```
---@param options? costate.RankOptions
---@return integer
function Matrix:rank(options)
    local A = check.matrix("rank", "A", self)
    return count_significant(A, A:svdvals(), tolerance("rank", options))
end

---An orthonormal basis of the column space.
---```lua
---print(matrix { { 1, 2 }, { 2, 4 } }:orth())
---```
---@param options? costate.RankOptions
---@return costate.Matrix
function Matrix:orth(options)
    local A = check.matrix("orth", "A", self)
    local U, values = A:svd()
    return U:col(":" .. count_significant(A, values, tolerance("orth", options)))
end

---An orthonormal basis of the null space.
---```lua
---print(matrix { { 1, 2 }, { 2, 4 } }:null())
---```
---@param options? costate.RankOptions
---@return costate.Matrix
function Matrix:null(options)
    local A, rows, cols = check.matrix("null", "A", self)
    local _, values, V = decompose.svd(A, rows < cols)
    return V:col(count_significant(A, values, tolerance("null", options)) + 1 .. ":")
end

---The pseudo-inverse.
---```lua
---print(matrix { { 1, 2 }, { 2, 4 }, { 3, 6 } }:pinv())
---```
---@param options? costate.RankOptions
---@return costate.Matrix
function Matrix:pinv(options) return native.pinv(self, tolerance("pinv", options)) end

---The X of least norm among those that minimize |A X − B|. A may have any shape and rank.
---```lua
---print(matrix { { 1, 1 }, { 1, 2 }, { 1, 3 } }:lstsq { 1, 2, 2 })
---```
---@param B costate.MatrixLike
---@param options? costate.RankOptions
---@return costate.Matrix
function Matrix:lstsq(B, options) return native.lstsq(self, B, tolerance("lstsq", options)) end

---The X with A X + X Aᵀ = C, as in SciPy. MATLAB's `lyap(A, Q)` is `A:lyapunov(-Q)`.
---```lua
---print(matrix { { -1, 1 }, { 0, -2 } }:lyapunov(-matrix.eye(2)))
---```
---@param C costate.MatrixLike
---@return costate.Matrix
function Matrix:lyapunov(C)
    local A, right = along.matrix("lyapunov", self), check.matrix("lyapunov", "C", C)
    local X = native.lyapunov(A, A.T, right)
    return right == right.T and X / 2 + X.T / 2 or X
end

---@class costate.QrOptions
---@field full? boolean make Q square; by default it has min(rows, cols) columns
---@field pivot? boolean reorder the columns so that R's diagonal falls (default false)

local QR = { full = check.boolean, pivot = check.boolean }

---A = Q R, where Q has orthonormal columns and R is upper triangular with no negative entry on its diagonal.
---```lua
---local Q, R = matrix { { 3, 1 }, { 4, 2 }, { 0, 5 } }:qr()
---print(Q, R)
---```
---@param options? costate.QrOptions
---@return costate.Matrix Q
---@return costate.Matrix R
---@return costate.Matrix? order with `pivot`, the columns for which `A:col(order)` is Q R
function Matrix:qr(options)
    if options == nil then return decompose.qr(self) end
    options = check.options("qr", options, QR)
    return decompose.qr(self, options.full, options.pivot)
end

---@class costate.SvdOptions
---@field full? boolean make U and V square; by default they have min(rows, cols) columns

local SVD = { full = check.boolean }

---The singular value decomposition A = U diag(s) Vᵀ.
---```lua
---local U, s, V = matrix { { 1, 2 }, { 3, 4 } }:svd()
---print(U * s:diag() * V.T)
---```
---@param options? costate.SvdOptions
---@return costate.Matrix U
---@return costate.Matrix s a column, largest first
---@return costate.Matrix V
function Matrix:svd(options) return decompose.svd(self, options ~= nil and check.options("svd", options, SVD).full) end

---The eigenvalues and orthonormal eigenvectors of a symmetric matrix. Any other is an error.
---With a positive definite B they solve A v = λ B v, and Vᵀ B V = I.
---```lua
---print(matrix { { 2, 1 }, { 1, 2 } }:eigh())
---```
---@param B? costate.MatrixLike
---@return costate.Matrix values a column, lowest first
---@return costate.Matrix vectors one in each column
function Matrix:eigh(B)
    if B == nil then return decompose.eigh(self) end
    local A = decompose.symmetric(self, "eigh", "A")
    local L = decompose.symmetric((check.matrix("eigh", "B", B, A.rows, A.rows)), "eigh", "B"):cholesky()
    local reduced = L:solve(L:solve(A).T)
    local values, vectors = decompose.eigh(reduced / 2 + reduced.T / 2)
    return values, L.T:solve(vectors)
end

return Matrix
