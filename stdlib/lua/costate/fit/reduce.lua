-- A fit's data in the span of X, where the problem is small. One reduction serves every λ.
local check = require "costate.check"
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local random = require "costate.random"
local spectral = require "costate.fit.spectral"

local inner = native.inner

local reduce = {}

local LARGE = 1e6 -- entries

---What the native solvers take: a list of {inputs, target}, as in stdlib/fit/loss.h.
---@class costate.FitProblem
---@field n integer
---@field response? boolean
---@field ones? costate.Matrix
---@field basis? costate.Matrix units × n; nil if the coordinates are the units themselves
---@field [integer] {inputs: costate.Matrix, target: costate.Matrix}

---@class costate.FitModel
---@field where string
---@field options table
---@field pairs costate.FitPair[]
---@field units integer
---@field problem costate.FitProblem in the span of X, with no `ones`; a response's targets are not yet in it
---@field unexplained number the part of the data term that no Z changes
---@field size number the targets' sum of squares
---@field weight number of the data term in the cost
---@field penalty_weight number
---@field V costate.Matrix the stimulus side of the last pair's SVD
---@field embedded? costate.FitProblem the problem in the coordinates that hold Z
---@field state? costate.Matrix the last iterate of the identity solver, which the next λ starts from

---@param A costate.Matrix
---@return number
function reduce.squares(A) return A:norm() ^ 2 end

local squares = reduce.squares

---Outputs as the loss sees them.
---@param A costate.Matrix
---@param options table
---@return costate.Matrix
function reduce.centred(A, options) return options.center and A:center(1) or A end

---The SVD, cut to its rank.
---@param X costate.Matrix
---@return costate.Matrix U
---@return costate.Matrix s
---@return costate.Matrix V
local function span(X)
    local U, s, V, rank = native.span(X)
    if rank == s.rows then return U, s, V end
    local kept = matrix.range(1, rank)
    return U:col(kept), s:row(kept), V:col(kept)
end

---@param Y costate.Matrix
---@param s costate.Matrix
---@param V costate.Matrix
---@param response boolean
---@return costate.Matrix target
---@return number unexplained
local function project_outputs(Y, s, V, response)
    -- YᵀY is the cheaper way, but rounds away what the weak directions of an ill-conditioned X would need.
    if not response and V.cols == V.rows and Y.rows > 2 * V.rows and s(1) < 500 * s(s.rows) then
        return spectral.symmetric(inner(V, inner(Y) * V)), 0
    end
    local seen = Y * V
    local target = response and seen or inner(seen)
    if V.cols == V.rows then return target, 0 end
    local unseen = native.add_product(1, Y, seen, -V.T)
    if response then return target, squares(unseen) / 2 end
    return target, squares(inner(seen, unseen)) + squares(inner(unseen.rows < unseen.cols and unseen.T or unseen)) / 2
end

---The largest eigenvalue of AᵀA.
---@param A costate.Matrix
---@return number
function reduce.largest_power(A) return inner(A.rows < A.cols and A.T or A):eigh():max() --[[@as number]] end

---@param pairs costate.FitPair[]
---@param options table
---@return number weight of the data term
---@return number penalty_weight
function reduce.weights(pairs, options)
    if options.scale ~= "mean" then return 1, 1 end
    local units, entries = pairs[1].X.rows, 0
    for _, pair in ipairs(pairs) do
        entries = entries + pair.X.cols * (options.loss == "response" and units or pair.X.cols)
    end
    return 1 / entries, 1 / units ^ (options.family == "diagonal" and 1 or 2)
end

---@param where string
---@param pairs costate.FitPair[]
---@param options table
---@return costate.FitModel
function reduce.model(where, pairs, options)
    local problem = { response = options.loss == "response", n = 0 } ---@type costate.FitProblem
    local model = { where = where, options = options, pairs = pairs, units = pairs[1].X.rows, problem = problem,
        unexplained = 0, size = 0 }
    local scaled = {}
    for _, pair in ipairs(pairs) do
        local U, s, V = span(pair.X)
        local target, unexplained = project_outputs(reduce.centred(pair.Y, options), s, V, problem.response)
        model.unexplained, model.size = model.unexplained + unexplained, model.size + squares(target)
        if s.rows > 0 then
            table.insert(problem, { inputs = matrix.diag(s), target = target })
            scaled[#problem] = #pairs > 1 and U:times(s.T) or nil
            problem.basis, model.V = U, V
        end
    end
    if #problem == 0 then check.fail("%s: X is all zeros, so no Z changes the outputs", where) end
    if #problem > 1 then
        problem.basis = span(matrix.hcat(scaled))
        for k, pair in ipairs(problem) do pair.inputs = inner(problem.basis, scaled[k]) end
    end
    problem.n = problem.basis.cols
    -- Copies as large as the data would otherwise wait for the collector, beside those that come next.
    if model.units * problem.n > LARGE then collectgarbage() end
    model.weight, model.penalty_weight = reduce.weights(pairs, options)
    return model
end

---The basis with more orthonormal columns, for what the columns of A add to its span.
---@param basis costate.Matrix
---@param A costate.Matrix
---@param most? integer
---@return costate.Matrix
local function extend(basis, A, most)
    local function outside(B) return native.add_product(1, B, basis, -inner(basis, B)) end
    if basis.cols == basis.rows or A.cols == 0 then return basis end
    local U, s = native.span(outside(outside(A)))
    local count = math.min(s:gt(1e-13 * A:norm()):count(), basis.rows - basis.cols, most or A.cols)
    return count == 0 and basis or matrix.hcat(basis, (outside(U:col(matrix.range(1, count))):qr()))
end

---The problem in coordinates that hold all of Z − I: the span of X, the vector of ones if the outputs are centred,
---the span of Y for a response, and at least `spare` directions outside the span of X as far as there is room.
---@param model costate.FitModel
---@param spare? integer nil for the units themselves
---@return costate.FitProblem
function reduce.embed(model, spare)
    local problem, units = model.problem, model.units
    local ones = model.options.center and matrix.ones(units, 1) / math.sqrt(units) or nil
    local basis = spare and problem.basis
    if basis then
        basis = ones and extend(basis, ones) or basis
        for _, pair in ipairs(problem.response and problem or {}) do basis = extend(basis, pair.target) end
        local missing = math.min((problem.response and basis.cols or problem.n) + spare, units) - basis.cols
        if missing > 0 then basis = extend(basis, random.new(0):normal(units, missing)) end
        ones = ones and inner(basis, ones)
    end
    local embedded = { n = basis and basis.cols or units, response = problem.response, basis = basis,
        ones = ones and ones / ones:norm() }
    for k, pair in ipairs(problem) do
        embedded[k] = {
            inputs = basis and matrix.vcat(pair.inputs, matrix.zeros(basis.cols - problem.n, pair.inputs.cols))
                or problem.basis * pair.inputs,
            target = basis and problem.response and inner(basis, pair.target) or pair.target,
        }
    end
    return embedded
end

---The λ of the native solvers, whose data term has weight 1.
---@param model costate.FitModel
---@param lambda number
---@return number
function reduce.lambda(model, lambda) return lambda * model.penalty_weight / model.weight end

return reduce
