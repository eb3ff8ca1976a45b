-- What help says about a topic, apart from how it is laid out: on a terminal, or in the reference.
local annotations = require "costate.help.annotations"
local suggest = require "costate.suggest"
local topics = require "costate.help.topics"

---@class costate.HelpSection
---@field title string
---@field items? costate.HelpItem[]
---@field topics? costate.Topic[] listed with a summary each
---@field names? string[] listed bare
---@field borrowed? boolean it repeats part of a type's own page

---@class costate.HelpPage
---@field heading string
---@field description string
---@field sections costate.HelpSection[]
---@field examples string[]
---@field related string[] the types that it mentions

local page = {}

-- Their many methods would bury the page of every function that returns one.
local EVERYDAY_TYPES = { Matrix = true, Random = true }

---The first sentence of a topic's description.
---@param topic costate.Topic
---@return string
function page.summary(topic)
    local description = topic.declared.description
    return description:match("^(.-%.) [%u`]") or description
end

---@param topic costate.Topic
---@return string
local function signature(topic)
    local arguments, results = {}, {}
    for position, param in ipairs(topic.declared.params) do
        arguments[position] = param.optional and "[" .. param.name .. "]" or param.name
    end
    for position, result in ipairs(topic.declared.returns) do results[position] = result.type end
    return ("%s(%s)%s%s"):format(topic.name, table.concat(arguments, ", "), #results > 0 and " → " or "",
        table.concat(results, ", "))
end

---Spells out an alias that is only a few words or numbers to choose from.
---@param name string
---@return string?
local function spelt_out(name)
    local alias = annotations.types[name]
    local plain = alias and alias.definition and #alias.fields == 0 and alias.description == ""
    return plain and alias.definition:find('^[%l%d"|]+$') and alias.definition or nil
end

---@param sections costate.HelpSection[]
---@param section costate.HelpSection
local function add(sections, section)
    if #(section.items or section.topics or section.names) == 0 then return end
    if section.items then
        local items = {}
        for position, item in ipairs(section.items) do
            items[position] = { name = item.name, type = item.type:gsub("%u%w+", spelt_out), text = item.text }
        end
        section.items = items
    end
    table.insert(sections, section)
end

---@param topic costate.Topic
---@return string[]
local function method_names(topic)
    local names = {}
    for position, method in ipairs(topic.members) do names[position] = method.name:match(":(.*)") end
    return names
end

---@param sections costate.HelpSection[]
---@param declared costate.Declaration
local function describe_function(sections, declared)
    local options_argument, options = topics.options(declared)
    local arguments = {}
    for _, param in ipairs(declared.params) do
        if param ~= options_argument or param.text ~= "" or param.type:find("^[^{]*|") then
            table.insert(arguments, param)
        end
    end
    add(sections, { title = "Arguments", items = arguments })
    add(sections, { title = "Options", items = options })
    local first = declared.returns[1]
    if first and (#declared.returns > 1 or first.name ~= "" or first.text ~= "") then
        add(sections, { title = "Returns", items = declared.returns })
    end
    local result = first and topics.by_name[first.type:match("^%u%w*")]
    if result and not EVERYDAY_TYPES[result.name] then
        add(sections, { title = "Fields of " .. result.name, items = annotations.fields(result.name), borrowed = true })
        add(sections, { title = "Methods of " .. result.name, names = method_names(result), borrowed = true })
    end
end

---Those beyond the options of plot.lines.
---@param figure costate.Declaration
---@return costate.HelpItem[]
local function own_plot_options(figure)
    local argument = topics.options(figure)
    local options = argument and annotations.types[argument.type]
    return options and options.parents[1] == "AxesOptions" and options.fields or {}
end

---The types that a reader of a page may want next. Tables of options are on the page already.
---@param declared costate.Declaration
---@return string[]
local function related_types(declared)
    local names = {}
    for _, name in ipairs(topics.mentioned(declared)) do
        if name:find("Options$") and #declared.params > 0 then
            for _, inner in ipairs(related_types(annotations.types[name])) do names[inner] = true end
        elseif name ~= declared.name and not spelt_out(name) then
            names[name] = true
        end
    end
    return suggest.names(names)
end

---@param topic costate.Topic
---@return costate.HelpPage
function page.of(topic)
    local declared, sections, heading = topic.declared, {}, topic.name
    local description = declared.description
    if topic.kind == "function" then
        heading = signature(topic)
        describe_function(sections, declared)
    elseif topic.kind == "module" then
        add(sections, { title = "Functions", topics = topic.members })
        if topic.name == "matrix" then
            add(sections, { title = "Methods of Matrix", names = method_names(topics.by_name.Matrix), borrowed = true })
        end
    elseif declared.definition then
        heading = topic.name .. " = " .. declared.definition
        add(sections, { title = "Choices", items = declared.fields })
    else
        add(sections, { title = "Fields", items = annotations.fields(topic.name) })
        add(sections, { title = "Methods", topics = topic.members })
        if declared.figure then
            local drawing = declared.figure.description
            description = ("%s %s"):format(description, drawing ~= "" and drawing or "`plot(result)` draws it.")
            add(sections, { title = "More options of plot", items = own_plot_options(declared.figure) })
        end
    end
    return {
        heading = heading, description = description, sections = sections, examples = declared.examples,
        related = related_types(declared),
    }
end

---The page that `help()` shows.
---@return costate.HelpPage
function page.overview()
    return {
        heading = "costate " .. require("costate").version,
        description = "Lua 5.4 for studying how regularization shapes linear networks. `help` takes a name, a "
            .. 'function or a result: `help "atlas"`, `help(critical.atlas)`, `help(net)`. In the REPL, `?atlas` '
            .. "does the same.",
        sections = {
            { title = "Modules", topics = topics.modules },
            { title = "Functions", topics = topics.where(function(topic)
                return topic.kind == "function" and not topic.name:find("[.:]")
            end) },
        },
        examples = topics.by_name["critical.solve"].declared.examples,
        related = {},
    }
end

return page
