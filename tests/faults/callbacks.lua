-- Misbehaves inside each function that a user can hand to costate.
--   costate-faults callbacks.lua CALLBACK
local inject = require "inject"
local trial = require "tests.faults.trial"

local run = require("tests.faults.callers")[...]

local function reenter()
    local R = matrix { { 1, 2 }, { 0, 1 } }
    local net = flow.problem { R = R, lambda = 0.5 }
    critical.solve(net, { guess = logm(R) })
    flow.train(net, { layers = 2, steps = 2, sampler = function(rng, count) return rng:normal(2, count) end })
    expm(matrix.ones(90, 90) / 90):svd() -- more than the workspace's first block
    collectgarbage()
end

local calls

-- The run, in which the callback's nth call does something first.
local function run_with(action, nth)
    calls = 0
    return run(function()
        calls = calls + 1
        if calls == nth then action() end
    end)
end

trial.start("no fault")
local expected = run_with(error, 0)
-- A worker counts its calls where they cannot be seen.
local moments = calls == 0 and { 1 } or { 1, calls // 2 + 1, calls }

local function check_afterwards()
    trial.check_released()
    trial.check_answer(expected, run_with(error, 0))
end

local function raising(value) return function() error(value, 0) end end

local unprintable = setmetatable({}, { __tostring = function() error("not this either") end })
local ERRORS = { text = "mine", table = {}, number = 7, boolean = false, matrix = matrix.eye(2), odd = unprintable }

-- The error of a parallel task comes back as text, wherever the task ran.
local function is_from_task(raised)
    return type(raised) == "string" and (raised:find("every case failed") or raised:find("task %d+ of %d+ failed"))
end

for _, nth in ipairs(moments) do
    for name, value in pairs(ERRORS) do
        trial.start("a %s error in call %d", name, nth)
        local ok, raised = pcall(run_with, raising(value), nth)
        if ok then
            trial.fault("it was lost")
        elseif not rawequal(raised, value) and not is_from_task(raised) then
            trial.fault("it became %s", raised)
        end
        check_afterwards()
    end

    trial.start("endless recursion in call %d", nth)
    local function recurse() string.gsub("x", "x", recurse) end
    if pcall(run_with, recurse, nth) then trial.fault("it was lost") end
    check_afterwards()

    trial.start("other calls of costate in call %d", nth)
    trial.check_answer(expected, run_with(reenter, nth))

    trial.start("the same call again in call %d", nth)
    trial.check_answer(expected, run_with(function() run(function() end) end, nth))

    trial.start("a yield in call %d", nth)
    local thread = coroutine.create(run_with)
    local ok, result = coroutine.resume(thread, coroutine.yield, nth)
    if coroutine.status(thread) == "suspended" then ok, result = coroutine.resume(thread) end
    if ok then
        trial.check_answer(expected, result)
    elseif not (result:find("yield") or is_from_task(result)) then
        trial.fault("%s", result)
    end
    check_afterwards()

    for name, action in pairs { ["a yield"] = coroutine.yield, ["an error"] = raising "mine" } do
        trial.start("%s in call %d, in a coroutine that is then abandoned", name, nth)
        coroutine.resume(coroutine.create(run_with), action, nth)
        check_afterwards()
    end

    trial.start("Ctrl-C in call %d", nth)
    ok, result = trial.shielded(inject.call_for, 0.02, run_with, function() repeat until false end, nth)
    if ok or not result:find("interrupted") then trial.fault("it gave %s", ok and "an answer" or result) end
    check_afterwards()
end
trial.finish()
