-- Runs a Lua function for many tasks on every core. A task runs in a forked worker: it sees every variable, but
-- only its result comes back.
local check = require "costate.check"
local pool = require "costate.native.pool"
local progress = require "costate.progress"
local serialize = require "costate.serialize"

local parallel = {}

---@class costate.ParallelOptions
---@field label string names the run in progress lines and errors
---@field jobs? integer workers; every core by default
---@field isolate? boolean use a worker even for one job, so that a crash costs one task

---Hands each outcome to `collect` as it finishes, in no fixed order.
---@param count integer
---@param work fun(task: integer): any
---@param collect fun(task: integer, ok: boolean, result: any) the result is the error's text if not ok
---@param options costate.ParallelOptions
function parallel.each(count, work, collect, options)
    local bar <close> = progress.new(options.label)
    local done = 0

    local function encoded(task) return "+" .. serialize.encode(work(task)) end

    local function in_worker(task)
        local shown = progress.enabled
        progress.enabled = false
        local ok, result = pcall(encoded, task)
        progress.enabled = shown
        if ok then return result end
        -- With one job the task runs here, and Ctrl-C must stop the run, not just the task.
        if not options.isolate and type(result) == "string" and result:find("interrupted$") then error(result, 0) end
        local printable, text = pcall(tostring, result)
        return "-" .. (printable and text or "an error that cannot be printed")
    end

    pool.run(count, in_worker, function(task, bytes, crash)
        if crash or bytes:byte() == ("-"):byte() then
            collect(task, false, crash or bytes:sub(2))
        else
            collect(task, true, serialize.decode(bytes:sub(2)))
        end
        done = done + 1
        if bar.update then bar.update(done, count) end
    end, options)
end

---The list of work(1) … work(count). The first failure stops the run.
---@param count integer
---@param work fun(task: integer): any
---@param options costate.ParallelOptions
---@return any[]
function parallel.map(count, work, options)
    local results = {}
    parallel.each(count, work, function(task, ok, result)
        if not ok then check.fail("%s: task %d of %d failed: %s", options.label, task, count, result) end
        results[task] = result
    end, options)
    return results
end

return parallel
