-- The learning problem that the other modules solve.
local check = require "costate.check"
local class = require "costate.class"
local matrix = require "costate.matrix"
local native = require "costate.native.problem"
local text = require "costate.text"

local problem = {}

---A network dX/dt = A_t X on [0, T] that learns Z = R X₀ + ξ. Change it with `with`, not by assignment.
---@class costate.Problem
---@field R costate.Matrix the map to learn
---@field Sigma costate.Matrix the second moment of the inputs
---@field lambda number|"0+" the weight of the regularizer
---@field T number the depth
---@field noise number the standard deviation of each component of ξ
---@field d integer the width
---@field X? costate.Matrix the inputs, if it was built from samples
---@field Z? costate.Matrix the targets, likewise
local Problem = {}
local metatable = class.new("problem", Problem, { X = class.optional, Z = class.optional })

problem.methods = Problem
problem.check = check.instance(metatable, "flow.problem")

---@class costate.ProblemOptions
---@field R? costate.MatrixLike the square map to learn; a number is 1 × 1
---@field lambda? number|"0+" required: positive, 0, or "0+" for the limit from above
---@field Sigma? costate.MatrixLike symmetric positive definite; a number is that multiple of I (default I)
---@field T? number the depth (default 1)
---@field noise? number the standard deviation of each component of ξ (default 0)
---@field X? costate.MatrixLike inputs, one sample a column; with Z, it replaces R, Sigma and noise
---@field Z? costate.MatrixLike targets, of the same size as X

local OPTIONS = {
    R = check.square,
    lambda = check.that('zero, a positive number or "0+"', function(value)
        return value == "0+" or (type(value) == "number" and value >= 0 and value < math.huge)
    end),
    Sigma = check.square,
    T = check.positive,
    noise = check.nonnegative,
    X = check.matrix,
    Z = check.matrix,
}

---The least-squares R, through the SVD: the normal equations would square the condition number.
---@param where string
---@param options table
local function estimate_from_samples(where, options)
    local X, Z = options.X, options.Z
    if not (X and Z) then check.fail("%s: samples need both X and Z", where) end
    for _, name in ipairs { "R", "Sigma", "noise" } do
        if options[name] then check.fail("%s: %s follows from X and Z, and cannot be given with them", where, name) end
    end
    check.matrix(where, "Z", Z, X.rows, X.cols)
    options.Sigma = X.rows > 0 and X.cols >= X.rows and native.second_moment(X * X.T / X.cols)
    if not options.Sigma then
        check.fail("%s: the %d columns of X do not span its %d dimensions, so Sigma is not positive definite; "
            .. "each sample must be a column", where, X.cols, X.rows)
    end
    local U, s, V = X:svd()
    options.R = Z * V * matrix.diag(s):solve(U.T)
    options.noise = (Z - options.R * X):norm() / math.sqrt(X.rows * X.cols)
    options.X, options.Z = X:copy(), Z:copy()
end

---@param where string
---@param Sigma costate.Matrix
---@param d integer
---@return costate.Matrix
local function second_moment(where, Sigma, d)
    if Sigma.rows == 1 then Sigma = Sigma(1) * matrix.eye(d) end
    local checked, fault = native.second_moment((check.matrix(where, "Sigma", Sigma, d, d)))
    if fault == "symmetric" then check.fail("%s: Sigma must be symmetric, but differs from its transpose", where) end
    if fault then
        check.fail("%s: Sigma must be positive definite, but its lowest eigenvalue is %g", where, Sigma:eigh()(1))
    end
    return checked
end

---@param where string
---@param given table
---@param base table the problem that supplies what is not given
---@return costate.Problem
local function build(where, given, base)
    local net = check.options(where, given, OPTIONS)
    if net.X or net.Z then
        net.X, net.Z = net.X or base.X, net.Z or base.Z
        estimate_from_samples(where, net)
    elseif not (net.R or net.Sigma or net.noise) then
        net.X, net.Z = base.X, base.Z
    end
    if not (net.R or base.R) then check.fail("%s: give R, or samples X and Z", where) end
    net.R = net.R and net.R:copy() or base.R
    net.d = net.R.rows
    if net.Sigma then
        net.Sigma = second_moment(where, net.Sigma, net.d)
    else
        net.Sigma = base.Sigma and check.matrix(where, "Sigma", base.Sigma, net.d, net.d) or matrix.eye(net.d)
    end
    net.lambda = net.lambda or base.lambda or check.fail('%s: give lambda: a positive number, 0 or "0+"', where)
    net.T, net.noise = net.T or base.T or 1, net.noise or base.noise or 0
    return setmetatable(net, metatable)
end

---The problem of learning R with a linear network, at the cost λ/2 ∫|A_t|² dt + ½ E|X_T − Z|².
---```lua
---print(flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 })
---```
---@param options costate.ProblemOptions
---@return costate.Problem
function problem.new(options)
    return build("flow.problem", options, {})
end

---The same problem with some of its options changed.
---```lua
---local net = flow.problem { R = 2, lambda = 0.05 }
---print(net:with { lambda = 0.1, T = 2 })
---```
---@param changes costate.ProblemOptions
---@return costate.Problem
function Problem:with(changes)
    return build("with", changes, problem.check("with", "self", self))
end

---The cost J of any weights. Options cut them into layers, or choose another kind of network.
---```lua
---local net = flow.problem { R = 2, lambda = 0.1 }
---print(net:cost(0.7), net:cost { 0.6, 0.8 }, net:cost(function(t) return 1.4 * t end))
---print(net:cost(0.7, { layers = 8, scheme = "euler" }))
---```
---@param weights costate.Weights
---@param options? costate.WeightsOptions
---@return number
function Problem:cost(weights, options)
    return require("costate.flow.cost").cost(self, weights, options)
end

---The L² gradient λA_t − E[Y_t X_tᵀ], in the form of the weights: a matrix, a list of layers or a function of t.
---A layer's gradient is the derivative of the cost divided by the layer's length.
---```lua
---local net = flow.problem { R = 2, lambda = 0.1 }
---print(net:gradient(0.7), net:gradient(function(t) return 1.4 * t end)(0.5))
---```
---@param weights costate.Weights
---@param options? costate.WeightsOptions
---@return any gradient
---@return costate.Matrix[]? of_biases if there are biases
function Problem:gradient(weights, options)
    return require("costate.flow.cost").gradient(self, weights, options)
end

---@private
---@return string
function Problem:describe()
    local heading = ("problem: d = %d, lambda = %s, T = %s, noise = %s"):format(self.d,
        self.lambda == "0+" and "0+" or text.number(self.lambda --[[@as number]]), text.number(self.T),
            text.number(self.noise))
    if self.X then heading = ("%s, from %d samples"):format(heading, self.X.cols) end
    return ("%s\nR: %s\nSigma: %s"):format(heading, self.R, self.Sigma == matrix.eye(self.d) and "I" or self.Sigma)
end

return problem
