-- Gives an input to `verify`, `unpack` and the store of cases. Any error but a refusal by check.fail is a finding.
-- An input holds the entries of an archive, each under a line "== NAME". The zip layer, the disk and the run of the
-- script are replaced, so that the time goes into the code that reads, and no fuzzed name reaches a real file.
local check = require "costate.check"
local costate = require "costate"
local disk = require "vm.study.disk"
local parameters = require "vm.study.parameters"
local session = require "vm.study.session"
local store = require "vm.study.store"
local value = require "costate.study.value"

local REFUSED, ROOT = {}, "/nonexistent"
local entries, written

local function nothing() end

function check.fail(format, ...)
    REFUSED.message = format:format(...)
    error(REFUSED)
end

require("vm.native.archive").read = function() return entries end
require("vm.study.archive").most_unpacked = nothing
require("vm.study.sandbox").confine = nothing
require("vm.execute").report, _G.print, disk.make, disk.remove = nothing, nothing, nothing, nothing
costate.matrix.load = function() return costate.matrix.eye(2) end

function disk.temporary() return setmetatable({ path = ROOT }, { __close = nothing }) end
function disk.write(path, bytes) written[path] = bytes end
function disk.read(path) return written[path] end

function disk.files(folder)
    local names = {}
    for _, path in ipairs(value.sorted_keys(written)) do names[#names + 1] = disk.below(folder, path) end
    return names
end

function session.isolated(work) return true, work() end

function session.run(request)
    local defaults = { n = 1, x = 0.5, on = true, name = "a", list = { 1 }, M = costate.matrix.eye(2) }
    local _ = { table.unpack(request.arguments) }
    local records = { r = { value = { 1, 2.5 }, relative = 0.1 }, m = { value = { { 1.0, 2.0 } } } }
    records.t = { value = { a = "text", b = true } }
    disk.write(request.stage .. "/results/files/a.csv", "x,y\n1,2.5\n")
    disk.write(request.stage .. "/results/files/a.npy", "bytes")
    return {
        parameters = value.plain("params", "params", parameters.apply(defaults, request.settings)),
        records = request.script == "s.lua" and records or {}, printed = "cost 1.234567e-3\n", failures = {},
    }
end

local function attempt(call, ...)
    written = {}
    local ok, problem = xpcall(call, debug.traceback, ...)
    if not ok and problem ~= REFUSED then error(problem, 0) end
end

return function(input)
    entries = {}
    for name, content in ("\n" .. input):gsub("\n== ", "\255"):gmatch("\255([^\n\255]*)\n?([^\255]*)") do
        table.insert(entries, { name = name, content = content, plain = true })
    end
    local parsed = { study = "a.study", out = ROOT, time = 1, memory = 1 }
    attempt(require("vm.commands.verify").main, parsed)
    attempt(require("vm.commands.unpack").main, parsed)
    attempt(function()
        disk.write(ROOT .. "/cases", input)
        store.each(ROOT, nothing)
    end)
end
