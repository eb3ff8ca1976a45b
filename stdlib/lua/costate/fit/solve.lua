-- Single fits.
local check = require "costate.check"
local convex = require "costate.fit.convex"
local data = require "costate.fit.data"
local progress = require "costate.progress"
local reduce = require "costate.fit.reduce"

local solve = {}

---@param model costate.FitModel
---@return costate.FitSolver
function solve.solver(model)
    local options = model.options
    local family = options.family
    -- With no centring, the best free Z is itself symmetric and semidefinite.
    local direct = family == "free" and (not options.center or model.problem.n < model.units)
        or (family == "symmetric" or family == "psd") and not options.center
    return options.loss == "covariance" and direct and convex[options.method] or require "costate.fit.search"
end

---@param fit costate.Fit
---@return costate.Fit
function solve.warn_if_unbounded(fit)
    if fit.unbounded then
        check.warn("%s: at lambda = %g the lateral weights grow without bound (|L| = %.2g so far), so Z is near a "
            .. "singular limit and not at a minimum. A larger lambda keeps them finite",
            fit._model.where, fit.lambda, fit.L:norm())
    end
    return fit
end

local LAMBDA = { lambda = check.nonnegative }

---@param method string
---@param X costate.FitData
---@param Y costate.FitData
---@param given any
---@return costate.Fit
local function fit_once(method, X, Y, given)
    local where = "fit." .. method
    local options = data.options(where, method, given, LAMBDA)
    local pairs = data.pairs(where, X, Y, options)
    if not options.lambda then
        check.fail("%s: give lambda, as in {lambda = 0.1}; fit.cross_validate can choose one", where)
    end
    local model = reduce.model(where, pairs, options)
    local bar <close> = progress.new(where)
    return solve.warn_if_unbounded(solve.solver(model)(model, options.lambda, nil, bar.update))
end

---@class costate.ClosedFormOptions
---@field lambda number the weight of the penalty; 0 gives the limit
---@field scale? "sum"|"mean" "mean" divides each term by its number of entries (default "sum")

---The symmetric W that minimizes ½|YᵀY − XᵀWX|² + λ/2 |W − I|². It often has negative eigenvalues, and then no real
---Z has ZᵀZ = W: see `fit.gram`.
---```lua
---local rng = random.new(1)
---local closed = fit.closed_form(rng:normal(12, 10), rng:normal(3, 10), { lambda = 10 })
---print(closed.cost, closed.negative_eigenvalues)
---```
---@param X costate.FitData inputs, units × stimuli
---@param Y costate.FitData outputs, with the same columns
---@param options costate.ClosedFormOptions
---@return costate.Fit
function solve.closed_form(X, Y, options) return fit_once("closed_form", X, Y, options) end

---@class costate.GramOptions: costate.ClosedFormOptions
---@field factor? "zca"|"pca"|"cholesky" Z is symmetric (the default), has orthogonal rows, or is upper triangular

---The real Z that minimizes ½|YᵀY − XᵀZᵀZX|² + λ/2 |ZᵀZ − I|², with a certificate.
---```lua
---local rng = random.new(1)
---print(fit.gram(rng:normal(12, 10), rng:normal(3, 10), { lambda = 10, factor = "pca" }))
---```
---@param X costate.FitData inputs, units × stimuli
---@param Y costate.FitData outputs, with the same columns
---@param options costate.GramOptions
---@return costate.Fit
function solve.gram(X, Y, options) return fit_once("gram", X, Y, options) end

---@class costate.IdentityOptions: costate.ClosedFormOptions
---@field family? "free"|"diagonal"|"symmetric"|"psd"|"rotation"|"orthogonal"|"lateral" what Z may be (default "free")
---@field center? boolean remove the mean over units from Y and from ZX (default false)
---@field loss? "covariance"|"response" compare the similarities of stimuli (the default), or Y with ZX
---@field bounds? number[] {low, high} for the gains of a diagonal Z (default: none)
---@field restarts? integer starts, if the problem is not convex (default 8 to 128, as the minima demand)
---@field seed? integer of those starts (default 1)
---@field max_iterations? integer of the descent from each start (default 50000)

---The Z that minimizes ½|YᵀY − XᵀZᵀZX|² + λ/2 |Z − I|², with a certificate. Options choose a family for Z or another
---loss. Where that makes the problem non-convex, the result is the best of several starts, and has no `gap`.
---```lua
---local rng = random.new(1)
---local X, Y = rng:normal(12, 10), rng:normal(3, 10)
---print(fit.identity(X, Y, { lambda = 0.1 }))
---print(fit.identity(X, Y, { lambda = 0.1, family = "diagonal", bounds = { 0, 2 }, center = true }))
---```
---@param X costate.FitData inputs, units × stimuli
---@param Y costate.FitData outputs, with the same columns
---@param options costate.IdentityOptions
---@return costate.Fit
function solve.identity(X, Y, options) return fit_once("identity", X, Y, options) end

return solve
