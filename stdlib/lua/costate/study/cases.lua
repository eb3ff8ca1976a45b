-- The cases of a sweep, from a grid or a list.
local check = require "costate.check"
local errors = require "costate.native.error"
local matrix = require "costate.matrix"
local native = require "costate.native.study"
local value = require "costate.study.value"

local cases = {}

local WHERE, MOST_CASES = "study.sweep", 10000000

---@param count number
local function check_count(count)
    if count > MOST_CASES then check.fail("%s: %.0f cases are past the limit of %d", WHERE, count, MOST_CASES) end
end

---@param name string
---@param axis any a list, a vector, or one value for every case
---@return any[]
local function values_of(name, axis)
    if matrix.is(axis) and (axis.rows == 1 or axis.cols == 1) then
        check_count(axis.rows * axis.cols)
        axis = axis:tolist()
    end
    if type(axis) ~= "table" or not value.is_list(axis) then return { axis } end
    if #axis == 0 then check.fail("%s: %s has no values", WHERE, name) end
    return axis
end

---@param what string
---@param named table
local function check_names(what, named)
    for name in next, named do
        if type(name) ~= "string" then
            check.fail("%s: %s must have only named values, such as {lambda = 0.1}, but has the key %s",
                WHERE, what, errors.describe(name))
        end
    end
end

---@param grid table
---@return table[]
local function expand(grid)
    check_names("a grid", grid)
    local names, axes, count = value.sorted_keys(grid), {}, 1.0
    for k, name in ipairs(names) do
        axes[k] = values_of(name, grid[name])
        count = count * #axes[k]
    end
    check_count(count)
    local list = {}
    for i = 1, math.tointeger(count) do
        local case, rest = {}, i - 1
        for k = #names, 1, -1 do
            local size = #axes[k]
            case[names[k]], rest = axes[k][rest % size + 1], rest // size
        end
        list[i] = case
    end
    return list
end

---The cases in order. In a grid, the name that comes last in the alphabet varies fastest.
---@param given any
---@return table[]
function cases.list(given)
    if not value.is_list(check.table(WHERE, "the cases", given)) then return expand(given) end
    local list = {}
    for i, case in ipairs(given) do
        if type(case) ~= "table" or value.result_type(case) then
            check.mismatch(WHERE, "case " .. i, "a table of named values, such as {lambda = 0.1}", case)
        end
        check_names("case " .. i, case)
        list[i] = cases.copy(case)
    end
    return list
end

---@param case table
---@return table
function cases.copy(case)
    local copy = {}
    for name, item in next, case do copy[name] = item end
    return copy
end

---Such as `lambda = 0.1, seed = 3`. Nine digits leave out those that differ between CPUs.
---@param case table
---@return string
function cases.describe(case)
    local parts = value.sorted_keys(case)
    for k, name in ipairs(parts) do
        local item = case[name]
        local whole = math.type(item) and math.tointeger(item)
        parts[k] = name .. " = " .. (whole or math.type(item) and item == item and ("%.9g"):format(item)
            or type(item) == "string" and ("%q"):format(item) or errors.describe(item))
    end
    return table.concat(parts, ", ")
end

---A number for each case's stream. It follows from the case's values, so a larger grid keeps the old draws.
---@param list table[]
---@return integer[]
function cases.stream_numbers(list)
    local numbers, repeats = {}, {}
    for i, case in ipairs(list) do
        local number = native.checksum { cases.describe(case) }
        repeats[number] = (repeats[number] or -1) + 1
        numbers[i] = number + repeats[number]
    end
    return numbers
end

return cases
