-- The arguments that the study commands share.
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local sandbox = require "vm.study.sandbox"

local options = {}

---@param parser table
function options.declare_jobs(parser)
    parser:option("-j --jobs", "Worker processes (default: every core)."):argname("N")
        :convert(command.positive("--jobs", true))
end

---@param parser table
function options.declare_script(parser)
    parser:argument("script", "The study's Lua file.")
    parser:argument("arguments", "What the script gets in `arg`; put -- before any that starts with a dash."):args("*")
    parser:option("--set", "Change a parameter of study.params."):argname("NAME=VALUE"):count("*")
    options.declare_jobs(parser)
end

---@param parser table
function options.declare_memory(parser)
    parser:option("--memory", "The limit for each process, each file, and the unpacked study.",
        tostring(sandbox.MEGABYTES))
        :argname("MB"):convert(command.positive("--memory"))
end

---@param parser table
function options.declare_limits(parser)
    parser:option("--time", "The limit on wall time.", tostring(sandbox.SECONDS))
        :argname("SECONDS"):convert(command.positive("--time"))
    options.declare_memory(parser)
end

---The request for what declare_script parsed. It still needs a stage.
---@param parsed table
---@return vm.Request
function options.request(parsed)
    local real, problem = folders.real(parsed.script)
    if not real then check.fail("cannot open %s", problem) end
    if folders.kind(real) ~= "file" then check.fail("%s is not a file", parsed.script) end
    if parsed.script:find("%.study$") then
        check.fail("%s is a packed study; use costate verify or costate unpack", parsed.script)
    end
    local folder, script = disk.split(parsed.script)
    local settings = {}
    for _, word in ipairs(parsed.set) do
        local name, setting = word:match("^([^=]+)=(.*)$")
        if not name then check.fail("--set takes NAME=VALUE, but got '%s'", word) end
        if settings[name] then check.fail("--set %s is given twice", name) end
        settings[name] = setting
    end
    return {
        folder = disk.must(folders.real(folder)), script = script, arguments = parsed.arguments, settings = settings,
        jobs = parsed.jobs, origin = disk.must(folders.real(".")), included = { real }, stage = "",
    }
end

---Why a run failed, or nil.
---@param outcome vm.Outcome
---@return string?
function options.problem(outcome)
    local count = #outcome.failures
    return outcome.error or count > 0 and ("%d case%s failed"):format(count, count == 1 and "" or "s") or nil
end

return options
