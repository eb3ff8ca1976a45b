-- Hints for names that stand for nothing, and for a dot and a colon mixed up.
local costate = require "costate"
local lexer = require "vm.source.lexer"
local suggest = require "costate.suggest"
local values = require "vm.source.values"

local names = {}

local MODULES = { "matrix", "math", "critical", "flow", "fit", "study", "table", "string" }

local NUMPY = "there is nothing to import: see matrix, as in matrix{{1, 2}, {3, 4}} and matrix.eye(3)"
local RANDOM = "random matrices come from a stream, as in random.new(seed):normal(rows, cols)"
local FOREIGN = {
    True = "write true", False = "write false", None = "write nil", NaN = "write 0/0", nan = "write 0/0",
    Inf = "write math.huge", inf = "write math.huge", np = NUMPY, numpy = NUMPY, scipy = NUMPY, array = NUMPY,
    plt = "see plot, as in plot.lines{x = x, y = y}", len = "the length of x is #x", length = "the length of x is #x",
    disp = "write print", fprintf = "write print(string.format(…))", sprintf = "write string.format",
    str = "write tostring", rand = RANDOM, randn = RANDOM, transpose = "the transpose of A is A.T",
    range = "count with for i = 1, n do … end, or see matrix.range", enumerate = "write ipairs",
}

---@param name string
---@param variables table<string, any>
---@return string?
function names.variable(name, variables)
    if FOREIGN[name] then return FOREIGN[name] end
    local homes = {}
    for _, module in ipairs(MODULES) do
        if #name > 1 and rawget(rawget(costate, module) or _G[module], name) then
            table.insert(homes, ("'%s.%s'"):format(module, name))
        end
    end
    if homes[1] then return ("did you mean %s?"):format(table.concat(homes, " or ")) end
    local nearest = suggest.nearest(name, suggest.names(variables))
    return nearest and nearest ~= name and ("did you mean '%s'?"):format(nearest) or nil
end

---@param name string a field or method that is nil
---@param tokens vm.Token[]
---@param variables table<string, any>
---@return string?
function names.member(name, tokens, variables)
    for position, token in ipairs(tokens) do
        if token.text == name and not lexer.is_variable(tokens, position) then
            local owner = values.ending_at(tokens, position - 2, variables)
            if name == "append" and type(owner) == "table" then return "write table.insert(list, item)" end
            local nearest = suggest.nearest(name, suggest.names(values.members(owner)))
            if nearest and nearest ~= name then return ("did you mean '%s'?"):format(nearest) end
        end
    end
end

---For an argument that is missing because its name is misspelt.
---@param tokens vm.Token[]
---@param variables table<string, any>
---@return string?
function names.undefined_argument(tokens, variables)
    for _, token in ipairs(tokens) do
        if token.text == "function" or token.text == "for" then return nil end -- which bring names of their own
    end
    for position, token in ipairs(tokens) do
        if token.inside and lexer.is_variable(tokens, position) and variables[token.text] == nil
            and lexer.text(tokens, position + 1) ~= "=" then
            local hint = names.variable(token.text, variables)
            return ("%s is nil%s"):format(token.text, hint and "; " .. hint or "")
        end
    end
end

---@param member any
---@return boolean
local function is_library_function(member)
    local source = type(member) == "function" and debug.getinfo(member, "S").source
    return source and (source == "=[C]" or source:find("^=%[costate%] ") ~= nil)
end

---@param tokens vm.Token[]
---@param position integer of a name after a dot or colon
---@param variables table<string, any>
---@return string? hint
---@return boolean? certain
local function punctuation_at(tokens, position, variables)
    local owner, path = values.ending_at(tokens, position - 2, variables)
    local name, following = tokens[position].text, lexer.text(tokens, position + 1)
    local fields, methods = values.members(owner)
    local is_called = following:find("^[({'\"]") ~= nil
    local is_result = rawget(debug.getmetatable(owner) or {}, "methods")
    if tokens[position - 1].text == ":" then
        if is_library_function(fields[name]) then
            return ("%s is a function, not a method: write %s.%s with a dot"):format(name, path, name), true
        end
    elseif type(methods[name]) == "function" and fields[name] == nil then
        local first = following == "(" and variables[lexer.text(tokens, position + 2)]
        local could_be_self = first and debug.getmetatable(first) == debug.getmetatable(owner)
        if could_be_self and rawequal(first, owner) then return nil end
        local arguments = is_called and lexer.text(tokens, position + 2) ~= ")" and "…" or ""
        return ("%s is a method: write %s:%s(%s) with a colon"):format(name, path, name, arguments),
            is_called and is_result ~= nil and not could_be_self
    end
    local is_bare_call = following == "(" and lexer.text(tokens, position + 2) == ")"
    if is_result and is_bare_call and fields[name] ~= nil and type(fields[name]) ~= "function" then
        return ("%s is a field, not a method: write %s.%s"):format(name, path, name), true
    end
end

---@param tokens vm.Token[]
---@param variables table<string, any>
---@return string? hint
---@return boolean? certain whether the line cannot work as it stands
function names.punctuation(tokens, variables)
    for position, token in ipairs(tokens) do
        if token.kind == "name" and not lexer.is_variable(tokens, position) then
            local hint, certain = punctuation_at(tokens, position, variables)
            if hint then return hint, certain end
        end
    end
end

return names
