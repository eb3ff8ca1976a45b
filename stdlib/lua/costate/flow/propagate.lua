-- Hamilton's equations: states forward and costates backward, and the coupled flow of the weights themselves.
local check = require "costate.check"
local class = require "costate.class"
local cost = require "costate.flow.cost"
local matrix = require "costate.matrix"
local model = require "costate.flow.model"
local native = require "costate.native.network"
local native_path = require "costate.native.path"
local point = require "costate.critical.point"
local problem = require "costate.flow.problem"
local text = require "costate.text"
local weights = require "costate.flow.weights"

local propagate = {}

local USUAL_TIMES, MOST_TIMES = 101, 1000000
local WIDEST_CHEAP_TRANSITION = 32

---States and costates along a network.
---@class costate.Trajectory
---@field t costate.Matrix the times, a column
---@field X costate.Matrix[] the state at each time, with a column for each sample
---@field Y costate.Matrix[] the costate, likewise
---@field H costate.Matrix the Hamiltonian at each time, averaged over the samples
local Trajectory = {}
local trajectory_type = class.new("trajectory", Trajectory)

---The solution of dA/dt = AAᵀ − AᵀA and dX/dt = A X from A = C and X = I.
---@class costate.Orbit
---@field t costate.Matrix the times, a column
---@field A costate.Matrix[] the weights at each time
---@field X costate.Matrix[] the transition matrix from 0 to each time
---@field F costate.Matrix the transition matrix from 0 to T
---@field cost number
---@field residual number the norm of λC − Fᵀ(R − F)Σ, which is zero if C is a critical point
---@field drift {norm: number, skew: number, spectrum: number} the largest change, relative to |C|, of |A|, of A − Aᵀ and of the eigenvalues of (A + Aᵀ)/2
local Orbit = {}
local orbit_type = class.new("orbit", Orbit)

---@param where string
---@param net costate.Problem
---@param given any a count, or the times themselves
---@return number[]
local function read_times(where, net, given)
    if type(given) == "number" then
        local count = check.count(where, "times", given)
        if count < 2 or count > MOST_TIMES then
            check.mismatch(where, "times", ("a count from 2 to %d, or a list of times"):format(MOST_TIMES), given)
        end
        return matrix.linspace(0, net.T, count):tolist()
    end
    local vector, rows, cols = check.matrix(where, "times", given)
    if math.min(rows, cols) ~= 1 then check.mismatch(where, "times", "a count, or a list of times", vector) end
    local times = vector:tolist()
    for i, t in ipairs(times) do
        times[i] = math.max(0, math.min(net.T, point.check_time(where, net, t)))
        if i > 1 and times[i] < times[i - 1] then
            check.fail("%s: times must rise, but %g follows %g", where, t, times[i - 1])
        end
    end
    return times
end

---@param where string
---@param state costate.Matrix
---@return costate.Matrix
local function finite(where, state)
    return model.finite(where, state:isfinite():all() and state or nil)
end

---@param where string
---@param path costate.Path
---@param T number
---@param times number[]
---@param ends costate.Samples
---@return costate.Matrix[] X
---@return costate.Matrix[] Y
local function follow_exactly(where, path, T, times, ends)
    local X, Y, maps, state = {}, {}, {}, ends.X
    -- A transition matrix serves both ways, and so halves the calls of the weights, but costs d³.
    local carry = state.rows > WIDEST_CHEAP_TRANSITION + 2 * state.cols and path.carry
    local function move(i, back)
        local from, to = times[i - 1] or 0, times[i] or T
        if to <= from then return state:copy() end
        if carry then return (carry(back and to or from, back and from or to, state)) end
        maps[i] = maps[i] or path.across(from, to)
        return (back and maps[i].T or maps[i]) * state
    end
    for i = 1, #times + 1 do
        state = move(i, false)
        X[i] = times[i] and state
    end
    state = ends.Z - finite(where, state)
    for i = #times, 1, -1 do
        state = move(i + 1, true)
        Y[i] = state
    end
    finite(where, state)
    return X, Y
end

---@class costate.PropagateOptions: costate.WeightsOptions
---@field x0? costate.MatrixLike the inputs, one in each column (default I, which makes X the transition matrix)
---@field z? costate.MatrixLike their targets (default R x0)
---@field times? integer|costate.MatrixLike how many equal steps' ends to report, or which times (default: the ends of the layers, or 101)

local OPTIONS = weights.with_options { x0 = check.any, z = check.any, times = check.any }

---@param net costate.Problem
---@param given costate.Weights
---@param options? costate.PropagateOptions
---@return costate.Trajectory
function propagate.propagate(net, given, options)
    local where = "flow.propagate"
    problem.check(where, "net", net)
    options = check.options(where, options, OPTIONS)
    local path = weights.resolve(where, net, given, options)
    local x0 = cost.check_inputs(where, "x0", net, options.x0 == nil and matrix.eye(net.d) or options.x0)
    local ends = { X = x0, Z = options.z == nil and net.R * x0 or check.matrix(where, "z", options.z, net.d, x0.cols) }
    local of = not path.constant and path.model or nil
    local times = read_times(where, net, options.times or (of and of.layers + 1 or USUAL_TIMES))
    local X, Y
    if not path.across and options.times then
        check.fail("%s: only an exact linear flow has states between the ends of its layers; leave out times", where)
    elseif of and not options.times and not path.across then
        X, Y = model.finite(where, native.trajectory(of, path.packed, ends))
    else
        X, Y = follow_exactly(where, path, net.T, times, ends)
    end
    local H = {}
    for i, t in ipairs(times) do H[i] = cost.mean_hamiltonian(net, of and of.activation, X[i], Y[i], path.at(t)) end
    return setmetatable({ t = matrix(times), X = X, Y = Y, H = matrix(H) }, trajectory_type)
end

---@class costate.TransitionOptions: costate.WeightsOptions
---@field from? number (default 0)
---@field to? number (default T)

local TRANSITION_OPTIONS = weights.with_options { from = check.number, to = check.number }

---@param net costate.Problem
---@param given costate.Weights
---@param options? costate.TransitionOptions
---@return costate.Matrix
function propagate.transition(net, given, options)
    local where = "flow.transition"
    problem.check(where, "net", net)
    options = check.options(where, options, TRANSITION_OPTIONS)
    local path = weights.resolve(where, net, given, options)
    if path.across then
        local span = read_times(where, net, { options.from or 0, options.to or net.T })
        return finite(where, (path.across(span[1], span[2])))
    end
    if not model.is_linear(path.model) then
        check.fail("%s: a network with an activation or biases has no transition matrix; use flow.propagate", where)
    end
    if options.from or options.to then check.fail("%s: from and to need the exact scheme", where) end
    return model.finite(where, native.predict(path.model, path.packed, matrix.eye(net.d)))
end

---@param C costate.Matrix
---@param path costate.Matrix[]
---@return table
local function drift_from(C, path)
    local drift, size = { norm = 0, skew = 0, spectrum = 0 }, C:norm()
    if size == 0 then return drift end
    local skew, spectrum = C - C.T, ((C + C.T) / 2):eigh()
    for _, A in ipairs(path) do
        drift.norm = math.max(drift.norm, math.abs(A:norm() - size) / size)
        drift.skew = math.max(drift.skew, (A - A.T - skew):norm() / size)
        drift.spectrum = math.max(drift.spectrum, (((A + A.T) / 2):eigh() - spectrum):norm() / size)
    end
    return drift
end

---@class costate.IntegrateOptions
---@field times? integer|costate.MatrixLike how many equal steps' ends to report, or which times (default 101)
---@field tolerance? number the relative error of each step (default 1e-14)

local INTEGRATE_OPTIONS = { times = check.any, tolerance = weights.check_tolerance }

---@param net costate.Problem
---@param C costate.MatrixLike
---@param options? costate.IntegrateOptions
---@return costate.Orbit
function propagate.integrate(net, C, options)
    local where = "flow.integrate"
    problem.check(where, "net", net)
    C = check.matrix(where, "C", C, net.d, net.d)
    options = check.options(where, options, INTEGRATE_OPTIONS)
    local times = read_times(where, net, options.times or USUAL_TIMES)
    local A, X = { [0] = C }, { [0] = matrix.eye(net.d) }
    for i = 1, #times + 1 do
        A[i], X[i] = weights.integrate(where, native_path.coupled, times[i - 1] or 0, times[i] or net.T,
            options.tolerance, A[i - 1], X[i - 1])
    end
    local orbit = { t = matrix(times), A = A, X = X, F = table.remove(X), drift = drift_from(C, A) }
    A[0], A[#A], X[0] = nil, nil, nil
    local pull
    orbit.cost, pull = cost.of_transition(where, net, orbit.F, net.T * C:norm() ^ 2)
    orbit.residual = (model.lambda(net) * C - orbit.F.T * pull):norm()
    return setmetatable(orbit, orbit_type)
end

---@private
---@return string
function Trajectory:describe()
    local last = #self.X
    return ("trajectory of %d sample%s at %d times\nX at t = %s: %s\nY at t = %s: %s"):format(self.X[1].cols,
        self.X[1].cols == 1 and "" or "s", last, text.number(self.t(last)), self.X[last], text.number(self.t(1)),
        self.Y[1])
end

---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Trajectory:figure(options)
    return require("costate.flow.figures").trajectory(self, options)
end

---@private
---@return string
function Orbit:describe()
    return ("orbit at %d times: cost %s, residual %.1e\ndrift: norm %.1e, skew %.1e, spectrum %.1e\nF: %s"):format(
        #self.A, text.number(self.cost, 10), self.residual, self.drift.norm, self.drift.skew, self.drift.spectrum,
        self.F)
end

---`plot(orbit)` draws the entries of the weights against t.
---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Orbit:figure(options)
    return require("costate.flow.figures").orbit(self, options)
end

return propagate
