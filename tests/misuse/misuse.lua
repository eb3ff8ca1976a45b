-- Takes the call that a function's example makes, and spoils one argument or option at a time.
--   costate-faults misuse.lua TOPIC
local errors = require "costate.native.error"
local help = require "costate.help"
local inject = require "inject"
local judge = require "tests.misuse.judge"
local spoilers = require "tests.misuse.spoilers"
local suggest = require "costate.suggest"
local topics = require "costate.help.topics"
local trial = require "tests.faults.trial"

local topic = topics.by_name[...]
local target, arguments = require "tests.support.example_call"(topic)

-- Outside the solvers, NaN is a missing value that passes through.
local passes_nan = (topic.module == "matrix" and not topic.declared.file:find("linalg"))
    or topic.module == "plot" or topic.module == "study" or topic.name == "Random:shuffle" or topic.name == "Matrix:dot"
local started_with_nan = judge.has_nan(arguments)

-- A tiny rate, or a range of λ over 300 decades, is as honest a request for a long run as a huge count is.
local slow_place = ({ ["flow.ensemble"] = "option rate", ["critical.diagram"] = "option lambda" })[topic.name]

-- Most examples are 2x2, which is then the shape for what they leave out.
local SQUARE = matrix { { 2, 1 }, { 1, 3 } }

local function copy(source)
    if type(source) ~= "table" or getmetatable(source) then return source end
    local result = {}
    for key, value in pairs(source) do result[key] = value end
    return result
end

local options_at
for position, parameter in ipairs(topic.declared.params) do
    if parameter == topics.options(topic.declared) or parameter.name == "options" then
        options_at = position + (topic.name:find(":") and 1 or 0)
    end
end

-- Each argument and option: its name, its value in the example, and how to put another in a list of arguments.
local places = {}
for position = 1, math.max(arguments.n, #topic.declared.params + (topic.name:find(":") and 1 or 0)) do
    table.insert(places, { name = "argument " .. position, good = arguments[position], set = function(list, value)
        list[position], list.n = value, math.max(list.n, position)
    end })
end
for _, name in ipairs(options_at and help.option_names(topic.name) or {}) do
    local good = (arguments[options_at] or {})[name]
    table.insert(places, { name = "option " .. name, good = good, set = function(list, value)
        list[options_at], list.n = copy(list[options_at] or {}), math.max(list.n, options_at)
        list[options_at][name] = value
    end })
end

local function try(place, spoiler)
    local list = copy(arguments)
    place.set(list, copy(spoiler[2]))
    trial.start("%s as %s", spoiler[1], place.name)
    judge.call(target, list, {
        nan = started_with_nan or passes_nan and spoiler.missing, long = spoiler.long or place.name == slow_place,
    })
end

local function printed_outcome(place, value, other, other_value)
    local list = copy(arguments)
    place.set(list, value)
    other.set(list, other_value)
    local outcome = table.pack(pcall(target, table.unpack(list, 1, list.n)))
    for position = 1, outcome.n do outcome[position] = tostring(outcome[position]):gsub("0x%x+", "") end
    return outcome
end

-- One matrix in two places gives what two equal ones give.
local function try_aliased(place, other)
    try(place, { other.name, other.good })
    if not matrix.is(other.good) or other == places[options_at] or topic.module == "random" then return end
    local shared = other.good:copy()
    trial.check_answer(printed_outcome(place, shared:copy(), other, shared:copy()),
        printed_outcome(place, shared, other, shared))
end

-- With records, it would be the example's own math.sin that fails.
for index, place in ipairs(places) do
    if topic.name == "plot.lines" and place.name == "option data" then table.remove(places, index) end
end

for _, place in ipairs(places) do
    for _, spoiler in ipairs(spoilers.general) do try(place, spoiler) end
    for _, spoiler in ipairs(spoilers.shaped_like(place.good or SQUARE)) do try(place, spoiler) end
    for _, other in ipairs(places) do
        local is_shared = type(other.good) == "table" or type(other.good) == "userdata"
        if other ~= place and is_shared and place ~= places[options_at] then try_aliased(place, other) end
    end
end

-- A result is a plain table, whose fields a user can overwrite. Any error will then do, but no crash.
local FIELD_SPOILERS = { 0, -1, 3, 0 / 0, matrix.ones(1, 1), matrix.ones(9, 9), matrix.zeros(0, 0), {} }
for position = 1, arguments.n do
    local result = arguments[position]
    for _, field in ipairs(type(result) == "table" and getmetatable(result) and suggest.names(result) or {}) do
        local good = result[field]
        for _, value in ipairs(FIELD_SPOILERS) do
            trial.start("%s as the field %s of argument %d", errors.describe(value), field, position)
            result[field] = value
            trial.shielded(inject.call_for, 0.1, target, table.unpack(arguments, 1, arguments.n))
        end
        result[field] = good
    end
end
trial.finish()
