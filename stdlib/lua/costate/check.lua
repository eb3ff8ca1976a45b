-- Argument checks. Each takes the public function's name, the argument's name and the value, and returns the
-- value in its normal form or raises an error at the user's line.
local errors = require "costate.native.error"
local native_matrix = require "costate.native.matrix"

local check = {}

---@alias costate.Check fun(where: string, name: string, value: any): any

---Raises a formatted message at the user's line, however deep inside costate the fault was found.
---@param format string
---@param ... any
function check.fail(format, ...)
    error(errors.position() .. format:format(...), 0)
end

---@param ok boolean
---@param ... any
---@return boolean
---@return any ...
local function passed_on(ok, ...)
    local message = ...
    if ok or type(message) ~= "string" then return ok, ... end
    if message:find("interrupted$") or message:find("not enough memory$") then error(message, 0) end
    return ok, ...
end

---Like pcall, for code that carries on after a failure. Ctrl-C and a lack of memory say nothing about the call, so
---they pass through.
---@param call function
---@param ... any
---@return boolean ok
---@return any ... the results, or the error
function check.attempt(call, ...)
    return passed_on(pcall(call, ...))
end

---Prints a formatted warning with the user's line.
---@param format string
---@param ... any
function check.warn(format, ...)
    io.stderr:write("costate: warning: ", errors.position(), format:format(...), "\n")
end

---@param where string
---@param name string
---@param expected string
---@param value any
function check.mismatch(where, name, expected, value)
    check.fail("%s: %s must be %s, but is %s", where, name, expected, errors.describe(value))
end

---A check from a test and the phrase that describes it.
---@param expected string
---@param accepts fun(value: any): any
---@return costate.Check
function check.that(expected, accepts)
    return function(where, name, value)
        if not accepts(value) then check.mismatch(where, name, expected, value) end
        return value
    end
end

---@param value any
---@return boolean
local function is_finite(value)
    return type(value) == "number" and value - value == 0
end

---@param least integer
---@param expected string
---@return costate.Check
local function whole_from(least, expected)
    return function(where, name, value)
        local whole = type(value) == "number" and math.tointeger(value)
        if not whole or whole < least then check.mismatch(where, name, expected, value) end
        return whole
    end
end

check.any = function(_, _, value) return value end ---@type costate.Check
check.number = check.that("a finite number", is_finite)
check.positive = check.that("a positive number", function(x) return is_finite(x) and x > 0 end)
check.nonnegative = check.that("zero or a positive number", function(x) return is_finite(x) and x >= 0 end)
check.integer = whole_from(math.mininteger, "a whole number")
check.boolean = check.that("true or false", function(x) return type(x) == "boolean" end)
check.string = check.that("a string", function(x) return type(x) == "string" end)
check.table = check.that("a table", function(x) return type(x) == "table" end)
check.callable = check.that("a function", function(x) return type(x) == "function" end)
check.path = check.that("a file name", function(x) return type(x) == "string" and x ~= "" and not x:find("\0") end)

local positive_whole = whole_from(1, "a positive whole number")

---A positive whole number that fits a C int.
---@type costate.Check
function check.count(where, name, value)
    local count = positive_whole(where, name, value)
    if count > 0x7fffffff then check.mismatch(where, name, "at most 2147483647", value) end
    return count
end

---A finite matrix, of the given size if there is one. Also returns its rows and columns.
check.matrix = native_matrix.check

---A finite square matrix with at least one entry. Also returns its size.
---@param where string
---@param name string
---@param value any
---@return costate.Matrix
---@return integer
function check.square(where, name, value)
    local matrix, rows, cols = check.matrix(where, name, value)
    if rows ~= cols or rows == 0 then check.mismatch(where, name, "square and not empty", matrix) end
    return matrix, rows
end

---A pair {low, high} of finite numbers with low < high.
---@type costate.Check
function check.range(where, name, value)
    if type(value) ~= "table" or #value ~= 2 then check.mismatch(where, name, "a pair {low, high}", value) end
    local low, high = check.number(where, name .. "[1]", value[1]), check.number(where, name .. "[2]", value[2])
    if low >= high then
        check.fail("%s: %s must be {low, high} with low < high, but is {%g, %g}", where, name, low, high)
    end
    return { low, high }
end

---@param ... string the allowed words
---@return costate.Check
function check.one_of(...)
    local words = { ... }
    return function(where, name, value)
        for _, word in ipairs(words) do
            if value == word then return value end
        end
        local hint = require("costate.suggest").hint(value, words)
        check.fail("%s: %s cannot be %s; %s", where, name, errors.describe(value), hint)
    end
end

---@param metatable table made by class.new
---@param source string the function that makes such values
---@return costate.Check
function check.instance(metatable, source)
    local expected = ("a %s from %s"):format(metatable.__name, source)
    return function(where, name, value)
        if getmetatable(value) ~= metatable then check.mismatch(where, name, expected, value) end
        return value
    end
end

---A checked copy of a table of options, which may be nil. An unknown key is an error.
---@param where string
---@param given any
---@param checks table<string, costate.Check>
---@param check_item? costate.Check allows a list part
---@return table
function check.options(where, given, checks, check_item)
    local options = {}
    if given == nil then return options end
    if type(given) ~= "table" then check.mismatch(where, "the options", "a table", given) end
    for key, value in next, given do
        local check_value = checks[key]
        if check_value then
            options[key] = check_value(where, key, value)
        elseif check_item and math.type(key) == "integer" and key >= 1 and key <= #given then
            options[key] = check_item(where, "item " .. key, value)
        elseif type(key) == "string" then
            local suggest = require "costate.suggest"
            check.fail("%s: unknown option '%s'; %s", where, key, suggest.hint(key, suggest.names(checks)))
        else
            check.fail("%s: options need names, but %s has none", where, errors.describe(value))
        end
    end
    return options
end

---Copies the fields of each source into the target, in turn.
---@generic T: table
---@param target T
---@param ... table
---@return T target
function check.merge(target, ...)
    for _, source in ipairs { ... } do
        for name, value in pairs(source) do target[name] = value end
    end
    return target
end

return check
