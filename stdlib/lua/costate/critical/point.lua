-- The result type of one critical point.
local check = require "costate.check"
local class = require "costate.class"
local expm = require("costate.native.matfun").expm
local native = require "costate.native.critical"
local text = require "costate.text"

local point = {}

---A critical point: the weights A_t = e^{tK} C e^{−tK}, where K = C − Cᵀ.
---@class costate.Point
---@field C costate.Matrix the weights at t = 0
---@field F costate.Matrix the map that the network computes
---@field net costate.Problem
---@field lambda number|"0+"
---@field cost number
---@field residual number the Frobenius norm of λC − Fᵀ(R − F)Σ, or of F − R when λ is 0 or "0+"
---@field norm number the Frobenius norm of the weights, which is the same at every t
---@field constant boolean whether the weights are the same at every t
---@field infinite_family boolean true at λ = 0, where every path that ends at R is critical and this is one of them
---@field index integer the Morse index: 0 at a minimum
---@field nullity number the number of flat directions: the dimension of its family
---@field parameter? number on a branch, the value of what varies
---@field kind? "fold"|"bifurcation" on a branch, what happens here
---@field multiplicity? integer at a bifurcation, how many eigenvalues cross zero
---@field package _stability? costate.Stability
local Point = {}

local metatable = class.new("critical point", Point, {
    net = function(self) return self._family:problem(self.parameter) end,
    lambda = function(self) return self.net.lambda end,
    norm = function(self) return self.C:norm() end,
    constant = function(self) return native.is_constant(self.C) end,
    infinite_family = function(self) return self.lambda == 0 end,
    index = function(self) return (self._segment or self:stability()).index end,
    nullity = function(self) return (self._segment or self:stability()).nullity end,
    parameter = class.optional,
    kind = class.optional,
    multiplicity = class.optional,
})

point.check = check.instance(metatable, "critical.solve or the like")

---@param fields table from a native solver
---@param net? costate.Problem a point of a branch has `_family` instead
---@return costate.Point
function point.new(fields, net)
    fields.net = net
    return setmetatable(fields, metatable)
end

---@param where string
---@param net costate.Problem
---@param t any
---@return number
function point.check_time(where, net, t)
    check.number(where, "t", t)
    if t < -1e-9 * net.T or t > net.T * (1 + 1e-9) then
        check.mismatch(where, "t", ("from 0 to T = %g"):format(net.T), t)
    end
    return t
end

---The weights A_t.
---```lua
---local p = critical.solve(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 })
---print(p:weights(0), p:weights(1))
---```
---@param t number from 0 to T
---@return costate.Matrix
function Point:weights(t)
    point.check_time("weights", point.check("weights", "self", self).net, t)
    local rotation = expm(t * (self.C - self.C.T))
    return rotation * self.C * rotation.T
end

---The Morse index, the nullity and the lowest eigenpairs of the Hessian of the cost over all paths A_t.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(critical.solve(net, { branch = -1 }):stability())
---```
---@param options? costate.StabilityOptions
---@return costate.Stability
function Point:stability(options)
    local stability = require "costate.critical.stability"
    point.check("stability", "self", self)
    if options ~= nil then return stability.of(self, options) end
    self._stability = self._stability or stability.of(self)
    return self._stability
end

---Whether two points are the same, or belong to one family that a symmetry of R and Σ sweeps out.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
---print(critical.minimum(net):is_same(critical.solve(net, { branch = 0 })))
---```
---@param other costate.Point
---@param tolerance? number of C, relative (default 1e-6)
---@return boolean
function Point:is_same(other, tolerance)
    point.check("is_same", "self", self)
    point.check("is_same", "other", other)
    tolerance = check.positive("is_same", "tolerance", tolerance or 1e-6)
    local near = self.C.rows == other.C.rows
        and math.abs(self.norm - other.norm) <= tolerance * (1 / self.net.T + self.norm)
    return near and native.same(self.net, self.C, other.C, tolerance)
end

---Writes a CSV file of one row: the cost, norm, index, nullity and entries.
---```lua
---critical.minimum(flow.problem { R = 2, lambda = 0.1 }):save("point.csv")
---```
---@param path string
---@return string path
function Point:save(path)
    local d = point.check("save", "self", self).net.d
    -- The index is not worth minutes of work that nobody asked for.
    local indexed = d <= 32 or rawget(self, "_stability") ~= nil
    return require("costate.critical.tables").save(path, d, { { points = { self } } }, { indexed = indexed })
end

---Draws each weight against t.
---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Point:figure(options)
    return require("costate.critical.figures").point(self, options)
end

---@private
---@return string
function Point:describe()
    local lambda = self.lambda == "0+" and "0+" or text.number(self.lambda --[[@as number]], 10)
    local lines = {
        ("%s at lambda = %s: cost %s, norm %s, residual %.1e, weights %s"):format(self.kind or "critical point", lambda,
            text.number(self.cost, 10), text.number(self.norm), self.residual,
            self.constant and "constant in time" or "varying in time"),
        "C: " .. tostring(self.C),
    }
    if self.infinite_family then
        table.insert(lines, 2, "one of an infinite family: at lambda = 0, every path that ends at R is critical")
    end
    return table.concat(lines, "\n")
end

return point
