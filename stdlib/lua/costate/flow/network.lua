-- The result type of a trained network.
local check = require "costate.check"
local class = require "costate.class"
local cost = require "costate.flow.cost"
local matrix = require "costate.matrix"
local model = require "costate.flow.model"
local native = require "costate.native.network"
local native_training = require "costate.native.training"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local text = require "costate.text"

local network = {}

-- Of the gradient: in units of the data's pull, of the regularizer's, and the least that rounding allows.
local OF_DATA, OF_REGULARIZER, FINEST = 1e-9, 1e-5, 1e-13

---A run in progress.
---@class costate.Job
---@field where string
---@field net costate.Problem
---@field model costate.Model
---@field packed costate.Matrix the weights, which change in place
---@field whole costate.Samples
---@field options table
---@field report? fun(step: integer, steps: integer, cost: number)

---A network of layers, as training leaves it.
---@class costate.Network
---@field weights costate.Matrix[] A for each layer
---@field biases? costate.Matrix[] b for each layer, if it has them
---@field t costate.Matrix the time at the middle of each layer, a column
---@field cost number
---@field gradient_norm number in L²
---@field norm number of the weights and biases, in L²
---@field F? costate.Matrix the map that it computes, if that is linear
---@field step integer how many steps it has taken
---@field history costate.TrainingRecord[] the step, cost and rate at up to 256 steps, with the first and last among them
---@field stopped? "steps"|"converged"|"callback"|"kink"|"stalled" why training ended; nil inside a callback
---@field net costate.Problem
---@field layers integer
---@field scheme costate.Scheme
---@field activation costate.Activation
---@field _model costate.Model
---@field _packed costate.Matrix
---@field _whole costate.Samples
local Network = {}

---@param self costate.Network
---@param where string
---@param options? table
---@return costate.Job
local function job_of(self, where, options)
    network.check(where, "self", self)
    return {
        where = where, net = self.net, model = self._model, packed = self._packed:copy(), whole = self._whole,
        options = options or {},
    }
end

local metatable = class.new("network", Network, {
    weights = function(self) return (native.split(self._model, self._packed)) end,
    biases = function(self) return self._model.bias and select(2, native.split(self._model, self._packed)) or nil end,
    t = function(self) return (matrix.linspace(1, self.layers, self.layers) - 0.5) * (self.net.T / self.layers) end,
    cost = function(self) return model.finite("cost", native.cost(self._model, self._packed, self._whole)) end,
    gradient_norm = function(self) return network.gradient_norm(job_of(self, "gradient_norm")) end,
    norm = function(self) return model.norm(self._model, self._packed) end,
    F = function(self) return model.is_linear(self._model) and self:predict(matrix.eye(self.net.d)) or nil end,
    layers = function(self) return self._model.layers end,
    scheme = function(self) return self._model.scheme end,
    activation = function(self) return self._model.activation end,
    history = function(self) return { { step = self.step, cost = self.cost } } end,
    stopped = class.optional,
})

network.check = check.instance(metatable, "flow.train")

---The network as it is after `step`.
---@param job costate.Job
---@param step integer
---@return costate.Network
function network.snapshot(job, step)
    return setmetatable({
        net = job.net, step = step, _model = job.model, _packed = job.packed:copy(), _whole = job.whole,
    }, metatable)
end

---@param job costate.Job
---@param records costate.TrainingRecord[] ending with the last step and its whole cost
---@param stopped "steps"|"converged"|"callback"|"kink"|"stalled"
---@return costate.Network
function network.new(job, records, stopped)
    local result = network.snapshot(job, records[#records].step)
    result.history, result.cost, result.stopped = records, records[#records].cost, stopped
    return result
end

---@param job costate.Job
---@return number
function network.gradient_norm(job)
    local _, gradient = model.finite(job.where, native.cost(job.model, job.packed, job.whole, true))
    return model.norm(job.model, gradient)
end

---The gradient's norm at convergence. Its unit is the size of the terms of E[Y Xᵀ]. A weak regularizer still
---decides among the weights that fit the data, so by default the gradient must be small beside its pull too.
---@param job costate.Job
---@param relative? number
---@return number
function network.tolerance(job, relative)
    local count = job.whole.X.cols
    local input, target = job.whole.X:norm() / count ^ 0.5, job.whole.Z:norm() / count ^ 0.5
    local of = job.model
    local unit = (input + target) * (input + (of.bias and 1 or 0)) * math.sqrt(of.T) / of.d
    if relative or of.lambda == 0 then return (relative or OF_DATA) * unit end
    return math.max(FINEST * unit, math.min(OF_DATA * unit, OF_REGULARIZER * of.lambda / math.sqrt(of.T)))
end

---The outputs X_T for new inputs.
---```lua
---local run = flow.train(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.01 }, { batch = "full" })
---print(run:predict { 1, 1 })
---```
---@param X costate.MatrixLike one input in each column
---@return costate.Matrix
function Network:predict(X)
    local where = "predict"
    X = cost.check_inputs(where, "X", network.check(where, "self", self).net, X)
    return model.finite(where, native.predict(self._model, self._packed, X))
end

---@class costate.PolishOptions
---@field descend? boolean go downhill to a minimum first; without that, Newton's method finds saddles too (default true)
---@field tolerance? number of the gradient's norm, relative to the size of the data (default 1e-9, or less for a small λ)

---The network at the critical point that it was approaching, with a gradient near rounding.
---```lua
---local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
---print(flow.train(net, { steps = 2000 }):polish().gradient_norm)
---```
---@param options? costate.PolishOptions
---@return costate.Network
function Network:polish(options)
    local where, converge = "polish", require "costate.flow.converge"
    options = check.options(where, options, { descend = check.boolean, tolerance = check.positive })
    local job = job_of(self, where, options)
    if options.descend == false then return converge.newton(job) end
    local bar <close> = progress.new("polish: step")
    job.report = bar.update and function(step) bar.update(step, 0) end
    return converge.minimize(job, true)
end

---The index, the nullity and the lowest eigenpairs of the Hessian at these weights. Polish them first, to judge a
---critical point. A direction is a function of t that returns δA, and δb if there are biases.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(flow.train(net, { batch = "full" }):stability())
---```
---@param options? costate.StabilityOptions
---@return costate.Stability
function Network:stability(options)
    local stability, job = require "costate.critical.stability", job_of(self, "stability")
    local of, count = job.model, stability.count(options)
    local bar <close> = progress.new("stability: iteration")
    local fields, vectors = native_training.spectrum(of, job.packed, job.whole, count, bar.update)
    fields.directions = {}
    for k, vector in ipairs(vectors) do
        local layers, biases = native.split(of, vector / model.norm(of, vector))
        fields.directions[k] = function(t)
            local layer = model.layer_at(of, point.check_time("direction", job.net, t))
            if biases then return layers[layer], biases[layer] end
            return layers[layer]
        end
    end
    return stability.new({ net = job.net } --[[@as any]], fields, count)
end

local ENDINGS = {
    steps = "", converged = ", converged", callback = ", stopped by the callback",
    kink = ", at a kink where the cost has stopped falling", stalled = ", where no step lowers the cost",
}

---@private
---@return string
function Network:describe()
    local of = self._model
    local lines = {
        ("%s network%s: %d %s layers of width %d"):format(of.activation, of.bias and " with biases" or "", of.layers,
            of.scheme, of.d),
        ("after %d steps%s: cost %s, gradient %.1e, norm %s"):format(self.step, ENDINGS[self.stopped] or "",
            text.number(self.cost, 10), self.gradient_norm, text.number(self.norm)),
    }
    lines[3] = self.F and "F: " .. tostring(self.F) or nil
    if of.activation ~= "linear" then lines[3] = ("the cost is the mean over %d samples"):format(self._whole.X.cols) end
    return table.concat(lines, "\n")
end

---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Network:figure(options)
    return require("costate.flow.figures").network(self, options)
end

return network
