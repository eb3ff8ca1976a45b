local limits = require "tests.limits.support"
local workspace = require "tests.study.workspace"

local shell = limits.shell

describe("standard output that cannot be written", function()
    it("is an error in print, also in a worker and a study", function()
        local work <close> = workspace {
            ["s.lua"] = "print(1)",
            ["sweep.lua"] = "study.sweep({ n = { 1, 2 } }, function() print(1) return {} end)",
        }
        local full = "print: cannot write to standard output: No space left on device"
        shell(work, 1, '"$COSTATE" s.lua >/dev/full', "s.lua:1: " .. full)
        shell(work, 1, '"$COSTATE" sweep.lua >/dev/full', full)
        shell(work, 1, '"$COSTATE" --help >/dev/full', full)
        shell(work, 1, '"$COSTATE" examples >/dev/full', full)
        shell(work, 1, '"$COSTATE" run s.lua >/dev/full', full)
        assert.equal("1\n", work:read("s.results/failed/output.txt"))
        shell(work, 1, '"$COSTATE" run sweep.lua >/dev/full', "standard output could not be written")
        shell(work, 2, '"$COSTATE" pack s.lua && "$COSTATE" verify s.study >/dev/full', full)
    end)

    it("is an error at the end, if io.write lost it", function()
        local work <close> = workspace { ["s.lua"] = "io.write(1)", ["exit.lua"] = "io.write(1) os.exit(0)" }
        for _, words in ipairs { "s.lua", "exit.lua", "run s.lua" } do
            shell(work, 1, ('"$COSTATE" %s >/dev/full'):format(words), "standard output could not be written")
        end
    end)

    it("stops an endless script when the pipe closes", function()
        local work <close> = workspace { ["s.lua"] = "while true do print(1) end" }
        shell(work, 1, '"$COSTATE" s.lua | head -1', "print: cannot write to standard output: Broken pipe")
        shell(work, 1, 'mkdir tmp; TMPDIR=tmp "$COSTATE" pack s.lua | head -1', "Broken pipe", "nothing was packed")
        shell(work, 0, "rmdir tmp")
        shell(work, 141, [["$COSTATE" -e 'while true do io.write(1) end' | head -c 1]], "cannot write: Broken pipe")
    end)

    it("does not go into the next file that is opened, if it is closed", function()
        local work <close> = workspace { ["s.lua"] = 'local file = io.open("data", "w") print(1)' }
        shell(work, 1, '"$COSTATE" s.lua >&-', "cannot write to standard output")
        assert.equal("", work:read("data"))
    end)
end)

describe("the REPL past the limit on a file's size", function()
    it("keeps its history and an earlier transcript whole", function()
        local old = ("x = 1\n"):rep(170)
        local work <close> = workspace {
            ["costate/history"] = old, ["s.lua"] = old, input = ("x = '%s'\n:save! s.lua\n"):format(("a"):rep(2000)),
        }
        work:write("add.lua", 'require("vm.repl.history").append "y = 12345"')
        shell(work, 1, 'ulimit -f 1; XDG_STATE_HOME=$PWD "$COSTATE" add.lua', "history: File too large")
        shell(work, 0, 'ulimit -f 1; "$COSTATE" -i <input', "cannot write s.lua: File too large")
        assert.same({ old, old }, { work:read("costate/history"), work:read("s.lua") })
    end)
end)
