-- Entry-by-entry methods that take options. stdlib/lua/meta/elementwise.lua documents the others.
local check = require "costate.check"
local native = require "costate.native.elementwise"
local statistics = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = {}

local each = native.methods
check.merge(Matrix, each)

---Each entry held between two bounds, which may be rows or columns.
---```lua
---print(matrix { -2, 0.5, 3 }:clip(0, 1))
---```
---@param low? costate.MatrixLike no bound by default
---@param high? costate.MatrixLike no bound by default
---@return costate.Matrix
function Matrix:clip(low, high)
    low, high = low or -math.huge, high or math.huge
    if statistics.any(each.gt(low, high)) then check.fail("clip: low must not be above high") end
    return each.minimum(each.maximum(self, low), high)
end

---Each entry rounded, with halves away from zero.
---```lua
---print(matrix { 2.5, -1.26 }:round(), matrix { 2.5, -1.26 }:round(1))
---```
---@param decimals? integer places after the point, 0 by default
---@return costate.Matrix
function Matrix:round(decimals)
    if decimals == nil then return each.round(self) end
    if math.abs(check.integer("round", "decimals", decimals)) > 308 then
        check.mismatch("round", "decimals", "from -308 to 308", decimals)
    end
    local scale = 10 ^ math.abs(decimals)
    if decimals < 0 then return each.round(each.divide(self, scale)) * scale end
    local scaled = each.times(self, scale)
    return each.where(scaled:abs():lt(2 ^ 52), each.round(scaled) / scale, self)
end

---@class costate.CloseOptions
---@field rtol? number 1e-9 by default
---@field atol? number 1e-12 times the largest finite magnitude in A and B by default, so that rounding about a zero passes
---@field each? boolean return a mask of the entries that are close (default false)

local CLOSE = { rtol = check.nonnegative, atol = check.nonnegative, each = check.boolean }

---Whether every |a − b| ≤ atol + rtol max(|a|, |b|). The shapes must match, or B be a number. NaN is close to nothing.
---To compare with zero, give `atol`.
---```lua
---local A = matrix { { 1, 2 }, { 3, 4 } }
---print((A * A:inv()):isclose(matrix.eye(2)), A:isclose(2, { atol = 1, each = true }))
---```
---@param B costate.MatrixLike
---@param options? costate.CloseOptions
---@return any # a boolean, or with `each` a mask
function Matrix:isclose(B, options)
    options = check.options("isclose", options, CLOSE)
    local close = native.close(self, B, options.rtol or 1e-9, options.atol)
    return options.each and close or statistics.all(close)
end

return Matrix
