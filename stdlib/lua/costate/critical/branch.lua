-- The result type of one branch of critical points.
local check = require "costate.check"
local class = require "costate.class"
local native = require "costate.native.branch"
local solve = require "costate.critical.solve"
local text = require "costate.text"

local branch = {}

---A stretch of a branch with no fold or bifurcation inside it, so that its stability does not change.
---@class costate.Segment
---@field points costate.Point[] with the events at its ends
---@field index integer the Morse index
---@field nullity number
local Segment = {}

---Stability is clearest far from the events at the ends.
---@param segment costate.Segment
---@return costate.Stability
local function middle_stability(segment)
    local points = segment.points
    if #points ~= 2 or not (points[1].kind and points[2].kind) then
        return points[#points == 2 and points[1].kind and 2 or (#points + 1) // 2]:stability()
    end
    return branch.between(points[1], points[2], (points[1].parameter + points[2].parameter) / 2):stability()
end

local segment_metatable = class.new("segment", Segment, {
    index = function(self) return middle_stability(self).index end,
    nullity = function(self) return middle_stability(self).nullity end,
})

---@private
---@return string
function Segment:describe()
    return ("segment from %g to %g, index %d")
        :format(self.points[1].parameter, self.points[#self.points].parameter, self.index)
end

---A curve of critical points.
---@class costate.Branch
---@field points costate.Point[] in order along the curve, with the folds and bifurcations among them
---@field folds costate.Point[] where it turns back
---@field bifurcations costate.Point[] where other branches meet it
---@field segments costate.Segment[] the stretches between those, each with its Morse index
---@field stopped string why it ends, at each end
---@field ends string[] the same as two words, for the first and last point: "low", "high", "closed", "joined", "max_cost", "max_norm", "max_steps" or "stalled"
---@field parameter string what varies: "lambda", "T" or "parameter"
---@field _family costate.Family
---@field _options table
local Branch = {}

local function not_sought()
    check.fail("this branch was traced without a search for bifurcations; trace it with bifurcations = true")
end

local metatable = class.new("branch", Branch, { bifurcations = not_sought, segments = not_sought })

branch.check = check.instance(metatable, "critical.trace")

local REASONS = {
    low = "reached the end of the range",
    high = "reached the end of the range",
    closed = "closed on itself",
    joined = "joined a more symmetric branch",
    max_cost = "passed max_cost",
    max_norm = "passed max_norm",
    max_steps = "used up max_steps",
    stalled = "could not go on, even with the shortest step",
}

---@param points costate.Point[]
---@return costate.Segment[]
local function split_at_events(points)
    local segments, current = {}, nil
    for position, p in ipairs(points) do
        if current then table.insert(current.points, p) end
        if position == 1 or (p.kind and position < #points) then
            current = setmetatable({ points = { p } }, segment_metatable)
            table.insert(segments, current)
        end
        if not p.kind then rawset(p, "_segment", current) end
    end
    return segments
end

---@param family costate.Family
---@param points costate.Point[]
---@param ends string[]
---@param options table
---@return costate.Branch
function branch.new(family, points, ends, options)
    local events = { fold = {}, bifurcation = {} }
    for _, p in ipairs(points) do
        local kind = rawget(p, "kind")
        if kind then table.insert(events[kind], p) end
    end
    local function reason(side, p) return ("%s at %s = %.6g"):format(REASONS[ends[side]], family.name, p.parameter) end
    return setmetatable({
        points = points,
        folds = events.fold,
        bifurcations = options.bifurcations and events.bifurcation or nil,
        segments = options.bifurcations and split_at_events(points) or nil,
        ends = ends,
        stopped = ends[1] == "closed" and REASONS.closed
            or reason(1, points[1]) .. ", and " .. reason(2, points[#points]),
        parameter = family.name,
        _family = family,
        _options = options,
    }, metatable)
end

---The point between two neighbours of a branch, at exactly this value.
---@param a costate.Point
---@param b costate.Point
---@param value number
---@return costate.Point
function branch.between(a, b, value)
    local family = rawget(a, "_family")
    local net = family:problem(value)
    local X = native.between(family, rawget(a, "_node"), rawget(b, "_node"), family:coordinate(value))
    local p = solve.from("at", net, X / net.T)
    p.parameter = value
    return p
end

---@param value number
---@param a number
---@param b number
---@return boolean
local function lies_between(value, a, b)
    return math.min(a, b) < value and value < math.max(a, b)
end

---Every point of the branch at exactly this value, in order along it: two or more if it folds, none if it never gets there.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---local branch = critical.trace(critical.solve(net, { branch = -1 }), { lambda = { 1e-3, 1 } })
---for _, p in ipairs(branch:at(0.1)) do print(p.cost) end
---```
---@param value number of lambda, or of whatever the branch varies
---@return costate.Point[]
function Branch:at(value)
    branch.check("at", "self", self)
    check.number("at", self.parameter, value)
    local range = self._family.range
    if value < range[1] or value > range[2] then
        check.mismatch("at", self.parameter, ("within the traced range, %g to %g"):format(range[1], range[2]), value)
    end
    local points, found = self.points, {}
    for position, p in ipairs(points) do
        local following = points[position + 1]
        if p.parameter == value then
            if following or self.ends[1] ~= "closed" then table.insert(found, p) end
        elseif following and lies_between(value, p.parameter, following.parameter) then
            table.insert(found, branch.between(p, following, value))
        end
    end
    return found
end

---Whether a point with a `parameter`, or its family, lies on a branch.
---@param self costate.Branch
---@param p costate.Point
---@return boolean
function branch.holds(self, p)
    local value, points = p.parameter --[[@as number]], self.points
    for position, a in ipairs(points) do
        local b = points[position + 1]
        if a.parameter == value then
            if p:is_same(a, 1e-5) then return true end
        elseif b and lies_between(value, a.parameter, b.parameter) then
            local near = math.abs(p.norm - a.norm) <= 1.5 * (a.C - b.C):norm() + 1e-3 * p.norm
            if near and p:is_same(branch.between(a, b, value), 1e-5) then return true end
        end
    end
    return false
end

---The other branches through one of its bifurcations, traced with the same options. A family stands once.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---local branch = critical.trace(critical.solve(net, { branch = -1 }), { lambda = { 1e-2, 1 } })
---print(branch:switch(branch.bifurcations[1])[1])
---```
---@param at costate.Point|integer one of `bifurcations`, or its place among them
---@return costate.Branch[]
function Branch:switch(at)
    for position, p in ipairs(branch.check("switch", "self", self).bifurcations) do
        if rawequal(at, p) or at == position then
            return require("costate.critical.switch").from(self._family, p, self._options, { self })
        end
    end
    check.mismatch("switch", "at", ("one of this branch's %d bifurcations"):format(#self.bifurcations), at)
    return {}
end

---Writes a CSV file with a row for each point.
---```lua
---critical.trace(critical.minimum(flow.problem { R = 2, lambda = 0.1 }), { lambda = { 0.01, 1 } }):save("branch.csv")
---```
---@param path string
---@return string path
function Branch:save(path)
    local extra = { parameter = branch.check("save", "self", self).parameter, indexed = self._options.bifurcations }
    return require("costate.critical.tables").save(path, self._family.net.d, { self }, extra)
end

---Draws the norm and the cost along it: minima solid, and saddles dashed.
---@private
---@param options? costate.BranchFigureOptions
---@return costate.Figure
function Branch:figure(options)
    return require("costate.critical.figures").branches({ self }, self.parameter, options)
end

---@private
---@return string
function Branch:describe()
    local segments = rawget(self, "segments")
    local rows = { { "", self.parameter, "cost", "norm", segments and "index after" or nil } }
    for position, p in ipairs(self.points) do
        local is_last = position == #self.points
        if position == 1 or is_last or p.kind then
            local segment = segments and not is_last and segments[#rows]
            table.insert(rows, {
                p.kind or is_last and "end" or "start", text.number(p.parameter, 10), p.cost, p.norm,
                segment and segment.index or nil,
            })
        end
    end
    return ("branch of %d points: %s\n%s%s"):format(#self.points, self.stopped, text.align(rows),
        segments and "" or "\nBifurcations were not sought; bifurcations = true finds them.")
end

return branch
