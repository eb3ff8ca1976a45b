-- Fits within a family, by descent: from one start with a certificate if the problem is convex, or else from many.
local check = require "costate.check"
local convex = require "costate.fit.convex"
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local parallel = require "costate.parallel"
local random = require "costate.random"
local reduce = require "costate.fit.reduce"
local result = require "costate.fit.result"
local spectral = require "costate.fit.spectral"
local starts = require "costate.fit.starts"

local USUAL_ITERATIONS, USUAL_RESTARTS, MANY_RESTARTS = 50000, 8, 32
local FEW_LATERAL_UNITS, MOST_LATERAL_UNITS = 12, 2000

---Costs that differ by less than this share belong to one minimum.
local SAME_COST, SAME_UNBOUNDED_COST = 1e-7, 3e-3

---Starts come in batches, until this many have reached the least cost.
local CONFIRMING_HITS, MOST_BATCHES = 3, 4

---@class costate.FitSearch
---@field model costate.FitModel
---@field problem costate.FitProblem
---@field family string
---@field lambda number
---@field low number
---@field high number
---@field guess? costate.Matrix the best free Z

---@param model costate.FitModel
---@return costate.FitProblem
local function embed(model)
    local family = model.options.family
    if family == "lateral" and model.units > MOST_LATERAL_UNITS then
        check.fail("%s: a lateral fit has a weight for each two units, and takes at most %d units, but X has %d",
            model.where, MOST_LATERAL_UNITS, model.units)
    end
    if family == "diagonal" or family == "lateral" then return reduce.embed(model) end
    if family == "rotation" or family == "orthogonal" then return reduce.embed(model, 3) end
    -- A symmetric Z can send each direction of the span to one outside it.
    return reduce.embed(model, model.problem.response and 0 or model.problem.n + 1)
end

---@param search costate.FitSearch
---@param Z costate.Matrix
---@param outside? number
---@param polish boolean
---@param update? function
---@return table? run nil if the cost overflows
local function descend(search, Z, outside, polish, update)
    local model = search.model
    return native.descend(search.problem, reduce.lambda(model, search.lambda), Z, update, {
        family = search.family, low = search.low, high = search.high, outside = outside, polish = polish,
        hidden = model.units - search.problem.n, max_iterations = model.options.max_iterations or USUAL_ITERATIONS,
    })
end

---@param search costate.FitSearch
---@param found? table from `descend`
---@return costate.Fit
local function to_fit(search, found)
    local model = search.model
    if not found then check.fail("%s: the cost overflows at every start; rescale X and Y", model.where) end
    ---@cast found table
    if not found.converged then
        check.fail("%s: did not converge at lambda = %g: after %d iterations the cost is %.6g and still falling. Try a "
            .. "larger lambda or max_iterations", model.where, search.lambda, found.iterations,
            model.weight * (found.cost + model.unexplained))
    end
    return result.new(model, search.problem, search.lambda, { _Z = found.Z, _outside = found.outside,
        iterations = found.iterations, unbounded = found.unbounded,
        residual = search.family ~= "lateral" and model.weight * found.slope or nil })
end

---The cost curves by at least λ, which bounds how far it can fall within a convex family.
---@param search costate.FitSearch
---@param fit costate.Fit
---@return number
local function response_gap(search, fit)
    local lambda, Z = reduce.lambda(search.model, search.lambda), fit._Z
    local aim = (search.family == "diagonal" and 1 or matrix.eye(Z.rows)) - fit._terms.gradient / lambda
    local nearest = search.family == "symmetric" and spectral.symmetric(aim) or aim:clip(search.low, search.high)
    local at_bounds = search.family == "diagonal" and native.inner(nearest - aim, Z - nearest)(1) or 0
    return lambda * (reduce.squares(nearest - Z) / 2 + at_bounds)
end

---@param search costate.FitSearch
---@param previous? costate.Fit
---@param update? function
---@return costate.Fit
local function solve_convex(search, previous, update)
    local model, n = search.model, search.problem.n
    if search.family == "psd" and search.lambda > 0 then
        local lambda = reduce.lambda(model, search.lambda)
        local Z, certificate = native.semidefinite(search.problem, lambda, previous and previous._Z, update)
        local fields = { _Z = Z, iterations = certificate.iterations }
        return result.certify(result.new(model, search.problem, search.lambda, fields), certificate.gap)
    end
    local Z = search.lambda > 0 and previous and previous._Z
        or search.family == "diagonal" and matrix.ones(n, 1) or matrix.eye(n)
    local fit = to_fit(search, descend(search, Z, nil, true, update))
    return search.lambda > 0 and result.certify(fit, response_gap(search, fit)) or fit
end

local CONVEX_FAMILIES = { free = true, symmetric = true, psd = true, diagonal = true }

---The best free Z is a first guess, and bounds the cost. If a descent from it meets the bound, no start does better.
---@param search costate.FitSearch
---@return table? run
local function meet_bound(search)
    local model = search.model
    local near_free = CONVEX_FAMILIES[search.family] and search.family ~= "diagonal"
    if not near_free or search.lambda == 0 and #model.pairs > 1 then return nil end
    local guess, certificate = convex.free_core(model, search.problem, search.lambda)
    search.guess = guess
    local cost = native.misfit(search.problem, 0, search.family == "free" and guess or spectral.symmetric(guess))
        + reduce.lambda(model, search.lambda) / 2 * reduce.squares(guess - matrix.eye(guess.rows))
    local enough = certificate.bound * (1 + 1e-10) + 1e-28 * model.size
    local run = not model.options.restarts and cost <= enough and descend(search, guess, nil, false)
    return run and run.cost <= enough and run or nil
end

---@param model costate.FitModel
---@param lower number
---@param higher number
---@param unbounded? boolean
---@return boolean
local function is_same_cost(model, lower, higher, unbounded)
    return higher - lower <= (unbounded and SAME_UNBOUNDED_COST or SAME_COST) * higher + 1e-20 * model.size
end

---Whether the least cost has been reached often enough to suggest that no rarer minimum lies below it.
---@param model costate.FitModel
---@param runs (table|false)[]
---@return boolean
local function is_confirmed(model, runs)
    local least, hits = math.huge, 0
    for _, run in ipairs(runs) do least = math.min(least, run and run.cost or least) end
    for _, run in ipairs(runs) do
        if run and is_same_cost(model, least, run.cost, run.unbounded) then hits = hits + 1 end
    end
    return hits >= CONFIRMING_HITS
end

---@param search costate.FitSearch
---@param previous? costate.Fit
---@return (table|false)[]
local function run_starts(search, previous)
    local options = search.model.options
    local unbeatable = meet_bound(search)
    if unbeatable then return { unbeatable } end
    local many = search.family == "diagonal" or search.family == "lateral" and search.problem.n <= FEW_LATERAL_UNITS
    local count = options.restarts or many and MANY_RESTARTS or USUAL_RESTARTS
    local rng, runs = random.new(options.seed or 1), {}
    for batch = 0, options.restarts and 0 or MOST_BATCHES - 1 do
        local found = parallel.map(count + (previous and batch == 0 and 1 or 0), function(k)
            if previous and k > count then return descend(search, previous._Z, previous._outside, false) or false end
            local Z, outside = starts.make(search, batch * count + k, rng:split(batch * count + k))
            return descend(search, Z, outside, false) or false
        end, { label = search.model.where, jobs = options.jobs })
        table.move(found, 1, #found, #runs + 1, runs)
        if is_confirmed(search.model, runs) then break end
    end
    return runs
end

---@param search costate.FitSearch
---@param runs (table|false)[]
---@return costate.Fit
local function best_of(search, runs)
    local model = search.model
    -- An unfinished run counts only if it is clearly lower, and is then an error.
    local function rank(run) return run.cost * (run.converged and 1 or 1 + SAME_COST) end
    local best, costs = nil, {}
    for _, run in ipairs(runs) do
        if run and (not best or rank(run) < rank(best)) then best = run end
        if run and run.converged then table.insert(costs, run.cost) end
    end
    local fit = to_fit(search, best)
    table.sort(costs)
    fit.starts, fit.costs = #costs, {}
    for k, cost in ipairs(costs) do
        if k == 1 or not is_same_cost(model, costs[k - 1], cost) then
            table.insert(fit.costs, model.weight * (cost + model.unexplained))
        end
    end
    fit.minima = #fit.costs
    return fit
end

---@type costate.FitSolver
return function(model, lambda, previous, update)
    model.embedded = model.embedded or embed(model)
    local options = model.options
    local low, high = table.unpack(options.bounds or { -math.huge, math.huge })
    local search = { model = model, problem = model.embedded, family = options.family, lambda = lambda,
        low = low, high = high }
    if options.loss == "response" and CONVEX_FAMILIES[options.family] then
        return solve_convex(search, previous, update)
    end
    return best_of(search, run_starts(search, previous))
end
