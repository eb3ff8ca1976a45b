-- How the REPL prints a value: plain tables with their contents, and all within a width.
local color = require "costate.color"
local lexer = require "vm.source.lexer"
local matrix = require "costate.native.matrix"
local text = require "costate.text"

local inspect = {}

local MOST_ITEMS, MOST_FIELDS, MOST_DEPTH, MOST_VALUES, LONGEST_STRING, INDENT = 100, 60, 5, 2000, 200, "  "
local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ["\r"] = "\\r", ['"'] = '\\"', ["\\"] = "\\\\" }

---@param line string
---@return integer
local function width_of(line)
    return text.width((line:gsub("\27%[[%d;]*m", "")))
end

---@param line string
---@param width integer
---@return string
function inspect.shorten(line, width)
    if text.width(line) <= width then return line end
    return line:sub(1, (utf8.len(line) and utf8.offset(line, math.max(width, 1)) or width) - 1) .. "…"
end

---@param value string
---@param width integer
---@return string
local function quote(value, width)
    local pattern = utf8.len(value) and '[%c"\\]' or '[%c"\\\128-\255]'
    local escaped = inspect.shorten(value, LONGEST_STRING)
        :gsub(pattern, function(byte) return ESCAPES[byte] or ("\\%03d"):format(byte:byte()) end)
    return '"' .. inspect.shorten(escaped, math.max(width - 2, 12)) .. '"'
end

---@param value any
---@return boolean
local function is_plain(value)
    local metatable = debug.getmetatable(value)
    return type(value) == "table" and not (metatable and rawget(metatable, "__tostring"))
end

---@param value table
---@return integer length of its list part
---@return any[] keys the others, in order
local function keys_of(value)
    local length, keys = 0, {}
    while rawget(value, length + 1) ~= nil do length = length + 1 end
    for key in next, value do
        if math.type(key) ~= "integer" or key < 1 or key > length then table.insert(keys, key) end
    end
    table.sort(keys, function(a, b)
        if type(a) ~= type(b) then return type(a) < type(b) end
        if type(a) == "number" or type(a) == "string" then return a < b end
        return ("%p"):format(a) < ("%p"):format(b)
    end)
    return length, keys
end

---On one line if that fits. Otherwise a list fills its lines, and a short record has a line for each field.
---@param parts string[]
---@param width integer
---@param used integer columns that stand before it on its first line
---@param fills boolean
---@return string
local function braces(parts, width, used, fills)
    local flat = table.concat(parts, ", ")
    if flat:find("\n") then fills = false elseif used + width_of(flat) + 4 <= width then return "{ " .. flat .. " }" end
    local lines = {}
    for _, part in ipairs(parts) do
        if fills and lines[1] and width_of(lines[#lines]) + width_of(part) + 2 <= width then
            lines[#lines] = ("%s %s,"):format(lines[#lines], part)
        else
            table.insert(lines, INDENT .. part:gsub("\n", "\n" .. INDENT) .. ",")
        end
    end
    return "{\n" .. table.concat(lines, "\n") .. "\n}"
end

---@param value any
---@param width integer
---@param used integer
---@return string
local function leaf(value, width, used)
    if type(value) == "string" then return color.paint("green", quote(value, width - used)) end
    if value ~= value then return color.paint("cyan", "NaN") end
    if type(value) == "function" then return color.paint("dim", "function") end
    if type(value) ~= "table" and type(value) ~= "userdata" then return color.paint("cyan", tostring(value)) end
    -- A small matrix shows in full; of anything else, the heading.
    local whole = tostring(value)
    local is_small = matrix.is(value) and value.rows <= 6 and width_of(whole:match("[^\n]*$")) < width
    if is_small and value.cols == 1 and value.rows > 0 then -- a short column reads better across
        local across = whole:gsub("\n +", ": ", 1):gsub("\n +", ", ")
        if used + width_of(across) <= width then return "<" .. across .. ">" end
    end
    return is_small and whole or inspect.shorten(whole:match("[^\n]*"), width - used)
end

---@param value any
---@param width integer
---@param used integer
---@param walk {open: table<table, boolean>, depth: integer, values: integer}
---@return string
local function nested(value, width, used, walk)
    walk.values = walk.values + 1
    if not is_plain(value) then return leaf(value, width, used) end
    if next(value) == nil then return "{}" end
    if walk.open[value] then return color.paint("dim", "<cycle>") end
    if walk.depth == MOST_DEPTH or walk.values > MOST_VALUES then return "{…}" end
    walk.open[value], walk.depth = true, walk.depth + 1

    local length, keys = keys_of(value)
    local parts, inner, fills = {}, width - #INDENT - 1, #keys == 0 or #keys > MOST_FIELDS // 3
    for _, position in ipairs(text.elide(length, MOST_ITEMS)) do
        fills = fills and not is_plain(rawget(value, position))
        table.insert(parts, position and nested(rawget(value, position), inner, 0, walk)
            or ("… %d more"):format(length - MOST_ITEMS))
    end
    for _, position in ipairs(text.elide(#keys, MOST_FIELDS)) do
        if position then
            local key = keys[position]
            local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$") and not lexer.KEYWORDS[key]
            local label = (is_name and key or "[" .. leaf(key, inner // 2, 0) .. "]") .. " = "
            fills = fills and not is_plain(rawget(value, key))
            table.insert(parts, label .. nested(rawget(value, key), inner, width_of(label), walk))
        else
            table.insert(parts, ("… %d more"):format(#keys - MOST_FIELDS))
        end
    end
    walk.open[value], walk.depth = nil, walk.depth - 1
    return braces(parts, width, used, fills)
end

---Breaks long lines between words.
---@param lines string
---@param width integer
---@return string
function inspect.wrap(lines, width)
    return (lines:gsub("[^\n]+", function(line)
        if width_of(line) <= width then return line end
        local column, indent = 0, line:match("^ ? ?") .. INDENT
        return (line:gsub("( *)([^ ]+)", function(gap, word)
            local breaks = column > 0 and column + #gap + width_of(word) > width
            column = (breaks and #indent or column + #gap) + width_of(word)
            return breaks and "\n" .. indent .. word or nil
        end))
    end))
end

---@param value any
---@param width integer
---@return string
function inspect.text(value, width)
    if type(value) == "string" then return utf8.len(value) and value or quote(value, LONGEST_STRING) end
    if type(value) == "table" and not is_plain(value) or type(value) == "userdata" then
        return inspect.wrap(tostring(value), width)
    end
    return nested(value, width, 0, { open = {}, depth = 0, values = 0 })
end

return inspect
