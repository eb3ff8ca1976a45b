-- The public names, each joined to its comment. A function is public if the `costate` table leads to it, and a type
-- if something public mentions it.
local annotations = require "costate.help.annotations"
local costate = require "costate"
local suggest = require "costate.suggest"

---@class costate.Topic
---@field name string such as "critical.atlas", "Problem:with", "Atlas" or "critical"
---@field kind "module"|"function"|"type"
---@field declared costate.Declaration
---@field module string the one that it belongs to
---@field members costate.Topic[] a module's functions, or a type's methods

local MODULES = { "matrix", "random", "flow", "critical", "fit", "plot", "study", "costate" }

local topics = {
    list = {}, ---@type costate.Topic[]
    by_name = {}, ---@type table<string, costate.Topic>
    modules = {}, ---@type costate.Topic[]
}

local by_value, by_place, by_printed_name = {}, {}, {}

---@param file string
---@param line integer
---@return string
local function place(file, line)
    return ("=[costate] %s:%d"):format(file, line)
end

---@param value function
---@return string
local function place_of(value)
    local info = debug.getinfo(value, "S")
    return info.source .. ":" .. info.linedefined
end

---@param name string
---@param kind "module"|"function"|"type"
---@param declared costate.Declaration
---@param module string
---@return costate.Topic
local function add(name, kind, declared, module)
    local topic = { name = name, kind = kind, declared = declared, module = module, members = {} }
    topics.by_name[name] = topic
    table.insert(topics.list, topic)
    return topic
end

---The library's types that a declaration's arguments, results and fields mention.
---@param declared costate.Declaration
---@return string[]
function topics.mentioned(declared)
    local types = { declared.definition or "" }
    for _, items in ipairs { declared.params, declared.returns, annotations.fields(declared.name) } do
        for _, item in ipairs(items) do table.insert(types, item.type) end
    end
    local names = {}
    for name in table.concat(types, " "):gsub('"[^"]*"', ""):gmatch("%f[%w_]%u[%w_]*") do
        names[name] = annotations.types[name]
    end
    return suggest.names(names)
end

---@param name string
---@param module string
local function add_type(name, module)
    if topics.by_name[name] then return end
    local declared = annotations.types[name]
    local topic = add(name, "type", declared, module)
    if declared.printed_as then by_printed_name[declared.printed_as] = topic end
    for _, method in ipairs(declared.methods) do
        by_place[place(method.file, method.line)] = add(method.name, "function", method, module)
        table.insert(topic.members, topics.by_name[method.name])
    end
    table.sort(topic.members, function(a, b) return a.name < b.name end)
end

-- A function's name in its file need not be its public one, so its place finds it too. Those in C have no place.
local declarations = {}
for _, declared in ipairs(annotations.functions) do
    declarations[place(declared.file, declared.line)] = declared
    declarations[declared.name:gsub("^matfun%.", "costate."):gsub("^system%.", "costate.")] = declared
end

---@param module costate.Topic
---@param functions table
local function add_functions(module, functions)
    local globals = module.name == "costate" and costate.import({}) or {}
    for _, key in ipairs(suggest.names(functions)) do
        local value, name = functions[key], module.name .. "." .. key
        local declared = type(value) == "function" and (declarations[place_of(value)] or declarations[name])
        if declared then
            by_value[value] = add(globals[key] and key or name, "function", declared, module.name)
            table.insert(module.members, by_value[value])
        end
    end
end

---@param value any a matrix or a random stream, whose types are made in C
---@param name string
---@param module string
local function add_native_type(value, name, module)
    add_type(name, module)
    local metatable = getmetatable(value)
    by_value[metatable] = topics.by_name[name]
    for key, method in pairs(metatable.methods) do
        by_value[method] = by_value[method] or topics.by_name[name .. ":" .. key]
    end
end

local NATIVE_TYPES = { matrix = { costate.matrix.eye(1), "Matrix" }, random = { costate.random.new(1), "Random" } }

for _, name in ipairs(MODULES) do
    local first = #topics.list + 1
    local functions = name == "costate" and costate or costate[name] --[[@as table]]
    local module = add(name, "module", annotations.module(name), name)
    table.insert(topics.modules, module)
    add_functions(module, functions)
    local native = NATIVE_TYPES[name]
    if native then add_native_type(native[1], native[2], name) end
    while topics.list[first] do
        for _, mentioned in ipairs(topics.mentioned(topics.list[first].declared)) do
            local folder = (annotations.types[mentioned].file or ""):match("^costate/(%w+)/")
            add_type(mentioned, folder and rawget(costate, folder) and folder or topics.list[first].module)
        end
        first = first + 1
    end
end

---The topic of a function, a module or a result.
---@param value any
---@return costate.Topic?
function topics.of_value(value)
    if type(value) == "function" then return by_value[value] or by_place[place_of(value)] end
    local metatable = getmetatable(value)
    local of_type = by_value[metatable] or type(metatable) == "table" and by_printed_name[metatable.__name]
    if of_type or type(value) ~= "table" then return of_type or nil end
    -- A sandboxed study has copies of the modules, so a module is known by its first function.
    for _, module in ipairs(topics.modules) do
        local first = module.members[1]
        if by_value[rawget(value, first.name:match("[%w_]+$"))] == first then return module end
    end
end

---@param accepts fun(topic: costate.Topic): any
---@return costate.Topic[]
function topics.where(accepts)
    local found = {}
    for _, topic in ipairs(topics.list) do
        if accepts(topic) then table.insert(found, topic) end
    end
    return found
end

---The topics that a name may mean: "critical.atlas", "atlas", "Problem:with", "net:with" or "matrix.det".
---@param name string
---@return costate.Topic[]
function topics.named(name)
    local bare = name:gsub("^costate%.", "")
    local exact = topics.by_name[name] or topics.by_name[bare] or topics.by_name[bare:gsub("^matrix%.", "Matrix:")]
        or topics.by_name[bare:gsub("^(%u%w*)%.", "%1:")] or by_printed_name[bare:find("[ -]") and bare]
    if exact then return { exact } end
    local ending = bare:match("^[%w_]*(:[%w_]+)$")
    local variable, method = bare:match("^(%l[%w_]*)%.([%w_]+)$")
    if variable and not topics.by_name[variable] then ending = ":" .. method end
    return topics.where(function(topic)
        if ending then return topic.name:sub(-#ending) == ending end
        return topic.name:match("[.:]([%w_]+)$") == bare
    end)
end

---A function's table of options, if it takes one.
---@param declared costate.Declaration
---@return costate.HelpItem? argument
---@return costate.HelpItem[] options
function topics.options(declared)
    for _, param in ipairs(declared.params) do
        local type_name = param.type:match("%w+Options") or param.type
        local options = annotations.fields(type_name)
        local open_ended = (param.name == "options" or param.name == "...") and options[1] and options[1].optional
        if open_ended or type_name:find("Options$") then return param, options end
    end
    return nil, {}
end

return topics
