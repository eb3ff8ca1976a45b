-- Plain data as strict JSON in which numbers round-trip. dkjson alone would write 14 digits, and null for NaN.
local check = require "costate.check"
local dkjson = require("vm.installed")("dkjson")
local value = require "costate.study.value"

local json = {}

local DEEPEST = 100

---Valid UTF-8: any other byte is spelt as \xNN.
---@param text string
---@return string
function json.unicode(text)
    local parts, from = {}, 1
    while true do
        local _, bad = utf8.len(text, from)
        if not bad then return table.concat(parts) .. text:sub(from) end
        parts[#parts + 1], from = text:sub(from, bad - 1) .. ("\\x%02X"):format(text:byte(bad)), bad + 1
    end
end

local OBJECT = {}

---Marks a table as a JSON object, which matters when it is empty.
---@param data table
---@return table
function json.object(data)
    return setmetatable(data, OBJECT)
end

---@param data any
---@param indent string
---@return string
local function encode(data, indent)
    if type(data) == "string" then return dkjson.quotestring(json.unicode(data)) end
    if type(data) == "boolean" then return tostring(data) end
    if type(data) == "number" then
        if data - data == 0 then return value.exact(data) end
        return data ~= data and '"NaN"' or data > 0 and '"Infinity"' or '"-Infinity"'
    end
    local parts, deeper, nested = {}, indent .. "  ", false
    local is_list = data[1] ~= nil or (next(data) == nil and getmetatable(data) ~= OBJECT)
    for i, key in ipairs(is_list and data or value.sorted_keys(data)) do
        local item = data[is_list and i or key]
        parts[i] = (is_list and "" or encode(key, "") .. ": ") .. encode(item, deeper)
        nested = nested or type(item) == "table" or (not is_list and #indent < 4)
    end
    local inside = nested and ("\n%s%s\n%s"):format(deeper, table.concat(parts, ",\n" .. deeper), indent)
        or table.concat(parts, ", ")
    return is_list and "[" .. inside .. "]" or "{" .. inside .. "}"
end

---@param data any
---@return string
function json.encode(data)
    return encode(data, "") .. "\n"
end

---@param text string
---@return boolean
local function is_too_deep(text)
    local depth = 0
    for bracket in text:gsub("\\.", ""):gsub('"[^"]*"', ""):gmatch("[][{}]") do
        depth = depth + ((bracket == "[" or bracket == "{") and 1 or -1)
        if depth > DEEPEST then return true end
    end
    return false
end

---@param text string
---@return table? data nil unless the text is an object or a list
---@return string? problem
function json.decode(text)
    if is_too_deep(text) then return nil, ("is nested past the limit of %d levels"):format(DEEPEST) end
    local ok, data = check.attempt(dkjson.decode, text, 1, nil, nil)
    if ok and type(data) == "table" then return data end
    return nil, "is damaged"
end

return json
