-- What the scripts that run under costate-faults share. `support.without_faults` starts them.
local inject = require "inject"
local interrupt = require "vm.native.interrupt"

local trial = {}

local current

-- If the process dies or hangs, the last trial that it announced is the culprit.
function trial.start(format, ...)
    current = format:format(...)
    io.stderr:write(current, "\n")
end

function trial.fault(format, ...)
    print(("FAULT %s: %s"):format(current, format:format(...):gsub("\n", " ")))
end

-- Calls a pcall of the module `inject`. A Ctrl-C inside it goes no further.
function trial.shielded(call, ...)
    return select(2, assert(interrupt.call(tostring, call, ...)))
end

-- Whether an error is a slip inside costate, and no message for its user.
function trial.is_internal(message)
    return message:find("[costate]", 1, true) or message:find("attempt to") or message:find("stack overflow")
        or message:find("^[^:]*bad argument")
end

local files_at_start, threads_at_start = inject.held(), costate.machine().blas_threads

function trial.check_released()
    local files, child, workspace = inject.held()
    if files ~= files_at_start then
        collectgarbage()
        files = inject.held()
    end
    if files ~= files_at_start then trial.fault("a file stays open") end
    files_at_start = files
    if child then trial.fault("a child process stays") end
    if workspace then trial.fault("workspace stays taken") end
    if costate.machine().blas_threads ~= threads_at_start then trial.fault("the BLAS threads are not restored") end
end

local function is_same(expected, actual)
    if matrix.is(expected) and matrix.is(actual) then
        return expected.rows == actual.rows and expected.cols == actual.cols
            and (expected - actual):norm() <= 1e-9 * expected:norm()
    elseif type(expected) == "number" and type(actual) == "number" then
        return math.abs(expected - actual) <= 1e-9 * math.abs(expected)
    elseif type(expected) == "table" and type(actual) == "table" then
        for index = 1, math.max(#expected, #actual) do
            if not is_same(expected[index], actual[index]) then return false end
        end
        return true
    end
    return expected == actual
end

-- Compares numbers, strings, matrices or lists of them with those of a run that nothing disturbed.
function trial.check_answer(expected, actual)
    if not is_same(expected, actual) then trial.fault("the answer is another one") end
end

-- A failed case of a sweep would otherwise set the exit code.
function trial.finish() os.exit(true, true) end

return trial
