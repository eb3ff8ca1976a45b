-- The Hamiltonian, the cost and its gradient, for weights in any form.
local check = require "costate.check"
local model = require "costate.flow.model"
local native = require "costate.native.network"
local point = require "costate.critical.point"
local problem = require "costate.flow.problem"
local samples = require "costate.flow.samples"
local weights = require "costate.flow.weights"

local cost = {}

local OPTIONS = weights.with_options {}
local HAMILTONIAN_OPTIONS = { activation = OPTIONS.activation, bias = check.any }

---@param A costate.Matrix
---@param B costate.Matrix
---@return number
local function inner(A, B)
    return (A:reshape(1, -1) * B:reshape(-1, 1))(1)
end

---The mean of H over the columns of x and y.
---@param net costate.Problem
---@param activation? costate.Activation
---@param x costate.Matrix
---@param y costate.Matrix
---@param B costate.Matrix
---@param b? costate.Matrix
---@return number
function cost.mean_hamiltonian(net, activation, x, y, B, b)
    local velocity
    if b or (activation or "linear") ~= "linear" then
        local of = model.new("flow.hamiltonian", net, { activation = activation, bias = b ~= nil }, { layers = 1 })
        velocity = native.velocity(of, native.join(of, { B }, { b }), x)
    end
    return inner(y, velocity or B * x) / x.cols - model.lambda(net) / 2 * (B:norm() ^ 2 + (b and b:norm() ^ 2 or 0))
end

---Inputs of the problem's width, one in each column.
---@param where string
---@param name string
---@param net costate.Problem
---@param value any
---@return costate.Matrix
function cost.check_inputs(where, name, net, value)
    local X, rows, cols = check.matrix(where, name, value)
    if rows ~= net.d or cols == 0 then
        check.mismatch(where, name, ("%d rows high, with one sample in each column"):format(net.d), X)
    end
    return X
end

---@param net costate.Problem
---@param x any
---@param y any
---@param B any
---@param options? table
---@return number
function cost.hamiltonian(net, x, y, B, options)
    local where = "flow.hamiltonian"
    problem.check(where, "net", net)
    options = check.options(where, options, HAMILTONIAN_OPTIONS)
    x = cost.check_inputs(where, "x", net, x)
    y, B = check.matrix(where, "y", y, net.d, x.cols), check.matrix(where, "B", B, net.d, net.d)
    local b = options.bias ~= nil and check.matrix(where, "bias", options.bias, net.d, 1) or nil
    return cost.mean_hamiltonian(net, options.activation, x, y, B, b)
end

---The cost of a linear path, and its pull (R − Φ)Σ at the end.
---@param where string
---@param net costate.Problem
---@param transition costate.Matrix
---@param energy number ∫|A_t|² dt
---@return number
---@return costate.Matrix
function cost.of_transition(where, net, transition, energy)
    local miss = net.R - transition
    local pull = miss * net.Sigma
    local total = model.lambda(net) / 2 * energy + inner(miss, pull) / 2 + samples.noise_cost(net)
    return model.finite(where, total < math.huge and total or nil), pull
end

---@param where string
---@param net any
---@param given any
---@param options any
---@return costate.Path
local function resolve(where, net, given, options)
    return weights.resolve(where, problem.check(where, "self", net), given, check.options(where, options, OPTIONS))
end

---@param net costate.Problem
---@param given costate.Weights
---@param options? costate.WeightsOptions
---@return number
function cost.cost(net, given, options)
    local where = "cost"
    local path = resolve(where, net, given, options)
    if not path.model then return (cost.of_transition(where, net, path.across(0, net.T))) end
    return model.finite(where, native.cost(path.model, path.packed, samples.whole(where, net, path.model)))
end

---@param net costate.Problem
---@param given costate.Weights
---@param options? costate.WeightsOptions
---@return any gradient
---@return costate.Matrix[]? of_biases
function cost.gradient(net, given, options)
    local where = "gradient"
    local path = resolve(where, net, given, options)
    if path.model then
        local _, gradient = model.finite(where,
            native.cost(path.model, path.packed, samples.whole(where, net, path.model), true))
        if path.constant then return native.split(path.model, gradient)[1] end
        return native.split(path.model, gradient)
    end
    local _, pull = cost.of_transition(where, net, path.across(0, net.T))
    return function(t)
        t = math.max(0, math.min(net.T, point.check_time(where, net, t)))
        return model.lambda(net) * path.at(t) - path.across(t, net.T).T * pull * path.across(0, t).T
    end
end

return cost
