-- The fits of the covariance loss whose global minimum is found directly.
local check = require "costate.check"
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local reduce = require "costate.fit.reduce"
local result = require "costate.fit.result"
local spectral = require "costate.fit.spectral"

local inner = native.inner

local convex = {}

---Each solver takes the model, λ, a fit of the same model to start from, and a function to tell of progress.
---@alias costate.FitSolver fun(model: costate.FitModel, lambda: number, previous?: costate.Fit, update?: function): costate.Fit

---At λ = 0, the square B nearest to `prior` among those that give the outputs' similarities exactly.
---@param model costate.FitModel
---@param prior costate.Matrix
---@return costate.Matrix
local function exact_factor(model, prior)
    if #model.pairs > 1 then
        check.fail("%s: lambda = 0 needs a single pair; for several, give a small positive lambda", model.where)
    end
    local Y, n = model.pairs[1].Y, model.problem.n
    local _, R = (reduce.centred(Y, model.options) * model.V):qr()
    local B = matrix.vcat(R, matrix.zeros(n - R.rows, n)):divide(model.problem[1].inputs:diag().T)
    return spectral.polar(prior * B.T) * B
end

---With no penalty the closed form is semidefinite, so it is the answer of `gram` too.
---@param model costate.FitModel
---@return costate.Fit
local function unpenalized(model)
    local Z = exact_factor(model, matrix.eye(model.problem.n))
    return result.new(model, model.problem, 0, { _Z = Z, _W = inner(Z), gap = 0 })
end

---@type costate.FitSolver
function convex.closed_form(model, lambda)
    if lambda == 0 then return unpenalized(model) end
    local W, balanced, certificate = native.closed_form(model.problem, reduce.lambda(model, lambda))
    local fields = { _W = W, _balanced = balanced, iterations = certificate.products }
    return result.certify(result.new(model, model.problem, lambda, fields), certificate.gap)
end

---@type costate.FitSolver
function convex.gram(model, lambda, previous, update)
    if lambda == 0 then return unpenalized(model) end
    local start = previous and previous._W
    local W, certificate = native.semidefinite(model.problem, reduce.lambda(model, lambda), start, update)
    local fields = { _W = W, iterations = certificate.iterations }
    return result.certify(result.new(model, model.problem, lambda, fields), certificate.gap)
end

---The best free Z, in the coordinates of `embedded`, which start with the span of X and then the rest of the ones.
---Centred outputs have one dimension fewer than the units. If X spans every unit, this pretends to one unit more.
---@param model costate.FitModel
---@param embedded costate.FitProblem
---@param lambda number
---@param update? function
---@return costate.Matrix core
---@return {gap: number, iterations: integer, bound: number} certificate no Z costs less than the bound
function convex.free_core(model, embedded, lambda, update)
    local n, ones = model.problem.n, embedded.ones
    local inside, prior = matrix.range(1, n), matrix.eye(n)
    local u, rest = ones and ones:row(inside), ones and embedded.n > n and ones(n + 1) or 0
    -- The reflector that takes the ones to the last coordinate gives n coordinates for the centred outputs.
    if u then prior = prior - u * u.T / (1 + math.abs(rest)) end
    local B, certificate
    lambda = reduce.lambda(model, lambda)
    if lambda == 0 then
        B, certificate = exact_factor(model, prior), { gap = 0, iterations = 0 }
    else
        B, model.state, certificate = native.identity(model.problem, lambda, model.state, update, prior)
    end
    certificate.bound = native.misfit(model.problem, 0, B) + lambda / 2 * reduce.squares(B - prior) - certificate.gap
    local core = matrix.eye(embedded.n):set(inside, inside, u and prior * B + u * u.T or B)
    if u and embedded.n > n then core:set(n + 1, inside, rest * u.T - (rest < 0 and -1 or 1) * inner(u, B)) end
    return core, certificate
end

---@type costate.FitSolver
function convex.identity(model, lambda, _, update)
    model.embedded = model.embedded or reduce.embed(model, model.options.center and 1 or 0)
    local core, certificate = convex.free_core(model, model.embedded, lambda, update)
    local fields = { _Z = core, iterations = certificate.iterations }
    return result.certify(result.new(model, model.embedded, lambda, fields), certificate.gap)
end

return convex
