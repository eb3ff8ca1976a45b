-- Learning rates: a number, a schedule, a function, or one that suits the problem.
local check = require "costate.check"
local matrix = require "costate.matrix"

local rate = {}

-- Shares of the largest step that the estimated curvature allows. A sample's curvature has a heavy tail.
local SAMPLED_SHARE, FULL_SHARE, ADAM_STEP = 0.25, 1, 0.01

---A learning rate that changes over the steps of a run.
---@class costate.Schedule
---@field from? number the first rate (default: a stable one)
---@field to? number the rate after the last step (default 0, or from / 100 if the decay is exponential or inverse)
---@field decay? "linear"|"cosine"|"exponential"|"inverse"|"constant" (default "linear")

---@class costate.Rates
---@field at fun(step: integer): number the first step is 1
---@field slope? number if the rate is linear in the step
---@field automatic? boolean whether it may be lowered

local DECAYS = {
    linear = function(from, to, done) return from + (to - from) * done end,
    cosine = function(from, to, done) return to + (from - to) * (1 + math.cos(math.pi * done)) / 2 end,
    exponential = function(from, to, done) return from * (to / from) ^ done end,
    inverse = function(from, to, done) return from / (1 + (from / to - 1) * done) end,
    constant = function(from) return from end,
}

local SCHEDULE_OPTIONS = {
    from = check.positive,
    to = check.nonnegative,
    decay = check.one_of("linear", "cosine", "exponential", "inverse", "constant"),
}

---@type costate.Check
function rate.check(where, name, value)
    if type(value) == "function" then return value end
    if type(value) == "table" then return check.options(where .. ": " .. name, value, SCHEDULE_OPTIONS) end
    if type(value) ~= "number" then check.mismatch(where, name, "a number, a schedule or a function", value) end
    return { from = check.positive(where, name, value), decay = "constant" }
end

---@param A costate.Matrix
---@return number
local function spectral_norm(A)
    return select(2, A:svd())(1)
end

---Near the end of training the curvature is about λ + T |R|² |Σ|, and a batch adds the spread of its own moments.
---@param job costate.Job
---@return number
local function stable_rate(job)
    local of, options, X = job.model, job.options, job.whole.X
    if options.optimizer == "adam" then return ADAM_STEP / of.T end
    local moment, constant = X * X.T / X.cols, of.bias and 1 or 0
    local gain = math.max(1, spectral_norm(options.sampler and X.T:lstsq(job.whole.Z.T) or job.net.R))
    local input, share = spectral_norm(moment) + constant, FULL_SHARE
    if options.batch ~= "full" then
        input, share = input + (input + moment:trace() + constant) / options.batch, SAMPLED_SHARE
    end
    local curvature = of.lambda + of.T * gain ^ 2 * input
    return share / (curvature > 0 and curvature or 1) * (1 - (options.momentum or 0))
end

---@param job costate.Job
---@return costate.Rates
function rate.new(job)
    local where, options = job.where, job.options
    local given, steps = options.rate or {}, options.steps
    if type(given) == "function" then
        return {
            at = function(step)
                local value = given(step)
                if type(value) == "number" and value >= 0 and value < math.huge then return value end
                return check.nonnegative(where, "the rate at step " .. step, value)
            end,
        }
    end
    local settles_alone = options.batch == "full" and (options.optimizer ~= "adam" or not steps)
    local decay = given.decay or (not options.rate and settles_alone and "constant") or "linear"
    if decay ~= "constant" and not steps then check.fail("%s: a rate that decays needs steps", where) end
    local from, geometric = given.from or stable_rate(job), decay == "exponential" or decay == "inverse"
    local to, shape = given.to or (geometric and from / 100 or 0), DECAYS[decay]
    if geometric and to == 0 then check.fail("%s: an %s decay cannot reach 0; give a positive `to`", where, decay) end
    steps = math.max(steps or 1, 1)
    return {
        at = function(step) return shape(from, to, (step - 1) / steps) end,
        slope = decay == "constant" and 0 or decay == "linear" and (to - from) / steps or nil,
        automatic = not given.from,
    }
end

---The arguments of native.descend for the `count` steps after `step`.
---@param rates costate.Rates
---@param scale number
---@param step integer
---@param count integer
---@return number|costate.Matrix rate
---@return number? slope
function rate.block(rates, scale, step, count)
    if rates.slope then return scale * rates.at(step + 1), scale * rates.slope end
    local column = {}
    for i = 1, count do column[i] = scale * rates.at(step + i) end
    return matrix(column)
end

return rate
