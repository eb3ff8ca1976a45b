-- The critical point that a training run reached.
local check = require "costate.check"
local expm = require("costate.native.matfun").expm
local native = require "costate.native.critical"
local point = require "costate.critical.point"
local solve = require "costate.critical.solve"

local nearest = {}

local WHERE, LEAST_LAYERS, ITERATIONS = "critical.nearest", 64, 200
-- Relative distances: of a point that no other can beat, and of two that are the same.
local CONVINCING, SAME = 0.05, 1e-6

---The C whose path e^{tK} C e^{−tK} fits the layers: K is their mean skew part, and C their mean once turned back.
---@param layers costate.Matrix[]
---@param T number
---@return costate.Matrix
local function fitted_start(layers, T)
    local sum, C, h = 0 * layers[1], 0 * layers[1], T / #layers
    for _, A in ipairs(layers) do sum = sum + A end
    local K = (sum - sum.T) / #layers
    for k, A in ipairs(layers) do
        local rotation = expm((k - 0.5) * h * K)
        C = C + rotation.T * A * rotation
    end
    return C / #layers
end

---@param p costate.Point
---@param layers costate.Matrix[]
---@return number
local function distance_from(p, layers)
    local squares, h = 0, p.net.T / #layers
    for k, A in ipairs(layers) do squares = squares + (A - p:weights((k - 0.5) * h)):norm() ^ 2 end
    return math.sqrt(h * squares)
end

---@param net costate.Problem
---@param given any
---@return costate.Matrix[]
local function read_layers(net, given)
    local model, weights = require "costate.flow.model", require "costate.flow.weights"
    local path = weights.read(WHERE, "weights", net, given)
    if path.model and not model.is_linear(path.model) then
        check.fail("%s: a network with an activation or biases has no characteristic equation; use its polish method",
            WHERE)
    end
    local count = not path.constant and path.model and path.model.layers or LEAST_LAYERS
    return (weights.sample(path, model.new(WHERE, net, {}, { layers = count })))
end

---Guesses in the order of their cost: the layers as they are, and then after training to convergence.
---@param net costate.Problem
---@param layers costate.Matrix[]
---@return (fun(): costate.Matrix)[]
local function guesses(net, layers)
    local function trained()
        local run = require("costate.flow").train(net.lambda == "0+" and net:with { lambda = 1e-3 } or net, {
            start = layers, layers = math.ceil(LEAST_LAYERS / #layers) * #layers, optimizer = "lbfgs", steps = 2000,
        })
        return fitted_start(run.weights, net.T)
    end
    return { function() return fitted_start(layers, net.T) end, function() return layers[1] end, trained }
end

---@class costate.NearestOptions
---@field atlas? costate.Atlas to number the point in

local OPTIONS = {
    atlas = check.that("a result of critical.atlas", function(x) return (getmetatable(x) or {}).__name == "atlas" end),
}

---The critical point nearest to the weights of a linear network, such as those that training has left. It is the
---nearest of those that Newton's method and further training lead to, so judge it by the distance.
---```lua
---local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
---local p, distance = critical.nearest(net, flow.train(net, { steps = 20000 }))
---print(p, p.index, distance)
---```
---@param net costate.Problem
---@param weights costate.Weights
---@param options? costate.NearestOptions
---@return costate.Point
---@return number distance in L², from the weights at the middle of each layer
---@return integer? number the place of the point's family in the atlas, if it is there
function nearest.nearest(net, weights, options)
    solve.check_problem(WHERE, net)
    local atlas = check.options(WHERE, options, OPTIONS).atlas
    if atlas and not (atlas.net.R == net.R and atlas.net.Sigma == net.Sigma and atlas.net.lambda == net.lambda
            and atlas.net.T == net.T) then
        check.fail("%s: the atlas is that of another problem", WHERE)
    end
    local layers, best, least = read_layers(net, weights), nil, math.huge
    for _, guess in ipairs(guesses(net, layers)) do
        local found = native.solve(net, guess(), ITERATIONS)
        local p = found and point.new(found, net)
        local distance = p and distance_from(p, layers) or math.huge
        if distance < least then best, least = p, distance end
        if best and least <= CONVINCING * math.sqrt(net.T) * (best.norm + 1 / net.T) then break end
    end
    if not best then
        check.fail("%s: found no critical point near these weights; train for longer, or with more layers", WHERE)
    end
    for number, listed in ipairs(atlas and atlas.points or {}) do
        if native.same(net, best.C, listed.C, SAME) then return best, least, number end
    end
    return best, least
end

return nearest
