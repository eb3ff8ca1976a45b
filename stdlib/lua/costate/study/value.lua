-- Any value that a study keeps, as plain data: numbers, strings, booleans, lists, and tables with string keys.
local check = require "costate.check"
local class = require "costate.class"
local errors = require "costate.native.error"
local matrix = require "costate.matrix"

local value = {}

local DEEPEST = 50

-- A result is kept by its public fields, without those that tell of the solver's path rather than its answer: they
-- differ between CPUs. The number 1 stands for a result's list part.
local LEFT_OUT = {
    any = { "iterations", "evaluations", "seconds", "history", "gradient_norm" },
    ["critical point"] = { "net", "infinite_family" },
    branch = { "points", "segments", "stopped" },
    stability = { "directions" },
    fit = { "gap", "residual", "starts" },
    network = { "step" },
    ["path of fits"] = { 1 },
}

---The shortest text that reads back as the same number, and as the same type.
---@param number number finite
---@return string
function value.exact(number)
    if math.type(number) == "integer" then return tostring(number) end
    local text
    for digits = 15, 17 do
        text = ("%." .. digits .. "g"):format(number)
        if tonumber(text) == number then break end
    end
    return text:find("[.e]") and text or text .. ".0"
end

---@param data table
---@return boolean
function value.is_list(data)
    local count = 0
    for _ in next, data do count = count + 1 end
    for i = 1, count do
        if rawget(data, i) == nil then return false end
    end
    return true
end

---@param data table with strings or numbers as keys
---@return any[]
function value.sorted_keys(data)
    local keys = {}
    for key in next, data do keys[#keys + 1] = key end
    table.sort(keys)
    return keys
end

---The metatable of a result from the library, or nil for any other value.
---@param item any
---@return table?
function value.result_type(item)
    local metatable = type(item) == "table" and debug.getmetatable(item)
    return metatable and rawequal(class.registry[rawget(metatable, "__name")], metatable) and metatable or nil
end

---With those that are computed when read, if this result has them.
---@param result table
---@param metatable table
---@return table
local function public_fields(result, metatable)
    local fields, left_out = {}, {}
    for _, names in ipairs { LEFT_OUT.any, LEFT_OUT[metatable.__name] } do
        for _, name in ipairs(names) do left_out[name] = true end
    end
    local function is_public(key)
        return not left_out[math.type(key) and 1 or key] and not (type(key) == "string" and key:find("^_"))
    end
    for key in next, metatable.lazy do
        check.attempt(function() return is_public(key) and result[key] end)
    end
    for key, item in next, result do
        if is_public(key) and type(item) ~= "function" then fields[key] = item end
    end
    return fields
end

---@param item any
---@param depth integer
---@return any plain nil if it cannot be kept
---@return string? path to the part that cannot
---@return string? problem
local function convert(item, depth)
    local kind = type(item)
    if kind == "number" or kind == "string" or kind == "boolean" then return item end
    if matrix.is(item) then return item:totable() end
    if kind ~= "table" or errors.describe(item) == "a figure" then return nil, "", "is " .. errors.describe(item) end
    if depth > DEEPEST then return nil, "", ("holds itself, or is nested more than %d deep"):format(DEEPEST) end
    local metatable = value.result_type(item)
    if metatable then item = public_fields(item, metatable) end
    local plain, is_list = {}, value.is_list(item)
    for key, part in next, item do
        local name = key
        if not is_list and type(key) ~= "string" then
            if type(key) ~= "number" and type(key) ~= "boolean" then
                return nil, "", ("has %s as a key"):format(errors.describe(key))
            end
            name = math.type(key) and key - key == 0 and value.exact(key) or tostring(key)
            if rawget(item, name) ~= nil then return nil, "", ("has the key %s twice"):format(name) end
        end
        local converted, path, problem = convert(part, depth + 1)
        if problem then
            return nil, problem:find("^holds") and "" or (is_list and "[%d]%s" or ".%s%s"):format(name, path), problem
        end
        plain[name] = converted
    end
    return plain
end

---A deep copy as plain data. A matrix becomes a list of rows.
---@param where string
---@param name string
---@param item any
---@return any
function value.plain(where, name, item)
    local plain, path, problem = convert(item, 1)
    if problem then
        check.fail("%s: %s%s %s; only numbers, strings, booleans, matrices, results and tables of them can be kept",
            where, name, path, problem)
    end
    return plain
end

---Calls `visit` for each number, string or boolean in plain data, with a name such as "point.C[1][2]".
---@param name string
---@param plain any
---@param visit fun(name: string, leaf: any)
function value.each_leaf(name, plain, visit)
    if type(plain) ~= "table" then return visit(name, plain) end
    for i, part in ipairs(plain) do value.each_leaf(("%s[%d]"):format(name, i), part, visit) end
    for _, key in ipairs(plain[1] == nil and value.sorted_keys(plain) or {}) do
        value.each_leaf(name .. "." .. key, plain[key], visit)
    end
end

---Plain rows as a table of cells, with a column for each leaf. A missing cell is "".
---@param rows table<string, any>[]
---@param first? string[] the fields that lead; the others follow by name
---@return string[] header
---@return any[][] cells
function value.tabulate(rows, first)
    local header, position, cells = {}, {}, {}
    for _, field in ipairs(value.field_names(rows, first)) do
        local current
        local function place(name, leaf)
            if not position[name] then header[#header + 1], position[name] = name, #header + 1 end
            current[position[name]] = leaf
        end
        for i, row in ipairs(rows) do
            current = cells[i] or {}
            cells[i] = current
            if row[field] ~= nil then value.each_leaf(field, row[field], place) end
        end
    end
    for _, line in ipairs(cells) do
        for j = 1, #header do
            if line[j] == nil then line[j] = "" elseif type(line[j]) == "boolean" then line[j] = tostring(line[j]) end
        end
    end
    return header, cells
end

---The names that occur in any row.
---@param rows table<string, any>[]
---@param first? string[] those that lead; the others follow in order
---@return string[]
function value.field_names(rows, first)
    local present, names = {}, {}
    for _, row in ipairs(rows) do
        for name in next, row do present[name] = type(name) == "string" or nil end
    end
    for _, name in ipairs(first or {}) do
        names[#names + 1], present[name] = present[name] and name, nil
    end
    local others = value.sorted_keys(present)
    return table.move(others, 1, #others, #names + 1, names)
end

return value
