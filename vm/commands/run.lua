-- costate run: a script's results, in a folder with their provenance and a report.
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local home = require "vm.study.home"
local options = require "vm.study.options"
local session = require "vm.study.session"

local run = {}

---@param word string
---@return table?, string?
local function parse_shard(word)
    local index, count = word:match("^(%d+)/(%d+)$")
    index, count = math.tointeger(tonumber(index or "")), math.tointeger(tonumber(count or ""))
    if index and count and index >= 1 and index <= count then return { index = index, count = count } end
    return nil, ("--shard must be I/N with I from 1 to N, but is '%s'"):format(word)
end

---@param word string
---@return string?, string?
local function parse_sbatch(word)
    if word:find("^%-a") or word:find("^%-%-array") then return nil, "costate sets --array itself; use --shards" end
    if word:find("^%-") then return word end
    return nil, ("--sbatch takes one option, as in --sbatch=--time=30, but got '%s'"):format(word)
end

---@param parser table
function run.declare(parser)
    options.declare_script(parser)
    parser:option("-o --out", "The results folder (default: NAME.results)."):argname("DIR")
    parser:mutex(
        parser:option("--shard", "Do only this share of the cases; a plain run then merges the shares.")
            :argname("I/N"):convert(parse_shard),
        parser:flag("--slurm", "Submit the missing cases as a job array, and a job that merges them."))
    parser:option("--sbatch", "An option for sbatch, as in --sbatch=--time=30."):argname("OPTION"):count("*")
        :convert(parse_sbatch)
    parser:option("--shards", "The most jobs in the array.", "100"):argname("N")
        :convert(command.positive("--shards", true))
    parser:flag("--fresh", "Forget the stored cases first.")
    parser:option("--merge"):hidden(true):convert(command.positive("--merge", true))
end

---A shard writes no results, so that any number can share the folder.
---@param request vm.Request
---@return integer exit_code
local function run_shard(request)
    local stage <close> = disk.temporary()
    request.stage = stage.path
    local outcome = session.run(request)
    local sweep, problem = outcome.unfinished, options.problem(outcome)
    if problem then command.tell("%s", problem) end
    if outcome.error then return 1 end
    command.tell("shard %d/%d: %s; a run without --shard writes the results", request.shard.index, request.shard.count,
        sweep and ("stored %d of the %d cases of %s"):format(sweep.computed, sweep.cases, sweep.name)
        or "no case is missing")
    return problem and 1 or 0
end

---Writes the results, unless the run stops at a sweep that is for Slurm.
---@param request vm.Request
---@param folder string
---@param shown string the folder as the user named it
---@param parsed table
---@return vm.Outcome
local function run_whole(request, folder, shown, parsed)
    local _ <close> = home.lock(folder, shown)
    if parsed.slurm and not parsed.merge then require("vm.study.slurm").check_idle(folder) end
    if parsed.fresh then disk.remove(request.store) end
    local stage <close> = disk.temporary(folder .. "/.costate/run-")
    request.stage, request.defer_after = stage.path, parsed.slurm and (parsed.merge or 0) or nil
    local ok, outcome = pcall(session.run, request)
    if not ok then
        local has_cases = folders.kind(request.store)
        error(("%s%s"):format(outcome, has_cases and "; the same command resumes from the finished cases" or ""), 0)
    end
    if outcome.unfinished then return outcome end

    local problem = options.problem(outcome)
    if problem then command.tell("%s", problem) end
    local subfolder = home.publish(folder, (require("vm.study.results").write(request, outcome)), outcome)
    command.tell("%s %s%s/report.html", problem and "what this run got is in" or "wrote", shown, subfolder)
    return outcome
end

---@param parsed table
---@return integer exit_code
function run.main(parsed)
    if #parsed.sbatch > 0 and not parsed.slurm then check.fail("--sbatch needs --slurm") end
    if parsed.fresh and parsed.shard then check.fail("--fresh would discard the work of the other shards") end
    local request = options.request(parsed)
    local shown = disk.normalize(parsed.out or disk.stem(parsed.script) .. ".results")
    local folder = home.claim(shown)
    request.store, request.shard = folder .. "/.costate/cases", parsed.shard
    if parsed.shard then return run_shard(request) end

    local outcome = run_whole(request, folder, shown, parsed)
    if outcome.unfinished then require("vm.study.slurm").submit(request, folder, outcome.unfinished, parsed) end
    return not outcome.unfinished and options.problem(outcome) and 1 or 0
end

return run
