-- The metamethods that are not hot, and all those of a row A[i], which acts as the matrix or number that it stands for.
local check = require "costate.check"
local errors = require "costate.native.error"
local native = require "costate.native.matrix"
local operators = require "costate.native.operators"
local row = require "costate.native.row"

local value = row.value

---@param x any
---@return string|number
local function as_text(x)
    if type(x) == "string" or type(x) == "number" then return x end
    if not native.is(x) then check.fail("cannot join a matrix and %s with ..", errors.describe(x)) end
    return tostring(x)
end

local function concatenate(a, b)
    a, b = value(a), value(b)
    if native.is(a) and type(b) ~= "string" or native.is(b) and type(a) ~= "string" then
        check.fail(".. joins a matrix to a string only; matrix.hcat and matrix.vcat join matrices")
    end
    return as_text(a) .. as_text(b)
end

local function refuse_order()
    check.fail("<, <=, > and >= cannot compare matrices; A:lt(B), le, gt and ge give masks")
end

local matrix = native.metatable
function matrix.__tostring(A) return require("costate.matrix.format")(A) end
matrix.__concat, matrix.__lt, matrix.__le, matrix.__pairs = concatenate, refuse_order, refuse_order, ipairs

for _, reference in ipairs(row.metatables) do
    function reference.__add(a, b) return value(a) + value(b) end
    function reference.__sub(a, b) return value(a) - value(b) end
    function reference.__mul(a, b) return value(a) * value(b) end
    function reference.__div(a, b) return value(a) / value(b) end
    function reference.__idiv(a, b) return value(a) // value(b) end
    function reference.__mod(a, b) return value(a) % value(b) end
    function reference.__pow(a, b) return value(a) ^ value(b) end
    function reference.__band(a, b) return value(a) & value(b) end
    function reference.__bor(a, b) return value(a) | value(b) end
    function reference.__bxor(a, b) return value(a) ~ value(b) end
    function reference.__lt(a, b) return value(a) < value(b) end
    function reference.__le(a, b) return value(a) <= value(b) end
    function reference.__unm(a) return -value(a) end
    function reference.__bnot(a) return ~value(a) end
    function reference.__tostring(a) return tostring(value(a)) end
    function reference.__call(a, ...) return a[":"](...) end
    reference.__eq, reference.__concat, reference.__pairs = operators.__eq, concatenate, ipairs
end
