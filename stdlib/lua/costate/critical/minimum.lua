-- The cheapest critical point.
local check = require "costate.check"
local native = require "costate.native.search"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local solve = require "costate.critical.solve"

local minimum = {}

-- Up to this width the Hessian costs little more than the search.
local LARGEST_ALWAYS_CHECKED, MOST_ESCAPES = 32, 10
-- The saddles that are flat enough to stop a descent lie near a half turn, where the skew part of TC has a 2-norm near π.
local WELL_SHORT_OF_HALF_TURN = 2.5
-- A saddle this flat costs all but the same as the minimum beside it.
local NEARLY_FLAT = 1e-2

---A critical point downhill from a guess.
---@param net costate.Problem
---@param guess costate.Matrix
---@param settle? boolean whether to go on where it is nearly flat
---@return costate.Point?
function minimum.descend(net, guess, settle)
    local found = native.descend(net, guess, settle)
    return found and point.new(found, net)
end

---The best that the descents reach, which may be a saddle.
---@param where string
---@param net costate.Problem
---@param options table
---@return costate.Point
function minimum.search(where, net, options)
    local bar <close> = progress.new("minimum: descents")
    local found = native.minimum(net, options, bar.update)
    if not found then
        check.fail("%s: the best descent did not converge; try more starts, or trace the minimum from a larger "
            .. 'lambda. flow.train with batch = "full" gives layers that come close to it', where)
    end
    return point.new(found, net)
end

---A descent can stop at a saddle whose way down is nearly flat. The Hessian shows that way.
---@param saddle costate.Point
---@return costate.Point?
local function escape(saddle)
    local net, direction = saddle.net, saddle:stability().directions[1](0)
    local merit = net.lambda == "0+" and "norm" or "cost"
    for _, length in ipairs { 0.3, -0.3, 1, -1, 3, -3 } do
        local found = minimum.descend(net, saddle.C + length / net.T / direction:norm() * direction, true)
        if found and found[merit] < saddle[merit] * (1 - 1e-12) then return found end
    end
    return nil
end

---@param where string
---@param net costate.Problem
---@param options table
---@return costate.Point
function minimum.checked(where, net, options)
    local best = minimum.search(where, net.lambda == 0 and net:with { lambda = "0+" } or net, options)
    local checks = net.d <= LARGEST_ALWAYS_CHECKED or net.T / 2 * (best.C - best.C.T):norm(2) > WELL_SHORT_OF_HALF_TURN
    for _ = 1, checks and MOST_ESCAPES or 0 do
        local lower = best.index > 0 and escape(best)
        if not lower then break end
        best = lower
    end
    if checks and best.index > 0 then
        local curvature = best:stability().eigenvalues(1) / (best.lambda == "0+" and 1 or best.lambda)
        local report = curvature > -NEARLY_FLAT and check.warn or check.fail
        report("%s: the best point found, at cost %.10g, still has a direction of curvature %.1e lambda; "
            .. "try more starts or another seed", where, best.cost, curvature)
    end
    return net.lambda == 0 and solve.from(where, net, best.C) or best
end

---@class costate.MinimumOptions
---@field starts? integer descents to run (default: 8 d up to d = 7, falling to 2 from d = 32 and 1 above 128)
---@field seed? integer (default 1)

local OPTIONS = { starts = check.count, seed = check.integer }

---The cheapest critical point; at λ = "0+" and 0, the one of least norm. It is the best of many descents, not a proof.
---```lua
---print(critical.minimum(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }))
---```
---@param net costate.Problem
---@param options? costate.MinimumOptions
---@return costate.Point
function minimum.minimum(net, options)
    local where = "critical.minimum"
    return minimum.checked(where, solve.check_problem(where, net), check.options(where, options, OPTIONS))
end

return minimum
