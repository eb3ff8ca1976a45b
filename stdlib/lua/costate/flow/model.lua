-- What kind of network a set of weights belongs to. The native modules read this table, and take the weights
-- packed into a matrix with one column for each layer.
local check = require "costate.check"

local model = {}

local MOST_WEIGHTS, USUAL_SAMPLES = 1 << 28, 2048

---@alias costate.Scheme "exact"|"euler"|"rk4"
---@alias costate.Activation "linear"|"tanh"|"relu"|"softplus"

---@class costate.Model
---@field d integer
---@field T number
---@field lambda number
---@field layers integer
---@field scheme costate.Scheme
---@field activation costate.Activation
---@field bias boolean
---@field samples integer

---@class costate.ModelOptions
---@field layers? integer how many layers hold the weights constant, on equal steps of time
---@field scheme? costate.Scheme how a layer is crossed (default "exact" if the network is linear, and otherwise "rk4")
---@field activation? costate.Activation σ in dX/dt = σ(A_t X + b_t) (default "linear")
---@field samples? integer how many fixed draws stand for an expectation that has no closed form (default 2048)

local OPTIONS = {
    layers = check.count,
    scheme = check.one_of("exact", "euler", "rk4"),
    activation = check.one_of("linear", "tanh", "relu", "softplus"),
    samples = check.count,
}

---@param checks table<string, costate.Check>
---@return table<string, costate.Check> checks with those of costate.ModelOptions
function model.with_options(checks)
    return check.merge(checks, OPTIONS)
end

---@param net costate.Problem
---@return number lambda with "0+" as 0
function model.lambda(net)
    return net.lambda == "0+" and 0 or net.lambda --[[@as number]]
end

---@param where string
---@param net costate.Problem
---@param options table checked; also `bias`
---@param base table supplies what the options do not, and at least `layers`
---@return costate.Model
function model.new(where, net, options, base)
    local activation = options.activation or base.activation or "linear"
    local inherited = (activation == "linear" or base.scheme ~= "exact") and base.scheme
    local scheme = options.scheme or inherited or (activation == "linear" and "exact" or "rk4")
    if scheme == "exact" and activation ~= "linear" then
        check.fail('%s: the exact scheme is a matrix exponential, which a %s layer is not; use "rk4" or "euler"',
            where, activation)
    end
    local layers, bias = options.layers or base.layers, options.bias
    if bias == nil then bias = base.bias or false end
    if layers * net.d * (net.d + 1.0) > MOST_WEIGHTS then
        check.fail("%s: %d layers of width %d are more than the limit of %d weights", where, layers, net.d,
            MOST_WEIGHTS)
    end
    return {
        d = net.d, T = net.T, lambda = model.lambda(net), layers = layers, scheme = scheme, activation = activation,
        bias = bias, samples = options.samples or base.samples or USUAL_SAMPLES,
    }
end

---Whether the network's map is a matrix.
---@param of costate.Model
---@return boolean
function model.is_linear(of)
    return of.activation == "linear" and not of.bias
end

---The L² norm of packed weights, or of their gradient.
---@param of costate.Model
---@param packed costate.Matrix
---@return number
function model.norm(of, packed)
    return packed:norm() * math.sqrt(of.T / of.layers)
end

---The layer that holds at time t. The end of one belongs to the next, in spite of rounding.
---@param of costate.Model
---@param t number
---@return integer
function model.layer_at(of, t)
    return math.max(1, math.min(of.layers, math.floor(t / of.T * of.layers + 1e-9) + 1))
end

---Passes on the results of a native pass, which gives none on overflow.
---@param where string
---@param ... any
---@return any ...
function model.finite(where, ...)
    if ... == nil then check.fail("%s: overflow: these weights make the state too large for a double", where) end
    return ...
end

return model
