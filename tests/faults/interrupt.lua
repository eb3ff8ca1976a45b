-- Presses Ctrl-C during a routine that would not end by itself before the spec gives up on it.
--   costate-faults interrupt.lua ROUTINE
local inject = require "inject"
local trial = require "tests.faults.trial"

local call = require("tests.faults.endless")[...]()

local function solved() return critical.solve(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }).C end
local expected = solved()

for seconds, runner in pairs { [0.01] = call, [0.1] = coroutine.wrap(call) } do
    trial.start("Ctrl-C after %g s", seconds)
    local ok, result = trial.shielded(inject.call_for, seconds, runner)
    if ok or not result:find("interrupted") then trial.fault("it gave %s", ok and "an answer" or result) end
    trial.check_released()
    trial.check_answer(expected, solved())
end
