-- The stability of a critical point.
local check = require "costate.check"
local class = require "costate.class"
local matrix = require "costate.matrix"
local native = require "costate.native.critical"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local text = require "costate.text"

local stability = {}

local USUAL_COUNT, MOST_EIGENVALUES = 3, 1000

---The low end of the Hessian's spectrum, in the L² norm on [0, T]. At λ = "0+" the Hessian is divided by λ first.
---@class costate.Stability
---@field index integer how many eigenvalues are negative: 0 at a minimum
---@field nullity number how many are zero; infinite at λ = 0
---@field eigenvalues costate.Matrix a column, lowest first: all that are not positive, one more, and at least `count`
---@field directions (fun(t: number): costate.Matrix)[] for each eigenvalue, a change of the weights with ∫|δA_t|² dt = 1
local Stability = {}

---@param net costate.Problem
---@param C costate.Matrix
---@param request table
---@return table
local function compute(net, C, request)
    local bar <close> = progress.new("stability: iteration")
    return native.stability(net, C, request, bar.update)
end

local metatable = class.new("stability", Stability, {
    directions = function(self)
        local net, C, directions = self._net, self._C, {}
        local vectors = compute(net, C, { count = self._count, directions = true })
        for k = 1, self.eigenvalues.rows do
            directions[k] = function(t)
                return native.direction(net, C, vectors[k], point.check_time("direction", net, t))
            end
        end
        return directions
    end,
})

---@class costate.StabilityOptions
---@field count? integer the least number of eigenvalues, up to 1000 (default 3)

---@param options? costate.StabilityOptions
---@return integer
function stability.count(options)
    local count = check.options("stability", options, { count = check.count }).count or USUAL_COUNT
    if count > MOST_EIGENVALUES then check.mismatch("stability", "count", "at most " .. MOST_EIGENVALUES, count) end
    return count
end

---@param p costate.Point
---@param fields table index, nullity and eigenvalues
---@param count? integer
---@return costate.Stability
function stability.new(p, fields, count)
    fields._net, fields._C, fields._count = p.net, p.C, count or USUAL_COUNT
    return setmetatable(fields, metatable)
end

---@param p costate.Point
---@param options? costate.StabilityOptions
---@return costate.Stability
function stability.of(p, options)
    local count = stability.count(options)
    if p.infinite_family then
        -- The cost is at its floor, and every change that keeps the end point is flat: those of 0⁺ are among them.
        return stability.new(p, { index = 0, nullity = math.huge, eigenvalues = matrix.zeros(count, 1) }, count)
    end
    return stability.new(p, compute(p.net, p.C, { count = count }), count)
end

---"minimum" or "saddle", with its family if it has one.
---@param of {index: integer, nullity: number}
---@return string
function stability.verdict(of)
    local kind = of.index == 0 and "minimum" or "saddle"
    return of.nullity > 0 and kind .. ", not isolated" or kind
end

---@private
---@return string
function Stability:describe()
    return ("%s: index %d, nullity %s\nlowest eigenvalues: %s"):format(
        stability.verdict(self), self.index, text.number(self.nullity), self.eigenvalues.T)
end

return stability
