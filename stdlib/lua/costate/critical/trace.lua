-- Follows a critical point as its problem changes.
local branch = require "costate.critical.branch"
local check = require "costate.check"
local families = require "costate.critical.family"
local matrix = require "costate.matrix"
local native = require "costate.native.branch"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local solve = require "costate.critical.solve"

local trace = {}

local WHERE, USUAL_STEPS = "critical.trace", 5000
-- Above this width each step's search for bifurcations takes seconds.
local LARGEST_SEARCHED = 32

---@class costate.TraceOptions
---@field lambda? number[] the range {low, high} of λ
---@field T? number[] the range of T, to continue in T instead
---@field along? fun(parameter: number): costate.Problem a smooth family of problems to continue along instead
---@field range? number[] with `along`: the range of its parameter
---@field start? number with `along`: the parameter of the point's own problem (default: the low end)
---@field max_cost? number stop above this cost (default: never)
---@field max_norm? number stop above this norm of C, at the point's own T (default: never)
---@field max_steps? integer in each direction (default 5000)
---@field step? number the longest step, in the entries of TC and the logarithm of λ or T (default 0.15)
---@field bifurcations? boolean whether to search for them (default: true up to d = 32)

trace.OPTIONS = {
    lambda = families.check_positive_range,
    T = families.check_positive_range,
    along = check.callable,
    range = check.range,
    start = check.number,
    max_cost = check.positive,
    max_norm = check.positive,
    max_steps = check.count,
    step = check.positive,
    bifurcations = check.boolean,
}

---A node for the solver: a point y, and the direction in which to leave it.
---@param y costate.Matrix
---@param heading costate.Matrix
---@return costate.Matrix
function trace.node(y, heading)
    return matrix.frombytes(y:tobytes() .. heading:tobytes(), y.rows, 2)
end

---@param family costate.Family
---@param node costate.Matrix
---@param settings table
---@return costate.Point[]? points nil if there is no branch to start on
---@return string? stop
function trace.leg(family, node, settings)
    local bar <close> = progress.new("trace: step")
    local points, stop = native.leg(family, node, settings, bar.update)
    for _, p in ipairs(points or {}) do
        p.parameter, p._family = family:parameter(p.parameter), family
        point.new(p)
    end
    return points, stop
end

---@param family costate.Family
---@param p costate.Point
---@param parameter number where p is
---@param sign number the way to go
---@param settings table
---@return costate.Point[] points
---@return string stop
local function leg_from(family, p, parameter, sign, settings)
    local size = p.net.d * p.net.d + 1
    local y = matrix.frombytes((p.net.T * p.C):tobytes() .. ("d"):pack(family:coordinate(parameter)), size, 1)
    local heading = matrix.zeros(size, 1)
    heading[size] = sign
    local points, stop = trace.leg(family, trace.node(y, heading), settings)
    if not points then
        check.fail("%s: the point does not solve the problem at %s = %g", WHERE, family.name, parameter)
    end
    points[1].parameter = parameter
    if stop == "closed" then points[#points].parameter = parameter end
    return points, stop --[[@as string]]
end

---Joins two legs that leave the same place in opposite directions.
---@param backward costate.Point[] reversed, tangents too
---@param forward costate.Point[]
---@return costate.Point[]
function trace.join(backward, forward)
    local points, flip = {}, matrix.diag { 1, -1 }
    for position = #backward, 1, -1 do
        local p = backward[position]
        rawset(p, "_node", rawget(p, "_node") * flip)
        table.insert(points, p)
    end
    return table.move(forward, 1, #forward, #points + 1, points)
end

---A point at 0⁺ is close to the one at a λ this small.
---@param where string
---@param p costate.Point
---@param most number
---@return costate.Point
local function leave_limit(where, p, most)
    local net = p.net
    local softest = (net.R * net.Sigma * net.R.T):eigh()(1)
    local lambda = math.min(most, 1e-3 * math.max(softest, 1e-300) * net.T / (1 + net.T * p.norm) ^ 2)
    return solve.from(where, net:with { lambda = lambda }, p.C)
end

---Follows a point to another value of λ or T.
---@param where string
---@param p costate.Point
---@param kind "lambda"|"T"
---@param target number
---@return costate.Point
function trace.carry(where, p, kind, target)
    if kind == "lambda" and (p.lambda == 0 or p.lambda == "0+") then p = leave_limit(where, p, target) end
    local parameter = p.net[kind]
    if parameter == target then return p end
    local below = parameter < target
    local approach = families.new(p.net, kind, below and { parameter, target } or { target, parameter })
    local points, stop = leg_from(approach, p, parameter, below and 1 or -1, { max_steps = USUAL_STEPS, step = 2 })
    if stop ~= (below and "high" or "low") then
        local farthest = parameter
        for _, reached in ipairs(points) do farthest = (below and math.max or math.min)(farthest, reached.parameter) end
        check.fail("%s: this branch gets no nearer to %s = %g than %.10g, where it turns back or ends",
            where, kind, target, farthest)
    end
    return points[#points]
end

---The whole branch through a point of a family.
---@param family costate.Family
---@param p costate.Point
---@param parameter number
---@param settings table
---@return costate.Branch
function trace.through(family, p, parameter, settings)
    local forward, last = leg_from(family, p, parameter, 1, settings)
    if last == "closed" then return branch.new(family, forward, { last, last }, settings) end
    local backward, first = leg_from(family, p, parameter, -1, settings)
    table.remove(backward, 1)
    return branch.new(family, trace.join(backward, forward), { first, last }, settings)
end

---The options in the form that the solver takes.
---@param net costate.Problem
---@param options table
---@return table
function trace.settings(net, options)
    local bifurcations = options.bifurcations
    if bifurcations == nil then bifurcations = net.d <= LARGEST_SEARCHED end
    return {
        max_steps = options.max_steps or USUAL_STEPS,
        step = options.step or (0.15 * math.max(1, math.sqrt(net.d / 2))),
        max_cost = options.max_cost,
        max_norm = options.max_norm and options.max_norm * net.T,
        bifurcations = bifurcations,
    }
end

---@param p costate.Point
---@param options table
---@param settings table
---@return costate.Branch
local function trace_along(p, options, settings)
    local range = options.range
    if not range then check.fail("%s: along needs a range = {low, high} for its parameter", WHERE) end
    local start = options.start or range[1]
    if start < range[1] or start > range[2] then check.mismatch(WHERE, "start", "within the range", start) end
    local family = families.new(p.net, "custom", range, options.along)
    local net = family:problem(start)
    local same = net.d == p.net.d and require("costate.native.critical").solve(net, p.C, 3)
    if not same or (same.C - p.C):norm() > 1e-6 * (1 + p.norm) then
        check.fail("%s: the point does not solve along(%g); set start to the parameter of its own problem", WHERE,
            start)
    end
    return trace.through(family, p, start, settings)
end

---The branch through a critical point, in both directions and through its folds, by pseudo-arclength continuation.
---Give one of `lambda`, `T` and `along`.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---local branch = critical.trace(critical.solve(net, { branch = -1 }), { lambda = { 1e-3, 1 } })
---print(branch, branch.folds[1].lambda)
---```
---@param p costate.Point
---@param options costate.TraceOptions
---@return costate.Branch
function trace.trace(p, options)
    point.check(WHERE, "p", p)
    options = check.options(WHERE, options, trace.OPTIONS)
    if (options.lambda and 1 or 0) + (options.T and 1 or 0) + (options.along and 1 or 0) ~= 1 then
        check.fail("%s: give exactly one of lambda = {low, high}, T = {low, high} and along", WHERE)
    end
    local settings = trace.settings(p.net, options)
    if options.along then return trace_along(p, options, settings) end
    if options.range or options.start then check.fail("%s: range and start go with along", WHERE) end

    local kind = options.lambda and "lambda" or "T"
    local range = options[kind]
    local own = p.net[kind] == "0+" and 0 or p.net[kind]
    local parameter = math.min(math.max(own, range[1]), range[2])
    p = trace.carry(WHERE, p, kind, parameter)
    return trace.through(families.new(p.net, kind, range), p, parameter, settings)
end

return trace
