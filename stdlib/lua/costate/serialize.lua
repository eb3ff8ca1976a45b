-- Values to bytes and back, exactly: nil, booleans, numbers, strings, matrices, and tables or results made of them.
local check = require "costate.check"
local class = require "costate.class"
local errors = require "costate.native.error"
local matrix = require "costate.matrix"

local serialize = {}

local pack, unpack = string.pack, string.unpack

local DEEPEST = 10000

---A worker may have made a type of result whose module this process has not loaded yet.
---@param name string
---@return table?
local function metatable_named(name)
    if name == "" or class.registry[name] then return class.registry[name] end
    for module in next, package.preload do
        if module:find("^costate%.") then require(module) end
    end
    return class.registry[name]
end

---@param value any
---@param parts string[]
---@param seen table<table|string, integer> tables already written, and their count under "n"
---@param depth integer
local function write(value, parts, seen, depth)
    local kind = math.type(value) or type(value)
    if kind == "float" then
        parts[#parts + 1] = pack("<c1d", "d", value)
    elseif kind == "integer" then
        parts[#parts + 1] = pack("<c1i8", "i", value)
    elseif kind == "string" then
        parts[#parts + 1] = pack("<c1s8", "s", value)
    elseif kind == "nil" or kind == "boolean" then
        parts[#parts + 1] = value and "t" or value == nil and "n" or "f"
    elseif matrix.is(value) then
        local tag = matrix.is_mask(value) and "k" or "m"
        parts[#parts + 1] = pack("<c1I4I4s8", tag, value.rows, value.cols, value:tobytes())
    elseif kind ~= "table" then
        check.fail("%s cannot be stored or passed between workers", errors.describe(value))
    elseif seen[value] then
        parts[#parts + 1] = pack("<c1i8", "r", seen[value])
    elseif depth > DEEPEST then
        check.fail("a table nested more than %d deep cannot be stored or passed between workers", DEEPEST)
    else
        seen.n = seen.n + 1
        seen[value] = seen.n
        local metatable = debug.getmetatable(value)
        local name = metatable and rawget(metatable, "__name")
        parts[#parts + 1] = pack("<c1s1", "{", name and rawequal(class.registry[name], metatable) and name or "")
        for key, item in next, value do
            write(key, parts, seen, depth + 1)
            write(item, parts, seen, depth + 1)
        end
        parts[#parts + 1] = "n"
    end
end

---@param value any
---@return string
function serialize.encode(value)
    local parts = {}
    write(value, parts, { n = 0 }, 1)
    return table.concat(parts)
end

local SCALAR_FORMATS, CONSTANTS = { d = "<d", i = "<i8", s = "<s8" }, { t = true, f = false }

---@param bytes string
---@param at integer
---@param tables table[]
---@return any value
---@return integer after
local function read(bytes, at, tables)
    local tag = bytes:sub(at, at)
    if SCALAR_FORMATS[tag] then return unpack(SCALAR_FORMATS[tag], bytes, at + 1) end
    if tag == "m" or tag == "k" then
        local rows, cols, data, after = unpack("<I4I4s8", bytes, at + 1)
        local A = matrix.frombytes(data, rows, cols)
        return tag == "k" and A:ne(0) or A, after
    elseif tag == "r" then
        return tables[unpack("<i8", bytes, at + 1)], at + 9
    elseif tag == "{" then
        local name, after = unpack("<s1", bytes, at + 1)
        local value = {}
        tables[#tables + 1] = value
        while true do
            local key
            key, after = read(bytes, after, tables)
            if key == nil then return setmetatable(value, metatable_named(name)), after end
            value[key], after = read(bytes, after, tables)
        end
    end
    if tag ~= "n" and CONSTANTS[tag] == nil then check.fail("stored bytes are damaged at position %d", at) end
    return CONSTANTS[tag], at + 1
end

---@param bytes string
---@return any
function serialize.decode(bytes)
    return (read(bytes, 1, {}))
end

return serialize
