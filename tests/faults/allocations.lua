-- Runs a workload many times, each with a fault at another of its allocations: a failure, or a Ctrl-C.
--   costate-faults allocations.lua WORKLOAD
local inject = require "inject"
local lfs = require "lfs"
local trial = require "tests.faults.trial"

local workload = require("tests.faults.workloads")[...]

-- With no tail call, Lua takes a step after the workload, in which it must notice a Ctrl-C.
local function work() return (workload()) end

local MOST_PLACES = { native = 120, lua = 30 }
local SPREAD = 8 -- further trials, evenly spaced
local FAULTS = { native = { "once", "interrupt" }, lua = { "once", "from then on", "interrupt" } }

local answers = {}

local function try(heap, fault, n)
    trial.start("%s allocation %d, %s", heap, n, fault)
    local ok, result, count = trial.shielded(inject.call, heap, fault, n, work)
    local cause = fault == "interrupt" and "interrupted" or "memory"
    if ok and fault == "interrupt" and count >= n then
        trial.fault("the Ctrl-C was lost")
    elseif ok then
        answers[("%s allocation %d, %s"):format(heap, n, fault)] = result
    elseif not (tostring(result):find(cause) or tostring(result):find("every case failed")) then
        trial.fault("%s", result)
    end
    trial.check_released()
    for name in lfs.dir(".") do
        if name:find("%.tmp$") and os.remove(name) then trial.fault("a half-written file stays") end
    end
    return ok
end

-- The first runs fail while modules are loading.
for power = 0, 30 do
    if try("lua", "from then on", math.ceil(1.5 ^ power)) then break end
end

trial.start("no fault")
local expected = work()
for heap, faults in pairs(FAULTS) do
    local count = select(3, assert(inject.call(heap, "once", 0, work)))
    local places, chosen = inject.places(), {}
    for index = 1, #places, math.max(1, #places / MOST_PLACES[heap]) do chosen[places[index // 1]] = true end
    for part = 1, count > 0 and SPREAD or 0 do chosen[math.ceil(count * part / SPREAD)] = true end
    for nth in pairs(chosen) do
        for _, fault in ipairs(faults) do try(heap, fault, nth) end
    end
end

answers["after every fault"] = work()
for name, answer in pairs(answers) do
    trial.start("%s", name)
    trial.check_answer(expected, answer)
end
trial.finish()
