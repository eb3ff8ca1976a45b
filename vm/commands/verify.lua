-- costate verify: reruns a .study in the sandbox. Exits with 0 if it is reproduced, 1 if it differs, and 2 if it
-- cannot be run or has nothing to compare.
local archive = require "vm.study.archive"
local check = require "costate.check"
local command = require "vm.command"
local compare = require "vm.study.compare"
local costate = require "costate"
local disk = require "vm.study.disk"
local json = require "vm.study.json"
local options = require "vm.study.options"
local results = require "vm.study.results"
local sandbox = require "vm.study.sandbox"
local session = require "vm.study.session"
local sha256 = require("vm.native.crypto").sha256
local value = require "costate.study.value"

local verify = { failure = 2 }

local TEXT_TABLES = { csv = true, tsv = true, txt = true, dat = true }
local BINARY_TABLES = { npy = true, npz = true, mat = true }

---@param parser table
function verify.declare(parser)
    parser:argument("study", "A file from costate pack.")
    options.declare_jobs(parser)
    options.declare_limits(parser)
end

---@param study vm.Archive
---@return string[] lines for the entries that are not as the manifest says
local function altered_entries(study)
    local hashes, lines = {}, {}
    for name, hash in next, study.manifest.outputs do hashes[name] = hash end
    for name, hash in next, study.manifest.inputs do hashes[archive.SOURCE .. name] = hash end
    for _, name in ipairs(value.field_names { hashes, study.entries }) do
        local content = study.entries[name]
        local change = not content and "removed" or not hashes[name] and "added"
            or sha256(content) ~= hashes[name] and "changed"
        if change and name ~= "manifest.json" then
            table.insert(lines, ("%s was %s after the study was packed"):format(name, change))
        end
    end
    return lines
end

---For a study with no records.
---@param comparison vm.Comparison
---@param packed string a results folder
---@param fresh string another
local function compare_files(comparison, packed, fresh)
    local sides = { {}, {} }
    for side, folder in ipairs { packed, fresh } do
        for _, name in ipairs(disk.files(folder)) do sides[side][name] = folder .. "/" .. name end
    end
    for _, name in ipairs(value.field_names(sides, { "output.txt" })) do
        local ending, old, new = name:lower():match("%.(%w+)$"), sides[1][name], sides[2][name]
        if (TEXT_TABLES[ending] or BINARY_TABLES[ending]) and not (old and new) then
            comparison:one_sided(name, new ~= nil)
        elseif TEXT_TABLES[ending] then
            comparison:text(name, disk.read(old), disk.read(new))
        elseif BINARY_TABLES[ending] and disk.read(old) == disk.read(new) then
            comparison.values = comparison.values + 1
        elseif BINARY_TABLES[ending] then
            comparison:data(name, costate.matrix.load(old):totable(), costate.matrix.load(new):totable(), {})
        end
        comparison:close(name)
    end
end

---@param study vm.Archive
---@param packed string the folder of its results
---@param request vm.Request
---@param outcome vm.Outcome
---@return vm.Comparison
---@return string subject what was compared
local function compare_runs(study, packed, request, outcome)
    local fresh, comparison = results.write_values(request, outcome), compare.new()
    for name, item in next, outcome.parameters do
        local listed = type(study.manifest.parameters) == "table" and study.manifest.parameters or {}
        if not json.encode(item):find('"/') then
            comparison:data(("parameter '%s'"):format(name), listed[name], json.decode(json.encode { item })[1], {})
        end
    end
    comparison:close("parameters")
    comparison.values = 0
    local records, problem = json.decode(study.entries["records.json"] or "{}")
    if not records then table.insert(comparison.lines, "records.json " .. problem) end
    comparison:records(records or {}, json.decode(disk.read(fresh .. "/records.json")) or {})
    if comparison.values > 0 then return comparison, "recorded" end
    compare_files(comparison, packed, fresh)
    return comparison, "printed or saved"
end

---@param parsed table
---@return integer exit_code
function verify.main(parsed)
    local limits = { time = parsed.time, memory = parsed.memory }
    local study = archive.read(parsed.study, sandbox.bytes(limits))
    local manifest, lines = study.manifest, altered_entries(study)
    local work <close> = disk.temporary()
    local request = {
        folder = work.path .. "/source", script = manifest.script, arguments = manifest.arguments,
        settings = manifest.set, stage = work.path .. "/stage", jobs = parsed.jobs, limits = limits, quiet = true,
    }
    archive.extract(study, request.folder, work.path .. "/packed")
    disk.make(request.stage)
    for _, line in ipairs(lines) do command.say("%s", line) end

    local outcome = session.run(request)
    local problem, found = options.problem(outcome), { lines = {} }
    if not problem then
        -- The packed results are a stranger's too, so they are read under the same limits.
        local ok, result = session.isolated(function()
            sandbox.confine(limits, request.stage)
            local comparison, subject = compare_runs(study, work.path .. "/packed", request, outcome)
            return { lines = comparison.lines, values = comparison.values, worst = comparison.worst, subject = subject }
        end)
        if ok then found = result else problem = sandbox.explain(result, limits) end
    end
    for _, line in ipairs(found.lines) do command.say("%s", line) end
    if #lines + #found.lines > 0 then
        if problem then command.tell("%s", problem) end
        local version = type(manifest.versions) == "table" and manifest.versions.costate
        if version ~= costate.version then command.say("costate %s packed it; this is %s", version, costate.version) end
        command.say("%s differs", parsed.study)
        return 1
    end
    if problem then check.fail("%s cannot be run: %s", parsed.study, problem) end
    if found.values == 0 then
        check.fail("%s has nothing to compare: it records nothing, prints no number and saves no table", parsed.study)
    end
    command.say("%s is reproduced: %d %s value%s %s", parsed.study, found.values, found.subject,
        found.values == 1 and " agrees" or "s agree",
        found.worst == 0 and "exactly" or ("to within %.2g of the tolerance"):format(found.worst))
    return 0
end

return verify
