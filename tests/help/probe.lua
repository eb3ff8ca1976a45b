-- Runs the examples of one topic, and then calls its function again with the arguments that an example gave it.
-- Writes to probe.json which options it accepts and which fields its result has.
--   costate probe.lua TOPIC
local json = require "dkjson"
local suggest = require "costate.suggest"
local topics = require "costate.help.topics"

local topic = topics.by_name[arg[1]]
local declared = topic.declared
local called, arguments = dofile(arg[0]:match("^(.*)/[^/]+/") .. "/support/example_call.lua")(topic)

-- No key is near one this long, so the error lists them all.
local function accepted_options()
    local position = #declared.params + 1
    for place, param in ipairs(declared.params) do
        if param == topics.options(declared) or param.name == "options" then position = place end
    end
    if topic.name:find(":") then position = position + 1 end
    local probing = table.move(arguments, 1, arguments.n, 1, {})
    local keys = {}
    local function try(method)
        probing[position] = { [("z"):rep(100)] = true, method = method }
        local _, message = pcall(called, table.unpack(probing, 1, math.max(position, arguments.n)))
        for key in (tostring(message):match("unknown option.*choose from ([^\n]*)") or ""):gmatch("[%w_]+") do
            keys[key] = true
        end
    end
    try()
    -- Each method of a fit brings options of its own.
    for _, option in ipairs(select(2, topics.options(declared))) do
        for method in (option.name == "method" and option.type or ""):gmatch('"(.-)"') do try(method) end
    end
    return suggest.names(keys)
end

local function result_fields()
    local ok, result = pcall(called, table.unpack(arguments, 1, arguments.n))
    local result_topic = ok and type(result) == "table" and topics.of_value(result)
    if not result_topic or result_topic.kind ~= "type" then return nil end
    return { type = result_topic.name, fields = suggest.names(result, getmetatable(result).lazy) }
end

local report = called and { called = true, options = accepted_options(), result = result_fields() } or {}
local file <close> = assert(io.open("probe.json", "w"))
file:write(json.encode(report))
