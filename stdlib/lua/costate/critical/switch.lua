-- The branches that leave a bifurcation.
local branches = require "costate.critical.branch"
local matrix = require "costate.matrix"
local native = require "costate.native.branch"
local point = require "costate.critical.point"
local random = require "costate.random"
local trace = require "costate.critical.trace"

local switch = {}

-- How far from the bifurcation a new branch is picked up, in the solver's coordinates.
local FIRST_STEP = 5e-3

---@param family costate.Family
---@param at costate.Point
---@param direction costate.Matrix
---@param settings table
---@return costate.Point[]? points
---@return string? stop
local function leave(family, at, direction, settings)
    local y = rawget(at, "_node") * matrix { 1, 0 }
    local points, stop = trace.leg(family, trace.node(y + FIRST_STEP * direction, direction), settings)
    -- A start that slid far away has landed on some other curve.
    if points and (rawget(points[1], "_node") * matrix { 1, 0 } - y):norm() < 20 * FIRST_STEP then
        return points, stop
    end
    return nil
end

---The bifurcation, as a point of the new branch.
---@param at costate.Point
---@param following costate.Point
---@return costate.Point
local function junction(at, following)
    local y = rawget(at, "_node") * matrix { 1, 0 }
    local chord = rawget(following, "_node") * matrix { 1, 0 } - y
    local tangent = 2 * chord / chord:norm() - rawget(following, "_node") * matrix { 0, 1 }
    return point.new {
        C = at.C, F = at.F, cost = at.cost, residual = at.residual, parameter = at.parameter, kind = "bifurcation",
        multiplicity = at.multiplicity, _family = rawget(at, "_family"),
        _node = trace.node(y, tangent / tangent:norm()),
    }
end

---@param list costate.Branch[]
---@param p costate.Point
---@return boolean
function switch.is_known(list, p)
    for _, known in ipairs(list) do
        if branches.holds(known, p) then return true end
    end
    return false
end

---Every null direction is tried both ways. Where several meet, symmetry picks out mixtures of them too.
---@param family costate.Family
---@param at costate.Point
---@return costate.Matrix[]
local function directions(family, at)
    local count = at.multiplicity --[[@as integer]]
    local basis, rng, list = native.directions(family, rawget(at, "_node"), count), random.new(1), {}
    for k = 1, count == 1 and 1 or 6 * count do
        local mixture = k > count and rng:normal(count) or matrix.zeros(count, 1)
        if k <= count then mixture[k] = 1 end
        list[k] = basis * mixture / mixture:norm()
    end
    return list
end

---@param family costate.Family
---@param at costate.Point
---@param settings table
---@param known costate.Branch[] not to be traced again
---@return costate.Branch[]
function switch.from(family, at, settings, known)
    local found, probe = {}, { max_steps = 1, step = settings.step }
    local function is_new(direction, besides)
        local start = leave(family, at, direction, probe)
        local p = start and start[#start]
        return p and not (switch.is_known(known, p) or switch.is_known(found, p)
            or (besides and branches.holds(besides, p)))
    end
    local function leg(direction, besides)
        if is_new(direction, besides) then return leave(family, at, direction, settings) end
    end

    for _, direction in ipairs(directions(family, at)) do
        local forward, last = leg(direction)
        if not forward then
            direction = -direction
            forward, last = leg(direction)
        end
        if forward then
            local closed = last == "closed"
            if not closed then table.insert(forward, 1, junction(at, forward[1])) end
            local branch = branches.new(family, forward, { closed and last or "joined", last }, settings)
            local backward, first = leg(-direction, branch)
            if backward then branch = branches.new(family, trace.join(backward, forward), { first, last }, settings) end
            table.insert(found, branch)
        end
    end
    return found
end

return switch
