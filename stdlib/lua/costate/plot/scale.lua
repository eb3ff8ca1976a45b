-- One axis: its range, and its ticks when it is logarithmic.
local check = require "costate.check"

local scale = {}

---@class costate.Scale
---@field log boolean
---@field low number
---@field high number
local Scale = {}
Scale.__index = Scale

local PADDING = 0.04

---@param values costate.Matrix
---@return costate.Matrix mask
function Scale:shown(values)
    return self.log and values:isfinite() & values:gt(0) or values:isfinite()
end

---Where values that are shown lie, from 0 at the low end to 1 at the high end.
---@param values costate.Matrix
---@return costate.Matrix
function Scale:shares(values)
    local low, high = self.low, self.high
    if self.log then values, low, high = values:log(), math.log(low), math.log(high) end
    return (values / 2 - low / 2) / (high / 2 - low / 2)
end

---The least and greatest of the values that a mask picks, and of `low` and `high`.
---@param values costate.Matrix
---@param picked costate.Matrix
---@param low? number
---@param high? number
---@return number
---@return number
function scale.extent(values, picked, low, high)
    low, high = low or math.huge, high or -math.huge
    if not picked:any() then return low, high end
    local kept = picked:all() and values or values[picked]
    return math.min(low, kept:min() --[[@as number]]), math.max(high, kept:max() --[[@as number]])
end

---@param name "x"|"y"
---@param kind? "linear"|"log"
---@param limits? number[]
---@param lists costate.Matrix[] every value on the axis
---@return costate.Scale
function scale.new(name, kind, limits, lists)
    local self = setmetatable({ log = kind == "log" }, Scale)
    local low, high, hidden = math.huge, -math.huge, false
    for _, list in ipairs(lists) do
        low, high = scale.extent(list, self:shown(list), low, high)
        hidden = hidden or self.log and (list:isfinite() & list:le(0)):any() == true
    end
    if hidden and low > high then
        check.fail("plot: the %s axis is logarithmic, but no value on it is positive", name)
    end
    if hidden then check.warn("plot: values that are not positive are left off the logarithmic %s axis", name) end
    if limits then
        if self.log and limits[1] <= 0 then check.fail("plot: %slim must be positive on a logarithmic axis", name) end
        self.low, self.high = limits[1], limits[2]
        return self
    end
    if low > high then low, high = 1, 1 end
    if self.log then low, high = math.log(low), math.log(high) end
    local magnitude = math.max(math.abs(low), math.abs(high))
    local pad = high - low > 1e-9 * magnitude and PADDING * high - PADDING * low
        or (self.log or magnitude == 0) and 1 or magnitude / 10
    self.low, self.high = low - pad, high + pad
    if self.log then self.low, self.high = math.exp(self.low), math.exp(self.high) end
    return self
end

---A list of a few round values within a range.
---@param low number
---@param high number
---@param least_step? number
---@return string
function scale.round_ticks(low, high, least_step)
    local rough = math.max(high / 7 - low / 7, least_step or 0)
    local unit = 10.0 ^ math.floor(math.log(rough, 10))
    local step = unit * (rough <= unit and 1 or rough <= 2 * unit and 2 or rough <= 5 * unit and 5 or 10)
    local ticks = {}
    for multiple = math.ceil(low / step), math.floor(high / step) do
        table.insert(ticks, ('"%s" %.17g'):format(("%.12g"):format(multiple * step):gsub("%-", "−"), multiple * step))
    end
    return "(" .. table.concat(ticks, ", ") .. ")"
end

---gnuplot's own ticks leave a logarithmic axis bare when it spans less than a decade or two.
---@return string
function Scale:log_ticks()
    local first, last = math.floor(math.log(self.low, 10)), math.ceil(math.log(self.high, 10))
    local decades, ticks = math.log(self.high, 10) - math.log(self.low, 10), {}
    if decades < 0.8 then return scale.round_ticks(self.low, self.high) end
    local stride = math.ceil(decades / 8)
    for exponent = first, math.min(last, 308) do
        for digit = 1, stride == 1 and 9 or 1 do
            local value = digit * 10.0 ^ exponent
            local label = decades < 1.8 and (digit == 1 or digit == 2 or digit == 5) and ("%g"):format(value)
                or digit == 1 and exponent % stride == 0 and ("10^{%d}"):format(exponent):gsub("%-", "−")
            if value >= self.low and value <= self.high then
                table.insert(ticks, ('"%s" %.17g %d'):format(label or "", value, label and 0 or 1))
            end
        end
    end
    return "(" .. table.concat(ticks, ", ") .. ")"
end

---@param name "x"|"y"
---@return string
function Scale:commands(name)
    local range = ("set %srange [%.17g:%.17g]"):format(name, self.low, self.high)
    if not self.log then return range end
    return ("%s\nset logscale %s\nset %stics %s"):format(range, name, name, self:log_ticks())
end

return scale
