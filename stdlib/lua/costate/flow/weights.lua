-- The forms in which weights are given, brought to one.
local check = require "costate.check"
local class = require "costate.class"
local expm = require("costate.native.matfun").expm
local matrix = require "costate.matrix"
local model = require "costate.flow.model"
local native = require "costate.native.network"
local native_path = require "costate.native.path"

local weights = {}

local USUAL_TOLERANCE, FINEST_TOLERANCE = 1e-14, 1e-15

---A matrix that holds at every t, a list of layers, a function of t, a critical point or a trained network.
---@alias costate.Weights costate.MatrixLike|costate.MatrixLike[]|(fun(t: number): costate.MatrixLike)|costate.Point|costate.Network

---@class costate.WeightsOptions: costate.ModelOptions
---@field biases? costate.MatrixLike[] a column b for each layer (default: none)
---@field tolerance? number the relative error of each step through a function of t (default 1e-14)

---@class costate.Path
---@field at fun(t: number): costate.Matrix, costate.Matrix? the weights, and the bias if there is one
---@field across? fun(from: number, to: number): costate.Matrix, number the transition matrix and ∫|A_t|² dt, if the flow is exact and linear
---@field carry? fun(from: number, to: number, state: costate.Matrix): costate.Matrix a state forward or a costate back, if it is integrated
---@field model? costate.Model if it has layers
---@field packed? costate.Matrix likewise
---@field constant? boolean whether it was one matrix

weights.check_tolerance = check.that("a number from 1e-15 to 0.1", function(x)
    return type(x) == "number" and x >= FINEST_TOLERANCE and x <= 0.1
end)

---@param checks table<string, costate.Check>
---@return table<string, costate.Check> checks with those of costate.WeightsOptions
function weights.with_options(checks)
    checks.biases, checks.tolerance = check.table, weights.check_tolerance
    return model.with_options(checks)
end

---Runs a native integrator, and says how far it got if it fails.
---@param where string
---@param integrator function
---@param from number
---@param to number
---@param tolerance? number
---@param ... any
---@return any
---@return any
function weights.integrate(where, integrator, from, to, tolerance, ...)
    local first, second, overflowed = integrator(from, to, tolerance or USUAL_TOLERANCE, ...)
    if overflowed then check.fail("%s: overflow: the state is too large for a double at t = %g", where, second) end
    if not first then
        check.fail("%s: the integration stalled at t = %g: the weights are too large or too rough there; try a larger "
            .. "tolerance, or a list of layers", where, second)
    end
    return first, second
end

---@param value any
---@return string? kind the name of a result's type
local function type_name(value)
    local metatable = getmetatable(value)
    return type(value) == "table" and metatable and class.registry[metatable.__name] and metatable.__name or nil
end

---@param where string
---@param net costate.Problem
---@param owner costate.Problem
local function check_same_shape(where, net, owner)
    if owner.d ~= net.d or owner.T ~= net.T then
        check.fail("%s: the weights are those of a problem with d = %d and T = %g, but this one has d = %d and T = %g",
            where, owner.d, owner.T, net.d, net.T)
    end
end

---A table of rows spells one matrix. Anything deeper, or with more rows than that would have, is a list of layers.
---@param value any
---@param d integer
---@return boolean
local function is_list(value, d)
    if type(value) ~= "table" or getmetatable(value) then return false end
    local first = value[1]
    return matrix.is(first) or (type(first) == "table" and type(first[1]) == "table") or (d == 1 and #value > 1)
end

---@param where string
---@param name string
---@param list any[]
---@param rows integer
---@param cols integer
---@return costate.Matrix[]
local function check_list(where, name, list, rows, cols)
    local checked = {}
    for k = 1, #list do checked[k] = check.matrix(where, ("%s[%d]"):format(name, k), list[k], rows, cols) end
    return checked
end

---@param of costate.Model
---@param layers costate.Matrix[]
---@param biases? costate.Matrix[]
---@return costate.Path
local function layered(of, layers, biases)
    local path = { model = of, packed = native.join(of, layers, biases) }
    function path.at(t)
        local k = model.layer_at(of, t)
        return layers[k], biases and biases[k]
    end
    if of.scheme ~= "exact" or of.bias then return path end
    function path.across(from, to)
        local transition, energy, h = nil, 0, of.T / of.layers
        for k = model.layer_at(of, from), of.layers do
            local finish = k == of.layers and to or math.min(to, k * h)
            local map = expm((finish - from) * layers[k])
            transition = transition and map * transition or map
            energy, from = energy + (finish - from) * layers[k]:norm() ^ 2, finish
            if from >= to then break end
        end
        return transition, energy
    end
    return path
end

---@param p costate.Point
---@return costate.Path
local function of_point(p)
    local K, stretch = p.C - p.C.T, p.C.T
    return {
        at = function(t) return p:weights(t) end,
        across = function(from, to)
            return expm(to * K) * expm((to - from) * stretch) * expm(-from * K), (to - from) * p.norm ^ 2
        end,
    }
end

---@param where string
---@param d integer
---@param given function
---@param tolerance? number
---@return costate.Path
local function of_function(where, d, given, tolerance)
    local function at(t)
        local A = given(t)
        local ok, checked = pcall(check.matrix, where, "", A, d, d)
        return ok and checked or (check.matrix(where, ("the weights at t = %g"):format(t), A, d, d))
    end
    local function carry(from, to, state)
        return weights.integrate(where, native_path.carry, from, to, tolerance, at, state)
    end
    return { at = at, carry = carry, across = function(from, to) return carry(from, to, matrix.eye(d)) end }
end

---The weights at the middle of each layer.
---@param path costate.Path
---@param of costate.Model
---@return costate.Matrix[] layers
---@return costate.Matrix[]? biases
function weights.sample(path, of)
    local layers, biases = {}, {}
    for k = 1, of.layers do layers[k], biases[k] = path.at((k - 0.5) * of.T / of.layers) end
    return layers, biases[1] and biases or nil
end

---The weights as they are given, with no options.
---@param where string
---@param name string
---@param net costate.Problem
---@param given any
---@param tolerance? number
---@return costate.Path
function weights.read(where, name, net, given, tolerance)
    local kind = type_name(given)
    if type(given) == "function" then return of_function(where, net.d, given, tolerance) end
    if kind == "critical point" or kind == "network" then check_same_shape(where, net, given.net) end
    if kind == "critical point" then return of_point(given) end
    if kind == "network" then
        return layered(model.new(where, net, {}, given._model), native.split(given._model, given._packed))
    end
    if kind or not (matrix.is(given) or type(given) == "table" or type(given) == "number") then
        check.mismatch(where, name, "a matrix, a list of layers, a function of t, a critical point or a network", given)
    end
    local constant = not is_list(given, net.d)
    local layers = constant and { (check.matrix(where, name, given, net.d, net.d)) }
        or check_list(where, name, given, net.d, net.d)
    local path = layered(model.new(where, net, {}, { layers = #layers }), layers)
    path.constant = constant
    return path
end

---The weights in the network that the options describe.
---@param where string
---@param net costate.Problem
---@param given any
---@param options costate.WeightsOptions checked
---@return costate.Path
function weights.resolve(where, net, given, options)
    local path = weights.read(where, "weights", net, given, options.tolerance)
    if not (options.layers or options.scheme or options.activation or options.biases or options.samples) then
        return path
    end
    local of = model.new(where, net, options, path.model or { layers = 1 })
    of.bias = of.bias or options.biases ~= nil
    if not options.layers and (path.constant or not path.model) then
        if of.scheme == "exact" and not of.bias then return path end
        check.fail("%s: a scheme, an activation or biases need layers; give a list of them, or the option layers",
            where)
    end
    local layers, biases = weights.sample(path, of)
    if options.biases then
        if #options.biases ~= of.layers then
            check.fail("%s: there are %d layers, but %d biases", where, of.layers, #options.biases)
        end
        biases = check_list(where, "biases", options.biases, net.d, 1)
    end
    return layered(of, layers, biases)
end

return weights
