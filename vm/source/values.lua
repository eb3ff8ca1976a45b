-- What the names in a piece of source stand for. Nothing here runs the user's code or computes a lazy field.
local class = require "costate.class"
local lexer = require "vm.source.lexer"
local matrix = require "costate.native.matrix"

local values = {}

local MOST_ANCESTORS = 20

---Copies the names that the target lacks.
---@param target table
---@param source any
function values.include(target, source)
    for key, item in next, type(source) == "table" and source or {} do
        if type(key) == "string" and target[key] == nil then target[key] = item end
    end
end

---What can follow a value and a dot or colon.
---@param value any
---@return table<string, any> fields its own; `true` stands for one that is not computed yet
---@return table<string, any> methods all that it inherits
function values.members(value)
    local fields, methods = {}, {}
    values.include(fields, value)
    if matrix.is(value) then values.include(fields, { rows = value.rows, cols = value.cols, T = value }) end
    for _ = 1, MOST_ANCESTORS do
        local metatable = debug.getmetatable(value)
        if not metatable then break end
        values.include(methods, rawget(metatable, "methods"))
        for name, compute in next, rawget(metatable, "lazy") or {} do
            if compute ~= class.optional and fields[name] == nil then fields[name] = true end
        end
        value = rawget(metatable, "__index")
        values.include(methods, value)
    end
    return fields, methods
end

---The value of the expression that ends at a token, if it is a path such as `atlas.points[1].C`.
---@param tokens vm.Token[]
---@param position integer
---@param variables table<string, any>
---@return any value
---@return string? path
function values.ending_at(tokens, position, variables)
    local token = tokens[position]
    if not token then return nil end
    if lexer.is_variable(tokens, position) then return variables[token.text], token.text end
    if token.kind == "name" then
        local owner, path = values.ending_at(tokens, position - 2, variables)
        local fields, methods = values.members(owner)
        return fields[token.text] or methods[token.text], path and path .. tokens[position - 1].text .. token.text
    end
    if token.text ~= "]" or lexer.text(tokens, position - 2) ~= "[" then return nil end
    local owner, path = values.ending_at(tokens, position - 3, variables)
    if type(owner) ~= "table" then return nil end
    local index = tokens[position - 1].text
    local key = tonumber(index) or index:match("^['\"](.*).$") or variables[index]
    return rawget(owner, key), ("%s[%s]"):format(path, index)
end

return values
