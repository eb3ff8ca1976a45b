-- The loop of gradient descent: blocks of native steps, with records, callbacks and checks between them.
local check = require "costate.check"
local history = require "costate.flow.history"
local matrix = require "costate.matrix"
local model = require "costate.flow.model"
local native = require "costate.native.training"
local native_network = require "costate.native.network"
local network = require "costate.flow.network"
local rate = require "costate.flow.rate"
local samples = require "costate.flow.samples"

-- In units of the first cost plus the data's own size: a cost that has diverged, and the same for one batch.
local WILD_COST, WILD_BATCH = 100, 1e10
local MOST_HALVINGS, MOST_OPEN_STEPS, PATIENCE = 40, 1000000, 200
local LEAST_SAMPLED_STRIDE, LONGEST_BLOCK, WORK_IN_BLOCK = 10, 4096, 1 << 27

---@class costate.Descent
---@field job costate.Job
---@field state table the native optimizer's
---@field rates costate.Rates
---@field scale number of the rates, which falls if they are automatic and prove too large
---@field limit number of the cost
---@field last_cost number
---@field least_cost number since the rate last fell
---@field least_step integer where that was
---@field safe_weights costate.Matrix? those of the last record
---@field data_costs number summed since the last record
---@field steps_summed integer
local Descent = {}
Descent.__index = Descent

function Descent:forget_momentum()
    local weights, state = self.job.packed, self.state
    if state.optimizer ~= "sgd" then state.velocity = matrix.zeros(weights.rows, weights.cols) end
    self.data_costs, self.steps_summed = 0, 0
end

---Goes back to the last sound weights with half the rate, if the rate is ours to change.
---@param step integer
function Descent:retreat(step)
    if not self.rates.automatic or self.scale < 2 ^ -MOST_HALVINGS then
        check.fail("%s: diverged at step %d with rate %g; use a smaller rate, or leave it out for a stable one",
            self.job.where, step, self.scale * self.rates.at(step))
    end
    local weights = self.safe_weights --[[@as costate.Matrix]]
    self.job.packed, self.scale = weights:copy(), self.scale / 2
    if self.state.variance then self.state.variance = matrix.ones(weights.rows, weights.cols) * self.limit end
    self:forget_momentum()
end

---The cost after `step`, or nil if it has diverged. A nonlinear network's whole cost takes as long as many steps,
---so the mean over the latest batches stands in for it until the end.
---@param step integer
---@param last boolean
---@return number?
function Descent:measure(step, last)
    local job, cost = self.job, nil
    local of, options = job.model, job.options
    if last or options.batch == "full" or (model.is_linear(of) and not options.sampler) then
        cost = native_network.cost(of, job.packed, job.whole)
    elseif job.packed:isfinite():all() then
        cost = self.data_costs / self.steps_summed + of.lambda / 2 * model.norm(of, job.packed) ^ 2
    end
    self.data_costs, self.steps_summed = 0, 0
    if not (cost and cost <= self.limit) then return nil end
    if cost < self.least_cost then self.least_cost, self.least_step = cost, step end
    if self.rates.automatic and options.batch == "full" then
        -- A stable plain step never climbs. The others may, but Adam settles only as its rate falls.
        if options.optimizer == "sgd" and cost > self.last_cost + 1e-14 * self.limit then return nil end
        if options.optimizer ~= "sgd" and not options.steps and step - self.least_step > PATIENCE then
            self.scale, self.least_cost = self.scale / 2, math.huge
        end
    elseif not options.steps and step - self.least_step > 100 * PATIENCE and cost > self.least_cost * (1 + 1e-9) then
        check.fail("%s: did not converge: the cost still swings at step %d with rate %g; use a smaller rate, or leave "
            .. "it out for a stable one", job.where, step, self.rates.at(step))
    end
    self.last_cost, self.safe_weights = cost, self.rates.automatic and job.packed:copy() or nil
    return cost
end

---@param job costate.Job
---@param first_cost number
---@return costate.Descent
local function start(job, first_cost)
    local options, whole, weights = job.options, job.whole, job.packed
    local size = first_cost + (whole.X:norm() ^ 2 + whole.Z:norm() ^ 2) / whole.X.cols
    local descent = setmetatable({
        job = job, rates = rate.new(job), scale = 1, limit = WILD_COST * size, last_cost = first_cost,
        least_cost = first_cost, least_step = 0,
        state = {
            optimizer = options.optimizer, batch = options.batch ~= "full" and options.batch or nil,
            momentum = options.momentum, ceiling = WILD_BATCH * size,
            variance = options.optimizer == "adam" and matrix.zeros(weights.rows, weights.cols) or nil,
        },
    }, Descent)
    descent.safe_weights = descent.rates.automatic and weights:copy() or nil
    descent:forget_momentum()
    return descent
end

---@param job costate.Job
---@param rng costate.Random for the samples
---@return costate.Network
return function(job, rng)
    local where, of, options = job.where, job.model, job.options
    local first_cost = model.finite(where, native_network.cost(of, job.packed, job.whole))
    local descent, feed = start(job, first_cost), samples.feed(where, job.net, options, job.whole, rng)
    local full, steps = options.batch == "full", options.steps or MOST_OPEN_STEPS
    local log = history.new(options.steps, full and 1 or LEAST_SAMPLED_STRIDE, options.every)
    local work = of.layers * of.d ^ 2 * (full and job.whole.X.cols or options.batch)
    local longest = math.max(1, math.min(LONGEST_BLOCK, math.floor(WORK_IN_BLOCK / work)))
    local call_every = options.callback and (options.every or 1)
    local tolerance = full and (options.tolerance or not options.steps) and network.tolerance(job, options.tolerance)
    log:add(0, first_cost)

    local step, stopped = 0, nil
    while step < steps and not stopped do
        local due = math.min(steps, log:next_after(step))
        local goal = math.min(due, step + longest, call_every and (step // call_every + 1) * call_every or steps)
        local reached, data_costs = native.descend(of, job.packed, feed(goal - step), descent.state, step, goal - step,
            rate.block(descent.rates, descent.scale, step, goal - step))
        local cost
        if data_costs then
            descent.data_costs = descent.data_costs + data_costs
            descent.steps_summed = descent.steps_summed + goal - step
            cost = goal == due and descent:measure(goal, goal == steps)
        end
        if cost == nil then
            descent:retreat(data_costs and goal or reached + 1)
        else
            step = goal
            if cost then log:add(step, cost, descent.scale * descent.rates.at(step)) end
            if job.report then job.report(step, options.steps or 0, descent.last_cost) end
            if call_every and step % call_every == 0 and options.callback(network.snapshot(job, step)) then
                stopped = "callback"
            elseif cost and tolerance and network.gradient_norm(job) <= tolerance then
                stopped = "converged"
            end
        end
    end
    if not stopped and not options.steps then
        check.fail('%s: did not converge: the gradient is %.2g after %d steps, not %.2g. Try optimizer = "lbfgs", '
            .. "another rate, or a number of steps", where, network.gradient_norm(job), step, tolerance)
    end
    local cost = stopped and native_network.cost(of, job.packed, job.whole) or not stopped and descent.last_cost
    if not (cost and cost <= descent.limit) then
        descent:retreat(step)
        cost = native_network.cost(of, job.packed, job.whole)
    end
    log:add(step, cost, step > 0 and descent.scale * descent.rates.at(step) or nil)
    return network.new(job, log.records, stopped or "steps")
end
