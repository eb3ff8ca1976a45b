-- Runs to a minimum of the whole cost with L-BFGS, and on to rounding with Newton's method.
local check = require "costate.check"
local history = require "costate.flow.history"
local model = require "costate.flow.model"
local native = require "costate.native.training"
local native_network = require "costate.native.network"
local network = require "costate.flow.network"

local converge = {}

local MOST_ITERATIONS, NEWTON_ITERATIONS, MOST_ROUNDS = 100000, 50, 5
-- In units of 1/√T, the norm of weights that change the state by its own size. A short step stays in the basin.
local FIRST_STEP = 0.01
-- A relu network's minimum usually lies on a kink, where the gradient does not vanish. Its run ends when this many
-- steps lower the cost by less than this share.
local KINK_STEPS, KINK_GAIN = 200, 1e-5

---@param job costate.Job
---@return number
local function whole_cost(job)
    return model.finite(job.where, native_network.cost(job.model, job.packed, job.whole))
end

---Near a minimum the cost stops falling, in floating point, long before the gradient does. Newton's method needs no
---cost, but is kept only if it has not climbed to a saddle.
---@param job costate.Job
local function finish_with_newton(job)
    local before, cost = job.packed:copy(), whole_cost(job)
    native.newton(job.model, job.packed, job.whole, NEWTON_ITERATIONS)
    if whole_cost(job) > cost * (1 + 1e-12) then job.packed = before end
end

---@param job costate.Job
---@param to_rounding? boolean
---@return costate.Network
function converge.minimize(job, to_rounding)
    local of, options = job.model, job.options
    local steps, tolerance = options.steps or MOST_ITERATIONS, network.tolerance(job, options.tolerance)
    local log, step, stopped = history.new(nil, 1, options.every), 0, nil
    local smooth, earlier_cost = of.activation ~= "relu", whole_cost(job)
    log:add(0, earlier_cost)

    local function observe(cost)
        step = step + 1
        if step % log.stride == 0 then log:add(step, cost) end
        if job.report then job.report(step, options.steps or 0, cost) end
        if options.callback and step % (options.every or 1) == 0 and options.callback(network.snapshot(job, step)) then
            stopped = "callback"
        elseif not smooth and step % KINK_STEPS == 0 then
            stopped, earlier_cost = cost > earlier_cost * (1 - KINK_GAIN) and "kink" or nil, cost
        end
        return stopped
    end

    for _ = 1, steps > 0 and MOST_ROUNDS or 0 do
        native.minimize(of, job.packed, job.whole, {
            iterations = math.min(steps - step, 1 << 30), tolerance = tolerance, first_step = FIRST_STEP / of.T ^ 0.5,
        }, observe)
        if stopped then break end
        local reached = network.gradient_norm(job) <= tolerance
        if smooth and (to_rounding or not reached) and (step < steps or not options.steps) then
            finish_with_newton(job)
            reached = network.gradient_norm(job) <= tolerance
        end
        stopped = reached and "converged" or nil
        if stopped or step >= steps then break end
    end
    if not stopped and step < steps and not smooth then stopped = "kink" end
    if not stopped and not options.steps then
        check.fail("%s: did not converge: the gradient is %.2g after %d steps, not %.2g. Try a larger lambda, a larger "
            .. "tolerance, or a number of steps", job.where, network.gradient_norm(job), step, tolerance)
    end
    log:add(step, whole_cost(job))
    return network.new(job, log.records, stopped or (step < steps and "stalled" or "steps"))
end

---@param job costate.Job
---@return costate.Network
function converge.newton(job)
    local tolerance, first_cost = network.tolerance(job, job.options.tolerance), whole_cost(job)
    native.newton(job.model, job.packed, job.whole, NEWTON_ITERATIONS)
    if network.gradient_norm(job) > tolerance then
        check.fail("%s: Newton's method did not converge: the gradient is %.2g, not %.2g. There may be no critical "
            .. "point near these weights; train for longer, or let it descend", job.where, network.gradient_norm(job),
            tolerance)
    end
    return network.new(job, { { step = 0, cost = first_cost }, { step = 1, cost = whole_cost(job) } }, "converged")
end

return converge
