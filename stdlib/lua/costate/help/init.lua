-- Help on the public names, from their LuaLS comments.
local annotations = require "costate.help.annotations"
local check = require "costate.check"
local class = require "costate.class"
local lay_out = require "costate.help.terminal"
local page = require "costate.help.page"
local suggest = require "costate.suggest"
local system = require "costate.native.system"
local topics = require "costate.help.topics"

local help = {}

local USUAL_WIDTH, NARROWEST, WIDEST = 80, 24, 110
local LONGEST_NAME = 200
local LUA_NAMES = " assert coroutine debug dofile io ipairs math next os package pairs pcall print require select "
    .. "setmetatable string table tonumber tostring utf8 "

---@param heading string
---@param found costate.Topic[]
---@return costate.HelpPage
local function choice(heading, found)
    return {
        heading = heading, description = "", examples = {}, related = {},
        sections = { { title = ('Ask for one, as in help "%s":'):format(found[1].name), topics = found } },
    }
end

---The functions that have an option of this name, and the results that have such a field.
---@param name string
---@return costate.Topic[]
local function owners(name)
    return topics.where(function(topic)
        local is_result = topic.kind == "type" and not topic.name:find("Options$")
        local items = is_result and annotations.fields(topic.name) or select(2, topics.options(topic.declared))
        for _, item in ipairs(items) do
            if item.name == name then return true end
        end
    end)
end

---The topics that have a word in their description, or in that of a field.
---@param word string
---@return costate.Topic[]
local function mentions(word)
    local pattern = "%f[%w]" .. word:lower():gsub("%p", "%%%0") .. "s?%f[%W]"
    return topics.where(function(topic)
        local texts = { topic.declared.description }
        for _, field in ipairs(topic.declared.fields) do table.insert(texts, field.text) end
        return table.concat(texts, " "):lower():find(pattern)
    end)
end

---@param name string
---@return string?
local function nearest_topic(name)
    local names, meanings = {}, {}
    for _, topic in ipairs(topics.list) do
        local spellings = { topic.name:match("[%w_]+$") }
        if name:find("[.:]") then spellings = { topic.name, (topic.name:gsub("^Matrix:", "matrix.")) } end
        for _, spelling in ipairs(spellings) do
            meanings[spelling] = meanings[spelling] and spelling or topic.name
            table.insert(names, spelling)
        end
    end
    return meanings[suggest.nearest(name, names)] or name:find("[.:].") and nearest_topic(name:match("[^.:]*$")) or nil
end

---@param given string
---@return costate.HelpPage
local function page_named(given)
    local name = given:match("^%s*(.-)[%s()]*$")
    if name == "" then return page.overview() end
    local found = topics.named(name)
    if #found == 0 then found = topics.where(function(topic) return topic.name:lower() == name:lower() end) end
    if #found == 1 then return page.of(found[1]) end
    if #found > 1 then return choice(("'%s' has %d meanings."):format(name, #found), found) end
    local owner, field = name:match("^(%u%w*)%.([%w_]+)$")
    for _, topic in ipairs(owners(field or name)) do
        if topic.name == owner then return page.of(topic) end
        if not owner then table.insert(found, topic) end
    end
    if #found > 0 then return choice(("'%s' is an option or a field."):format(name), found) end

    if LUA_NAMES:find(" " .. name:match("^[^.]*") .. " ", 1, true) then
        check.fail("help: '%s' belongs to Lua itself; see https://www.lua.org/manual/5.4/", name)
    end
    found = mentions(name)
    if #found == 0 then
        local nearest = nearest_topic(name)
        check.fail("help: there is no topic '%s'; %s", name,
            nearest and ("did you mean '%s'?"):format(nearest) or "help() lists the modules")
    end
    return choice(("'%s' is no name, but these mention it."):format(name), found)
end

---The text that `help` prints. An unknown topic is an error.
---@param topic? any a name, function, module or result
---@param width? integer by default, the terminal's
---@return string
function help.text(topic, width)
    local shown
    if topic == nil then
        shown = page.overview()
    elseif type(topic) == "string" and #topic <= LONGEST_NAME then
        shown = page_named(topic)
    else
        local found = topics.of_value(topic)
        if not found then
            check.mismatch("help", "the topic", "a name, or one of costate's functions, modules or results", topic)
        end
        shown = page.of(found --[[@as costate.Topic]])
    end
    width = width or math.min(system.terminal_width(1) or USUAL_WIDTH, WIDEST)
    return lay_out(shown, math.max(width, NARROWEST))
end

---A function's option keys, sorted. A bare method name gives those of every method of that name.
---@param name string such as "critical.atlas", "Problem:with" or "with"
---@return string[]? keys nil if it takes no options, or is unknown
function help.option_names(name)
    local found = topics.named(name:find("^[%w_]+$") and not topics.by_name[name] and ":" .. name or name)
    local keys = {}
    for _, topic in ipairs(found) do
        for _, option in ipairs(select(2, topics.options(topic.declared))) do
            if not option.name:find("^%[") then keys[option.name] = true end
        end
    end
    return next(keys) and suggest.names(keys) or nil
end

return class.module("help", help, function(...)
    if select("#", ...) > 0 and ... == nil then
        check.fail('help: the topic is nil; put a name in quotes, as in help "atlas"')
    end
    print(help.text((...)))
end)
