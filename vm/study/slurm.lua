-- Submits the missing cases of a sweep as a job array, and a job that merges them afterwards.
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local system = require "costate.native.system"
local value = require "costate.study.value"

local slurm = {}

---The only way in which users' text enters a job's script. sbatch reads #SBATCH lines only above the first command.
---@param word string
---@return string
local function quote(word)
    return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param request vm.Request
---@param folder string the results
---@param extra string more options, as shell text
---@return string
local function job_script(request, folder, extra)
    local words = { quote(disk.must(folders.real("/proc/self/exe"))), "run", quote("--out=" .. folder), extra }
    for _, name in ipairs(value.sorted_keys(request.settings)) do
        table.insert(words, quote(("--set=%s=%s"):format(name, request.settings[name])))
    end
    table.insert(words, "-- " .. quote(request.folder .. "/" .. request.script))
    for _, argument in ipairs(request.arguments) do table.insert(words, quote(argument)) end
    return ("#!/bin/sh\ncd %s || exit\nexec %s\n"):format(quote(request.origin), table.concat(words, " "))
end

---Such as "1-3,7".
---@param missing integer[] cases
---@param count integer shards
---@return string ranges
local function shards_with(missing, count)
    local needed, ranges = {}, {}
    for _, index in ipairs(missing) do needed[(index - 1) % count + 1] = true end
    for shard = 1, count do
        if needed[shard] and not needed[shard - 1] then
            table.insert(ranges, tostring(shard))
        elseif needed[shard] and not needed[shard + 1] then
            ranges[#ranges] = ranges[#ranges] .. "-" .. shard
        end
    end
    return table.concat(ranges, ",")
end

---@param script string
---@param defaults string[] options that the user's override
---@param passed string[] the user's
---@param last string the option that overrides those
---@return string job its number
local function sbatch(script, defaults, passed, last)
    local words = table.move(passed, 1, #passed, #defaults + 1, defaults)
    table.insert(words, last)
    local code, output, complaints = system.run(script, "sbatch", "--parsable", table.unpack(words))
    if not code then check.fail("cannot run sbatch (%s); --slurm needs a machine that submits to Slurm", output) end
    -- With --wait, the exit code is that of the job, and the merge must still follow.
    return output:match("^%d+") or check.fail("sbatch refused the job: %s", complaints:gsub("%s+$", ""))
end

---Refuses to submit work that is in the queue already.
---@param folder string the results
function slurm.check_idle(folder)
    local path = folder .. "/slurm/jobs"
    local jobs = folders.kind(path) and disk.read(path):match("^[%d,]+")
    local code, output = nil, ""
    if jobs then code, output = system.run("", "squeue", "--noheader", "--format=%i", "--jobs=" .. jobs) end
    if code == 0 and output:find("%d") then
        check.fail("the jobs %s of this study are still in the queue; wait for them, or use scancel", jobs)
    end
end

---@param request vm.Request
---@param folder string the results
---@param sweep {name: string, number: integer, cases: integer, missing: integer[]}
---@param options {sbatch: string[], shards: integer, jobs?: integer}
function slurm.submit(request, folder, sweep, options)
    if folder:find("\\") then check.fail("Slurm cannot write logs to a path with a backslash; choose another --out") end
    local count = math.min(options.shards, sweep.cases)
    local jobs = options.jobs and "--jobs=" .. options.jobs
        or '--jobs="${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"'
    local again = { jobs, "--slurm", "--shards=" .. options.shards, "--merge=" .. sweep.number }
    for _, option in ipairs(options.sbatch) do table.insert(again, quote("--sbatch=" .. option)) end
    local shard = job_script(request, folder, ('%s --shard="$SLURM_ARRAY_TASK_ID/%d"'):format(jobs, count))
    local merge = job_script(request, folder, table.concat(again, " "))
    disk.write(folder .. "/slurm/shard.sh", shard)
    disk.write(folder .. "/slurm/merge.sh", merge)

    local name, logs = "--job-name=" .. disk.stem(request.script):gsub("[^%w_.-]", "_"), folder:gsub("%%", "%%%%")
    local ranges = shards_with(sweep.missing, count)
    local array = sbatch(shard, { name, "--output=" .. logs .. "/slurm/shard-%A-%a.log" },
        options.sbatch, "--array=" .. ranges)
    disk.write(folder .. "/slurm/jobs", array)
    command.say("%s: %d of %d cases to do; submitted job array %s (shards %s of %d)",
        sweep.name, #sweep.missing, sweep.cases, array, ranges, count)
    local merger = sbatch(merge, { name .. "-merge", "--output=" .. logs .. "/slurm/merge-%j.log" }, options.sbatch,
        "--dependency=afterany:" .. array)
    disk.write(folder .. "/slurm/jobs", array .. "," .. merger)
    command.say("job %s then merges them, and writes the report", merger)
end

return slurm
