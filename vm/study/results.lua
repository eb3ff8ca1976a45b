-- Turns the outcome of a run into the files of a results folder.
local costate = require "costate"
local disk = require "vm.study.disk"
local json = require "vm.study.json"
local sha256 = require("vm.native.crypto").sha256
local tables = require "vm.study.tables"
local value = require "costate.study.value"

local results = {}

results.FORMAT, results.FORMAT_VERSION = "costate study", 1

---@class vm.Manifest
---@field format string
---@field format_version integer
---@field script string
---@field arguments string[]
---@field set table<string, string>
---@field parameters table
---@field seed integer
---@field sweeps {name: string, cases: integer, seed: integer, file: string}[]
---@field complete boolean
---@field inputs table<string, string> hashes by name
---@field outputs table<string, string>
---@field versions table<string, string>
---@field machine table<string, string|integer>

---A copy in which an absolute path keeps only its last name.
---@param plain any
---@return any
local function without_paths(plain)
    if type(plain) == "string" then return (plain:gsub("^/.*/([^/]+)/*$", ".../%1")) end
    if type(plain) ~= "table" then return plain end
    local copy = {}
    for key, item in next, plain do copy[key] = without_paths(item) end
    return copy
end

---@param request vm.Request
---@param outcome vm.Outcome
---@return vm.Manifest
local function describe(request, outcome)
    local machine, inputs, sweeps = costate.machine(), json.object {}, {}
    for name, input in next, outcome.inputs do inputs[name] = input.hash or nil end
    for i, sweep in ipairs(outcome.sweeps) do
        sweeps[i] = { name = sweep.name, cases = sweep.cases, seed = sweep.seed, file = sweep.file }
    end
    local cpuinfo <close> = disk.must(io.open("/proc/cpuinfo"))
    local processor = cpuinfo:read(4096)
    return {
        format = results.FORMAT,
        format_version = results.FORMAT_VERSION,
        script = request.script,
        arguments = without_paths(request.arguments),
        set = json.object(without_paths(request.settings)),
        parameters = json.object(without_paths(outcome.parameters)),
        seed = outcome.seed,
        sweeps = sweeps,
        complete = not outcome.error and #outcome.failures == 0,
        inputs = inputs,
        outputs = {},
        versions = { costate = costate.version, lua = _VERSION, blas = machine.blas:match("^%S* ?%S*") },
        machine = {
            cpu = processor:match("model name%s*: ([^\n]*)") or processor:match("CPU part%s*: [^\n]*") or "unknown",
            kernels = machine.kernels, blas_kernel = machine.blas_kernel, blas_threads = machine.blas_threads,
        },
    }
end

---Writes what a rerun is compared on.
---@param request vm.Request
---@param outcome vm.Outcome
---@return string folder
function results.write_values(request, outcome)
    local folder = request.stage .. "/results"
    disk.write(folder .. "/output.txt", outcome.printed)
    disk.write(folder .. "/records.json", json.encode(json.object(outcome.records)))
    return folder
end

---Writes all of the results into the request's stage.
---@param request vm.Request
---@param outcome vm.Outcome
---@return string folder
---@return vm.Manifest
function results.write(request, outcome)
    local folder, manifest = results.write_values(request, outcome), describe(request, outcome)
    for _, name in ipairs(outcome.record_names) do
        local plain = outcome.records[name].value
        if tables.is_rows(plain) then
            tables.save(folder, name, value.tabulate(plain, outcome.leading_columns[name]))
        end
    end
    disk.write(folder .. "/report.html", require("vm.study.report")(folder, manifest, outcome))
    for _, name in ipairs(disk.files(folder)) do manifest.outputs[name] = sha256(disk.read(folder .. "/" .. name)) end
    disk.write(folder .. "/manifest.json", json.encode(manifest))
    return folder, manifest
end

return results
