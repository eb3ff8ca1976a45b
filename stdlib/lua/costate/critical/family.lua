-- A range of problems to continue along: in lambda, in T, or along the user's function. The solver moves in a
-- coordinate of its own: the logarithm of lambda or T, or the user's parameter stretched over CUSTOM_LENGTH.
local check = require "costate.check"
local class = require "costate.class"
local solve = require "costate.critical.solve"

local family = {}

local WHERE, CUSTOM_LENGTH = "critical.trace", 4

---@class costate.Family
---@field net costate.Problem
---@field kind "lambda"|"T"|"custom"
---@field name string what varies, for messages and axes
---@field range number[] in the user's terms
---@field low number the same, as coordinates
---@field high number
---@field problem_at? fun(coordinate: number): costate.Problem
---@field package custom? fun(parameter: number): costate.Problem
local Family = {}
local metatable = class.new("family of problems", Family, { problem_at = class.optional })

---@param parameter number
---@return number
function Family:coordinate(parameter)
    if self.kind ~= "custom" then return math.log(parameter) end
    return (parameter - self.range[1]) / (self.range[2] - self.range[1]) * CUSTOM_LENGTH
end

---The inverse of `coordinate`, exact at the ends.
---@param coordinate number
---@return number
function Family:parameter(coordinate)
    if coordinate <= self.low then return self.range[1] end
    if coordinate >= self.high then return self.range[2] end
    if self.kind ~= "custom" then return math.exp(coordinate) end
    return self.range[1] + coordinate / CUSTOM_LENGTH * (self.range[2] - self.range[1])
end

---@param parameter number
---@return costate.Problem
function Family:problem(parameter)
    if self.kind ~= "custom" then return self.net:with { [self.kind] = parameter } end
    local net = solve.check_problem(("%s: along(%g)"):format(WHERE, parameter), self.custom(parameter))
    if (net.lambda == 0 or net.lambda == "0+") ~= (self.net.lambda == 0 or self.net.lambda == "0+") then
        check.fail("%s: lambda must be positive along the whole family or nowhere, but along(%g) has lambda = %s",
            WHERE, parameter, net.lambda)
    end
    return net
end

---@param net costate.Problem
---@param kind "lambda"|"T"|"custom"
---@param range number[]
---@param custom? fun(parameter: number): costate.Problem
---@return costate.Family
function family.new(net, kind, range, custom)
    local self = setmetatable({ net = net, kind = kind, range = range, custom = custom }, metatable)
    self.name = custom and "parameter" or kind
    self.low, self.high = self:coordinate(range[1]), self:coordinate(range[2])
    self.problem_at = custom and function(coordinate) return self:problem(self:parameter(coordinate)) end
    return self
end

---A range of lambda or T.
---@type costate.Check
function family.check_positive_range(where, name, value)
    local range = check.range(where, name, value)
    if range[1] <= 0 then
        check.fail("%s: the range of %s must be positive, but starts at %g; a branch may run off to infinity at 0, "
            .. "so start at a small value such as 1e-6", where, name, range[1])
    end
    return range
end

return family
