-- Reads the library's LuaLS comments, which scripts/embed.lua gathers into costate.help.comments.

---An argument, option, field or returned value.
---@class costate.HelpItem
---@field name string
---@field type string
---@field text string
---@field optional? boolean

---What one comment, or the several comments of one class, declare.
---@class costate.Declaration
---@field name string as in the source, without "costate."
---@field description string
---@field examples string[]
---@field params costate.HelpItem[]
---@field returns costate.HelpItem[]
---@field fields costate.HelpItem[] of a class, or the choices of an alias
---@field parents string[]
---@field methods costate.Declaration[]
---@field file? string
---@field line? integer
---@field definition? string of an alias
---@field printed_as? string the name given to class.new
---@field figure? costate.Declaration the hook through which `plot` draws a result
---@field is_private? boolean

local annotations = {
    functions = {}, ---@type costate.Declaration[] those that are no methods
    types = {}, ---@type table<string, costate.Declaration>
}

local DEPTH = { ["("] = 1, ["{"] = 1, ["<"] = 1, ["["] = 1, [")"] = -1, ["}"] = -1, [">"] = -1, ["]"] = -1 }

---Splits text into the type that starts it and the rest.
---@param text string
---@return string type
---@return string rest
local function split_type(text)
    local depth, stop = 0, #text + 1
    for position, character in text:gmatch("()(.)") do
        depth = depth + (DEPTH[character] or 0)
        if depth == 0 and character == " " and not text:find("^[:,|]", position - 1) then
            stop = position --[[@as integer]]
            break
        end
    end
    return text:sub(1, stop - 1):gsub("costate%.", ""), text:sub(stop):match("^[%s#]*(.*)")
end

---@param text string such as "seed? integer (default 1)"
---@return costate.HelpItem
local function read_item(text)
    local name, mark, rest = text:match("^([^%s?]+)(%??)%s*(.*)")
    local type_name, description = split_type(rest)
    return { name = name, optional = mark == "?", type = type_name, text = description }
end

---@param name string
---@return costate.Declaration
local function declare(name)
    return {
        name = name, description = "", examples = {}, params = {}, returns = {}, fields = {}, parents = {},
        methods = {},
    }
end

---@param text string such as "costate.Atlas: costate.Parent"
---@return costate.Declaration
---@return string rest
local function type_named(text)
    local name, rest = text:gsub("costate%.", ""):match("^([%w_.]+):?%s*(.*)")
    annotations.types[name] = annotations.types[name] or declare(name)
    return annotations.types[name], rest
end

---Each reads one tag into a declaration. Those that start a type return its declaration.
---@type table<string, fun(into: costate.Declaration, text: string): costate.Declaration?>
local TAGS = {
    param = function(into, text) table.insert(into.params, read_item(text)) end,
    private = function(into) into.is_private = true end,
    ["return"] = function(into, text)
        local type_name, rest = split_type(text)
        local name, description = rest:match("^([%w_]*)%s*(.*)")
        if text:find(" # ") then name, description = "", rest end
        table.insert(into.returns, { name = name, type = type_name, text = description })
    end,
    field = function(into, text)
        if text:find("^_") or text:find("^package ") or text:find("^private ") then return end
        table.insert(into.fields, read_item((text:gsub("costate%.", ""))))
    end,
    class = function(_, text)
        local class, parents = type_named(text)
        for parent in parents:gmatch("[%w_]+") do table.insert(class.parents, parent) end
        return class
    end,
    alias = function(_, text)
        local alias, definition = type_named(text)
        alias.definition = definition
        return alias
    end,
}

---@param alias costate.Declaration
---@param text string such as `"center" # removes the mean`
local function add_choice(alias, text)
    local choice, description = split_type(text)
    alias.definition = alias.definition == "" and choice or alias.definition .. "|" .. choice
    table.insert(alias.fields, { name = choice, type = "", text = description })
end

---@param text string
---@return costate.Declaration
local function read_comment(text)
    local into, prose, examples = declare(""), {}, {}
    text = text:gsub("```lua\n(.-)\n```", function(code)
        table.insert(examples, code)
        return ""
    end)
    for line in text:gmatch("[^\n]+") do
        local tag, rest = line:match("^@(%w+)%s*(.*)")
        if tag then
            into = TAGS[tag] and TAGS[tag](into, rest) or into
        elseif into.definition and line:find("^|") then
            add_choice(into, line:match("^|%s*(.*)"))
        else
            table.insert(prose, line)
        end
    end
    if #prose > 0 then
        into.description = (into.description .. " " .. table.concat(prose, " ")):gsub("^ ", "")
    end
    table.move(examples, 1, #examples, #into.examples + 1, into.examples)
    return into
end

local class_of_variable, descriptions = {}, {}
for _, comment in ipairs(require "costate.help.comments") do
    local declared, code = read_comment(comment.text), comment.code
    local variable, owner, method = code:match("^local (%w+) ="), code:match("^function (%w+):([%w_]+)")
    local class = owner and class_of_variable[comment.file .. owner]
    if declared.name ~= "" then
        if variable then class_of_variable[comment.file .. variable] = declared end
        declared.file = declared.file or comment.file
        declared.printed_as = declared.printed_as or comment.printed_as
    elseif comment.file == "meta/globals.lua" then
        descriptions[code:match("^[%w_]*")] = declared.description
    elseif declared.is_private then
        if class and method == "figure" then class.figure = declared end
    else
        declared.file, declared.line = comment.file, comment.line
        declared.name = class and class.name .. ":" .. method or code:match("^function ([%w_.]+)%(") or ""
        table.insert(class and class.methods or annotations.functions, declared)
    end
end

---A module's description, with how to call it if it can be called.
---@param name string
---@return costate.Declaration
function annotations.module(name)
    local declared = annotations.types[name] or declare(name)
    declared.description = (descriptions[name] .. " " .. declared.description):gsub(" $", "")
    return declared
end

---The fields of a class, with those that it inherits after its own; or those of a type such as `{by?: string}`.
---@param type_name string
---@return costate.HelpItem[]
function annotations.fields(type_name)
    local fields, seen = {}, {}
    for name, field_type in (type_name:match("^{(.*)}$") or ""):gmatch("([%w_]+)%??: ([^,]+)") do
        table.insert(fields, { name = name, type = field_type, text = "", optional = true })
    end
    local function add(class)
        if not class then return end
        for _, field in ipairs(class.fields) do
            if not seen[field.name] then table.insert(fields, field) end
            seen[field.name] = true
        end
        for _, parent in ipairs(class.parents) do add(annotations.types[parent]) end
    end
    add(annotations.types[type_name])
    return fields
end

return annotations
