-- Runs costate under the shell's limits.
local assert = require "luassert"
local support = require "tests.support"

local limits = {}

-- AddressSanitizer reserves terabytes of address space, and is several times slower.
limits.sanitized = support.sanitized

-- Runs a shell command in a workspace, with "$COSTATE" as the program, and checks its exit code and what it says.
function limits.shell(work, code, command, ...)
    local run = support.run({ "timeout", "-s", "KILL", "120", "bash", "-o", "pipefail", "-c", command },
        { cwd = work.folder.path, env = { "COSTATE=" .. support.executable } })
    local text = run.output .. run.errors
    assert(run.code == code, ("exit code %s, not %d, from %s:\n%s"):format(run.code, code, command, text), 2)
    for _, phrase in ipairs { ... } do
        assert(text:find(phrase, 1, true), ("%q is not in:\n%s"):format(phrase, text), 2)
    end
    return run
end

-- The start of a command that may use so much memory, and so many seconds of the processor.
function limits.within(megabytes, seconds)
    if limits.sanitized then return ('ulimit -t %d; "$COSTATE" '):format(20 * seconds) end
    return ('ulimit -v %d -t %d; "$COSTATE" '):format(1024 * megabytes, seconds)
end

return limits
