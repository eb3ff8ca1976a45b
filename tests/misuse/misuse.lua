-- Takes the call that a function's example makes, and spoils one argument or option at a time. Prints each spoilt call
-- that crashes, fails with an internal error, or turns finite input into NaN.
--   costate misuse.lua TOPIC
local help = require "costate.help"
local topics = require "costate.help.topics"

local topic = topics.by_name[...]
local target, arguments = dofile(arg[0]:match("^(.*)/[^/]+/") .. "/support/example_call.lua")(topic)

local NONE = {}
local SPOILERS = {
    { "nil", NONE }, { "true", true }, { "a string", "text" }, { "an empty string", "" }, { "an empty table", {} },
    { "a list of strings", { "a", "b" } }, { "a function", function() end }, { "a file", io.stdin },
    { "a random stream", random.new(1) }, { "a problem", flow.problem { R = 2, lambda = 1 } },
    { "0", 0 }, { "-1", -1 }, { "0.5", 0.5 }, { "1e300", 1e300 },
    { "an empty matrix", matrix.zeros(0, 0) }, { "a 0x3 matrix", matrix.zeros(0, 3) },
    { "a 7x5 matrix", matrix.ones(7, 5) },
    { "NaN", 0 / 0, nonfinite = true }, { "Inf", 1 / 0, nonfinite = true },
    { "a matrix of NaN", matrix.full(2, 2, 0 / 0), nonfinite = true },
}

local function has_nan(value)
    return value ~= value and (type(value) == "number" or matrix.is(value))
end

local started_with_nan = false
for i = 1, arguments.n do started_with_nan = started_with_nan or has_nan(arguments[i]) end

local function try(place, spoiler, list)
    -- If the process dies or hangs, this is the last line that it wrote.
    io.stderr:write(("%s as %s\n"):format(spoiler[1], place))
    local ok, result = pcall(target, table.unpack(list, 1, list.n))
    local fault = not ok and (tostring(result):find("%[costate%]") or tostring(result):find("attempt to")) and result
        or ok and has_nan(result) and not (spoiler.nonfinite or started_with_nan) and "a silent NaN"
    if fault then print(("MISUSED %s with %s as %s: %s"):format(topic.name, spoiler[1], place, fault)) end
end

local function copy(source)
    local result = {}
    for key, value in pairs(source) do result[key] = value end
    return result
end

local function value_of(spoiler)
    local value = spoiler[2]
    if rawequal(value, NONE) then return nil end
    return type(value) == "table" and not getmetatable(value) and copy(value) or value
end

local options_at
for position, parameter in ipairs(topic.declared.params) do
    if parameter == topics.options(topic.declared) or parameter.name == "options" then
        options_at = position + (topic.name:find(":") and 1 or 0)
    end
end

for _, spoiler in ipairs(SPOILERS) do
    for position = 1, math.max(arguments.n, options_at or 0) do
        local list = copy(arguments)
        list[position], list.n = value_of(spoiler), math.max(list.n, position)
        try("argument " .. position, spoiler, list)
    end
    for _, name in ipairs(options_at and help.option_names(topic.name) or {}) do
        local list = copy(arguments)
        list[options_at], list.n = copy(arguments[options_at] or {}), math.max(list.n, options_at)
        list[options_at][name] = value_of(spoiler)
        try("option " .. name, spoiler, list)
    end
end
for position = 2, arguments.n do
    local list = copy(arguments)
    list[position] = list[1]
    try("argument " .. position, { "argument 1" }, list)
end
