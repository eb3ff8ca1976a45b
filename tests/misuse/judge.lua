-- Makes a spoilt call, and reports it if it hangs, fails with an internal error, or hides a NaN in its results.
local inject = require "inject"
local trial = require "tests.faults.trial"

local judge = {}

local SECONDS_OF_A_HANG, SECONDS_OF_A_LONG_RUN = 60, 0.1

inject.limit(1 << 27)

-- The path to a NaN among a value's public parts, those that are computed when read included.
local function nan_in(value, seen)
    if value ~= value or matrix.is(value) and value:isnan():any() then return "" end
    if type(value) ~= "table" or seen[value] then return nil end
    seen[value] = true
    for name in pairs((getmetatable(value) or {}).lazy or {}) do
        local ok, message = pcall(function() return value[name] end)
        if not ok and trial.is_internal(message) then error(message, 0) end
    end
    for key, item in next, value do
        local path = not tostring(key):find("^_") and nan_in(item, seen)
        if path then return "." .. tostring(key) .. path end
    end
end

function judge.has_nan(value) return nan_in(value, {}) ~= nil end

local function call_and_read(target, list)
    local results, given = table.pack(target(table.unpack(list, 1, list.n))), {}
    for position = 1, list.n do
        if type(list[position]) == "table" then given[list[position]] = true end
    end
    for position = 1, results.n do tostring(results[position]) end
    return nan_in(results, given)
end

-- `allowed.nan` and `allowed.long` excuse a NaN, and a run that only Ctrl-C ends.
function judge.call(target, list, allowed)
    local seconds = allowed.long and SECONDS_OF_A_LONG_RUN or SECONDS_OF_A_HANG
    local ok, result = trial.shielded(inject.call_for, seconds, call_and_read, target, list)
    if ok then
        if result and not allowed.nan then trial.fault("a silent NaN in results%s", result) end
    elseif type(result) ~= "string" or trial.is_internal(result) then
        trial.fault("%s", result)
    elseif result:find("interrupted") and not allowed.long then
        trial.fault("it hangs")
    end
    trial.check_released()
end

return judge
