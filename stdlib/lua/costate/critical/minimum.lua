-- The cheapest critical point.
local check = require "costate.check"
local native = require "costate.native.search"
local native_critical = require "costate.native.critical"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local solve = require "costate.critical.solve"

local minimum = {}

-- Up to this width the Hessian costs little more than the search.
local LARGEST_CHECKED, MOST_ESCAPES = 32, 10

---A critical point downhill from a guess. At 0⁺ it goes by way of a λ that is small beside R.
---@param net costate.Problem
---@param guess costate.Matrix
---@return costate.Point?
function minimum.descend(net, guess)
    local found
    if net.lambda == 0 or net.lambda == "0+" then
        local weakest = math.min(net.R:svdvals():min(), 1)
        found = native.descend(net:with { Sigma = 1, lambda = 1e-3 * weakest ^ 2 * net.T }, guess)
        found = found and native_critical.solve(net, found.C, 30)
    else
        found = native.descend(net, guess)
    end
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
        check.fail("%s: no descent converged; try more starts, or trace the minimum from a larger lambda", where)
    end
    return point.new(found, net)
end

---A descent in C alone cannot see that a path has passed a conjugate point. The Hessian can, and shows the way on.
---@param saddle costate.Point
---@return costate.Point?
local function escape(saddle)
    local net, best = saddle.net, saddle
    local merit = net.lambda == "0+" and "norm" or "cost"
    for k = 1, math.min(saddle.index, 3) do
        local direction = saddle:stability().directions[k](0)
        for _, length in ipairs { 0.1, -0.1, 0.5, -0.5, 1, -1, 2, -2, 3, -3, 5, -5 } do
            local found = minimum.descend(net, saddle.C + length / net.T / direction:norm() * direction)
            if found and found[merit] < best[merit] * (1 - 1e-12) then best = found end
        end
    end
    return best ~= saddle and best or nil
end

---@param where string
---@param net costate.Problem
---@param options table
---@return costate.Point
function minimum.checked(where, net, options)
    local best = minimum.search(where, net.lambda == 0 and net:with { lambda = "0+" } or net, options)
    for _ = 1, net.d <= LARGEST_CHECKED and MOST_ESCAPES or 0 do
        local lower = best.index > 0 and escape(best)
        if not lower then break end
        best = lower
    end
    if net.d <= LARGEST_CHECKED and best.index > 0 then
        check.fail("%s: the best point found, at cost %.10g, is a saddle of index %d; try more starts or another seed",
            where, best.cost, best.index)
    end
    return net.lambda == 0 and solve.from(where, net, best.C) or best
end

---@class costate.MinimumOptions
---@field starts? integer descents to run (default: 80 at d = 2, falling to 2 at d = 64 and 1 above 128)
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
