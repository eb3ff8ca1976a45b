-- The options of a training run, and its start.
local check = require "costate.check"
local converge = require "costate.flow.converge"
local descend = require "costate.flow.descent"
local model = require "costate.flow.model"
local native = require "costate.native.network"
local problem = require "costate.flow.problem"
local progress = require "costate.progress"
local random = require "costate.random"
local random_type = require("costate.native.random").metatable
local rate = require "costate.flow.rate"
local samples = require "costate.flow.samples"
local weights = require "costate.flow.weights"

local train = {}

local USUAL_LAYERS, USUAL_STEPS, USUAL_SPREAD, USUAL_MOMENTUM = 32, 10000, 0.01, 0.9
local MOST_BATCH_ENTRIES = 1 << 26
local FOR_WEIGHTS, FOR_BATCHES, FOR_WHOLE = 1, 2, 3

---@class costate.TrainOptions: costate.ModelOptions
---@field layers? integer (default 32)
---@field bias? boolean whether each layer has a bias b (default false)
---@field batch? integer|"full" samples in each step, or the whole expectation (default 1)
---@field steps? integer (default 10000, or with a full batch, as many as convergence takes)
---@field rate? number|costate.Schedule|(fun(step: integer): number) (default: a stable one, which decays to 0 if batches are sampled)
---@field optimizer? "sgd"|"momentum"|"adam"|"lbfgs" (default "sgd", or "lbfgs" for a full batch with no steps and no rate)
---@field momentum? number from 0 to below 1, for momentum or Adam (default 0.9)
---@field tolerance? number of a full batch's gradient, relative to the size of the data (default 1e-9, or less for a small λ)
---@field sampler? costate.Sampler draws X, and Z unless it is R X + ξ, with up to `count` columns
---@field seed? integer|costate.Random (default 1)
---@field start? costate.Weights a warm start (default: small random weights)
---@field spread? number of the random weights added to the start: each entry has the deviation spread / (T √d) (default 0.01, or 0 with a start)
---@field callback? fun(network: costate.Network): boolean? called after each step; true stops the run
---@field every? integer the steps between calls of the callback (default 1), and between records of the history (default: for at most 256)
---@field progress? boolean whether a long run shows a bar on a terminal (default true)

train.OPTIONS = model.with_options {
    bias = check.boolean,
    batch = function(where, name, value)
        if value == "full" then return value end
        if type(value) ~= "number" then check.mismatch(where, name, 'a positive whole number or "full"', value) end
        return check.count(where, name, value)
    end,
    steps = function(where, name, value) return check.nonnegative(where, name, check.integer(where, name, value)) end,
    rate = rate.check,
    optimizer = check.one_of("sgd", "momentum", "adam", "lbfgs"),
    momentum = check.that("from 0 to below 1", function(x) return type(x) == "number" and x >= 0 and x < 1 end),
    tolerance = check.positive,
    sampler = check.callable,
    seed = function(where, name, value)
        -- A draw, so that two runs that are given one stream differ.
        if getmetatable(value) == random_type then return value:integer(0, math.maxinteger) end
        return check.integer(where, name, value)
    end,
    start = check.any,
    spread = check.nonnegative,
    callback = check.callable,
    every = check.count,
    progress = check.boolean,
}

---Fills in the defaults that depend on each other, and refuses options that contradict each other.
---@param where string
---@param net costate.Problem
---@param options table
function train.settle(where, net, options)
    if net.lambda == "0+" then
        check.fail('%s: lambda = "0+" is a limit, which no run reaches; train with a small positive lambda or with 0, '
            .. "or use critical.minimum", where)
    end
    options.batch = options.batch or (options.optimizer == "lbfgs" and "full" or 1)
    local full = options.batch == "full"
    options.optimizer = options.optimizer or (options.momentum and "momentum")
        or (full and not (options.steps or options.rate) and "lbfgs") or "sgd"
    if options.optimizer == "momentum" or options.optimizer == "adam" then
        options.momentum = options.momentum or USUAL_MOMENTUM
    elseif options.momentum then
        check.fail('%s: momentum has no part in optimizer = "%s"', where, options.optimizer)
    end
    if options.optimizer == "lbfgs" and (options.rate or not full) then
        check.fail('%s: optimizer = "lbfgs" takes batch = "full", and no rate', where)
    end
    if full then return end
    if options.tolerance then check.fail('%s: tolerance needs batch = "full"', where) end
    if options.batch * net.d > MOST_BATCH_ENTRIES then
        check.mismatch(where, "batch", ('at most %d, or "full"'):format(MOST_BATCH_ENTRIES // net.d), options.batch)
    end
    options.steps = options.steps or USUAL_STEPS
end

---@param where string
---@param net costate.Problem
---@param options table
---@param rng costate.Random
---@return costate.Model
---@return costate.Matrix packed
local function first_weights(where, net, options, rng)
    local path = options.start ~= nil and weights.read(where, "start", net, options.start) or nil
    local base = path and not path.constant and path.model or { layers = USUAL_LAYERS }
    local of = model.new(where, net, options, base)
    if base.bias and not of.bias then check.fail("%s: the start has biases, so bias cannot be false", where) end
    local spread = (options.spread or (path and 0 or USUAL_SPREAD)) / (of.T * math.sqrt(of.d))
    local packed = path and native.join(of, weights.sample(path, of))
    if packed and spread == 0 then return of, packed end
    local noise = spread * rng:normal(of.d * (of.d + (of.bias and 1 or 0)), of.layers)
    return of, packed and packed + noise or noise
end

---@param where string
---@param net costate.Problem
---@param options table checked and settled
---@param rng costate.Random
---@return costate.Network
function train.run(where, net, options, rng)
    local of, packed = first_weights(where, net, options, rng:split(FOR_WEIGHTS))
    local whole = options.sampler
        and samples.gather(where, net, options.sampler, rng:split(FOR_WHOLE), of.samples, of.samples)
        or samples.whole(where, net, of)
    local job = { where = where, net = net, model = of, packed = packed, whole = whole, options = options }
    local bar <close> = options.progress ~= false and progress.new("training: step") or nil
    job.report = bar and bar.update and function(step, steps, cost)
        bar.update(step, steps, ("cost %.6g"):format(cost))
    end
    if options.optimizer == "lbfgs" then return converge.minimize(job) end
    return descend(job, rng:split(FOR_BATCHES))
end

---@param net costate.Problem
---@param given? costate.TrainOptions
---@return costate.Network
function train.train(net, given)
    local where = "flow.train"
    problem.check(where, "net", net)
    local options = check.options(where, given, train.OPTIONS)
    train.settle(where, net, options)
    return train.run(where, net, options, random.new(options.seed or 1))
end

return train
