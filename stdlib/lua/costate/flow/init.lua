-- Problems, their Hamiltonian flow, and training. All but the first load when they are used.
local class = require "costate.class"
local problem = require "costate.flow.problem"

local flow = { problem = problem.new }

---@class costate.HamiltonianOptions
---@field activation? costate.Activation (default "linear")
---@field bias? costate.MatrixLike the column b (default: none)

---The Hamiltonian H = yᵀσ(Bx + b) − λ/2 (|B|² + |b|²), or its mean if x and y have a column for each sample.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(flow.hamiltonian(net, { 1, 0 }, { 0, 1 }, net.R))
---```
---@param net costate.Problem
---@param x costate.MatrixLike the state
---@param y costate.MatrixLike the costate
---@param B costate.MatrixLike the weights
---@param options? costate.HamiltonianOptions
---@return number
function flow.hamiltonian(net, x, y, B, options)
    return require("costate.flow.cost").hamiltonian(net, x, y, B, options)
end

---Hamilton's equations: the state forward from x0, and the costate backward from z − X_T.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---local path = flow.propagate(net, function(t) return 3 * t * net.R end, { x0 = { 1, 0 } })
---print(path.X[#path.X], path.Y[1])
---```
---@param net costate.Problem
---@param weights costate.Weights
---@param options? costate.PropagateOptions
---@return costate.Trajectory
function flow.propagate(net, weights, options)
    return require("costate.flow.propagate").propagate(net, weights, options)
end

---The transition matrix Φ of dX/dt = A_t X, from 0 to T or between two times.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(flow.transition(net, function(t) return math.pi * t * net.R end))
---```
---@param net costate.Problem
---@param weights costate.Weights
---@param options? costate.TransitionOptions
---@return costate.Matrix
function flow.transition(net, weights, options)
    return require("costate.flow.propagate").transition(net, weights, options)
end

---Integrates dA/dt = AAᵀ − AᵀA and dX/dt = A X from A = C, and reports the drift of their invariants.
---```lua
---local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
---print(flow.integrate(net, { { 0, 2 }, { 0, 0 } }))
---```
---@param net costate.Problem
---@param C costate.MatrixLike
---@param options? costate.IntegrateOptions
---@return costate.Orbit
function flow.integrate(net, C, options)
    return require("costate.flow.propagate").integrate(net, C, options)
end

---Trains a network of layers, by default with the single-sample rule A ← A − η(λA − Y Xᵀ).
---```lua
---local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
---print(flow.train(net, { steps = 20000 }))
---print(flow.train(net, { batch = "full", layers = 64 }))
---```
---@param net costate.Problem
---@param options? costate.TrainOptions
---@return costate.Network
function flow.train(net, options)
    return require("costate.flow.train").train(net, options)
end

---Trains many networks on every core, each with a random stream of its own, and groups them by where they end.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(flow.ensemble(net, { runs = 20, starts = function(rng) return 3 * rng:normal(2, 2) end, batch = "full" }))
---```
---@param net costate.Problem
---@param options? costate.EnsembleOptions
---@return costate.Ensemble
function flow.ensemble(net, options)
    return require("costate.flow.ensemble").ensemble(net, options)
end

return class.module("flow", flow)
