local support = require "tests.support"

for _, suite in ipairs {
    { "allocations", "workloads", "with a failed allocation or a Ctrl-C at any point,", "%s: the answer or the cause" },
    { "callbacks", "callers", "with an error, a yield or a nested call in a callback,", "%s: nothing is lost or left" },
    { "interrupt", "endless", "on Ctrl-C,", "%s: it stops, and leaves nothing behind" },
} do
    local script, cases, circumstance, claim = table.unpack(suite)
    describe(circumstance, function()
        for _, name in ipairs(require("costate.suggest").names((require("tests.faults." .. cases)))) do
            it(claim:format(name), function() support.without_faults("faults/" .. script, name) end)
        end
    end)
end

describe("a sanitizer's report fails the run, though the exit code is lost:", function()
    local spec = support.sanitized and it or pending
    for code, report in pairs {
        ["inject.blunder 'leak'"] = "LeakSanitizer",
        ["inject.blunder 'leak' os.exit(0)"] = "LeakSanitizer",
        ["inject.blunder 'overrun'"] = "use-after-poison",
        ["inject.blunder 'use after release'"] = "use-after-poison",
        ["inject.blunder 'overflow'"] = "signed integer overflow",
        ["study.sweep({ n = { 1 } }, function() inject.blunder 'overrun' end)"] = "use-after-poison",
        ["study.sweep({ n = { 1 } }, function() inject.blunder 'overflow' end)"] = "signed integer overflow",
    } do
        spec(code, function()
            local run = support.run { "tests/faults/sanitized", "sh", "-c", '"$@" 2>/dev/null; true', "sh",
                support.injectable, "-e", "local inject = require 'inject' " .. code }
            assert.matches(report, run.errors, 1, true)
            assert.equal(1, run.code)
        end)
    end
end)

describe("Ctrl-C at a terminal", function()
    it("also ends a program that a worker started", function()
        local folder <close> = support.folder()
        -- `timeout` passes the signal on to its whole process group, as a terminal does.
        local run = support.run({ "sh", "-c", [[timeout 300 "$0" -e "$1" & while flock -n lock true; do sleep 0.01; done
            kill -INT $!; wait $!; flock --wait 20 lock true]], support.executable,
            [[study.sweep({ n = { 1 } }, function() os.execute "exec flock --no-fork lock sleep 40" end)]],
        }, { cwd = folder.path })
        assert.matches("interrupted", run.errors)
        assert.equal(0, run.code)
    end)
end)
