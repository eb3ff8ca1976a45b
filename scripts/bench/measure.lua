-- Writes to FOLDER/measured the seconds of one workload, by the rule of `seconds` in timing.py, and the megabytes that
-- the process needs for one call.
-- workloads/FAMILY.lua returns a function of the inputs and the job, which returns the call to time.
local here, workload, folder, budget, rounds = ...

local inputs, words = {}, {}
for _, name in ipairs { select(6, ...) } do inputs[name] = matrix.load(("%s/%s.npy"):format(folder, name)) end
for word in workload:gmatch("[^-]+") do table.insert(words, math.tointeger(word) or word) end

---@class BenchJob
---@field [integer] any the words of the workload's name, after its family
---@field family string
---@field folder string for scratch files
---@field root string of the project
local job = { family = words[1], folder = folder, root = here .. "/../..", table.unpack(words, 2) }
local SHARED = { tanh = "train", relu = "train", softplus = "train", startup = "command" }
local run = dofile(("%s/workloads/%s.lua"):format(here, SHARED[job.family] or job.family))(inputs, job)

---@param calls integer
---@return number
local function per_call(calls)
    local start = costate.now()
    for _ = 1, calls do run() end
    return (costate.now() - start) / calls
end

-- A workload that runs a command returns that command's peak.
local own = run()
local status <close> = assert(io.open("/proc/self/status"))
local kilobytes = job.family == "study" and own or status:read("a"):match("VmHWM:%s*(%d+)")

local best = per_call(1)
local calls = math.max(math.floor(budget / rounds / best), best < 0.1 and 1 or 0)
for _ = 1, calls > 0 and math.tointeger(rounds) or 0 do best = math.min(best, per_call(calls)) end
local output <close> = assert(io.open(folder .. "/measured", "w"))
output:write(best, " ", kilobytes / 1000)
