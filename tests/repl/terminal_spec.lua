local json = require "dkjson"
local lfs = require "lfs"
local support = require "tests.support"

-- The editor turns the marking of pastes on before each prompt, and off when it has an input.
local PROMPT, ACCEPTED = "\27[?2004h", "\27[?2004l"
local UP, LEFT = "\27[A", "\27[D"

local function paste(text) return "\27[200~" .. text .. "\27[201~" end

-- A step is keys, after which the next prompt is awaited, or {keys, text to await}. Returns what each step printed.
local function drive(steps, options)
    options = options or {}
    local folder <close> = support.folder()
    local plan = { { text = PROMPT } }
    for _, step in ipairs(steps) do
        table.insert(plan, type(step) == "string" and { keys = step, text = PROMPT }
            or { keys = step[1], text = step[2], signals = step.signals, ["repeat"] = step.again })
    end
    if not options.ends then table.insert(plan, { keys = "\4" }) end
    local home = options.home or folder.path
    local env = { "TERM=xterm", "TERM_PROGRAM=", "NO_COLOR=1", "LC_ALL=C", "HOME=" .. home, "XDG_STATE_HOME=" }
    for _, setting in ipairs(options.env or {}) do table.insert(env, setting) end
    local run = support.run({ "/usr/bin/python3", support.root .. "/tests/repl/drive.py" }, {
        cwd = home, env = env, input = json.encode {
            command = { "env", "-u", "TMUX", support.executable }, columns = options.columns or 80, steps = plan,
        },
    })
    assert(run.code == 0, run.errors)
    local result, printed = json.decode(run.output), {}
    for position = 1, #steps do
        local output = result.outputs[position + 1]
        local _, accepted = output:find(ACCEPTED, 1, true)
        printed[position] = output:sub((accepted or 0) + 1):gsub("\27%[%?2004h$", ""):gsub("\r", ""):gsub("\n$", "")
    end
    return printed, result.code
end

describe("the REPL at a terminal", function()
    it("edits UTF-8 by the letter, whatever the locale, and leaves on Ctrl-D", function()
        local printed, code = drive { '"aλμ\127b"' .. LEFT .. LEFT .. LEFT .. "σ\r" }
        assert.equal("aσλb", printed[1])
        assert.equal(0, code)
    end)

    it("reads a block over several lines, and recalls it whole", function()
        local printed = drive { "n = 0\r", "for i = 1, 3 do\rn = n + i\rend\r", UP .. "\r", "n\r" }
        assert.equal("12", printed[4])
    end)

    it("moves between the lines of a block", function()
        assert.equal("{ 15, 2 }", drive({ "{\r1,\r2" .. UP .. "5\27[B\5}\r" })[1])
    end)

    it("takes a paste with tabs and any line ends, marked or not", function()
        local printed = drive {
            paste("local s = [[a\tb]]\r\nlocal t = s\r\t:upper()\nif t then\n\tmat\t= #t\nend\n") .. "\r",
            "t, mat\r", "if t then\r\tma\t= 'x\ty'\rend\r", "ma\r",
        }
        assert.same({ "", "A\tB\t3", "", "x\ty" }, printed)
    end)

    it("keeps a private history across restarts, which Ctrl-R searches", function()
        local folder <close> = support.folder()
        local options = { home = folder.path, env = { "XDG_STATE_HOME=" .. folder "state" } }
        drive({ "(function()\rreturn 6 * 7 end)()\r", "100 + 1\r", "'last'\r" }, options)
        assert.equal("rwx------", lfs.attributes(folder "state/costate", "permissions"))
        local printed = drive({ UP .. "\r", "\0186 * 7\r", "\018100" .. "\27[F" .. "0\r" }, options)
        assert.same({ "last", "42", "110" }, printed)
    end)

    it("works when the history cannot be written", function()
        local printed = drive({ "1\r", "2\r" }, { env = { "XDG_STATE_HOME=/dev/null/state" } })
        assert.matches("history is not saved.*1$", printed[1])
        assert.equal("2", printed[2])
    end)

    it("completes with Tab, and lists the choices without losing the input", function()
        local printed = drive {
            { "matrix.linsp\t", "ace" }, "(0, 1, 2):sum()\r", "math.max\t", { "", "math.max" }, "(1, 2)\r",
        }
        assert.equal("1.0", printed[2])
        assert.matches("^max +maxinteger$", printed[3])
        assert.equal("2", printed[5])
    end)

    it("drops the input on Ctrl-C", function()
        assert.same({ "", "", "1" }, drive { "x = 1\r", "x = 2 if x then\r\3", "x\r" })
    end)

    for name, work in pairs {
        ["a Lua loop"] = "go() while true do end",
        ["nested coroutines"] = "coroutine.wrap(function() while true do "
            .. "coroutine.resume(coroutine.create(function() go() while true do end end)) end end)()",
        ["a loop around pcall"] = "while true do pcall(function() go() while true do end end) end",
        ["C"] = "go() flow.train(flow.problem { R = matrix.eye(8), lambda = 0.1 }, { layers = 64, steps = 1e8 })",
    } do
        it("stops " .. name .. " on Ctrl-C, and keeps the variables", function()
            local printed = drive {
                "local kept = 5 function go() print('RUN' .. 'NING') end\r",
                { work .. "\r", "RUNNING" }, "\3", "kept\r",
            }
            assert.matches("interrupted", printed[3])
            assert.equal("5", printed[4])
        end)
    end

    it("takes signals in quick succession for one", function()
        local printed = drive {
            "kept = 5\r", { "print('RUN' .. 'NING') while true do end\r", "RUNNING" },
            { "", PROMPT, signals = 50 }, "\r", "kept\r",
        }
        assert.equal("5", printed[5])
    end)

    it("ends on a later Ctrl-C when the first has no answer", function()
        local stuck = "setmetatable({}, { __gc = function() print('RUN' .. 'NING') while true do end end })"
        local steps = { { stuck .. " collectgarbage()\r", "RUNNING" }, { "\3", again = true } }
        local _, code = drive(steps, { ends = true })
        assert.equal(-2, code)
    end)

    it("keeps values within the width", function()
        local printed = drive({
            "matrix.linspace(1, 2, 60):tolist()\r", "random.new(1):normal(9, 9)\r", "{ a = { b = ('x'):rep(99) } }\r",
            "critical.minimum(flow.problem { R = matrix { { 0, -1 }, { 1, 0 } }, lambda = 0.05 })\r",
            "plot.lines { y = { 1, 4, 9 } }\r",
        }, { columns = 44 })
        for _, output in ipairs(printed) do
            assert.matches("\n", output)
            for line in output:gmatch("[^\n]+") do assert(utf8.len(line) <= 44, line) end
        end
    end)

    it("uses colour unless NO_COLOR is set", function()
        local steps = { "{ 1 }\r", "error 'x'\r", "plot.lines { y = { 1, 2 } }\r" }
        for _, output in ipairs((drive(steps, { env = { "NO_COLOR=" } }))) do assert.matches("\27%[[%d;]+m", output) end
        for _, output in ipairs((drive(steps))) do assert.not_matches("\27", output) end
    end)

    it("shows a picture where the terminal takes one", function()
        local png = "iVBORw0KGgo" -- the signature of a PNG, in base64
        for setting, start in pairs {
            ["TERM=xterm-kitty"] = "\27_Ga=T,f=100,q=2,m=1;" .. png, ["TERM=foot"] = "\27P",
            ["TERM_PROGRAM=iTerm.app"] = "\27]1337;File=inline=1;size=%d+:" .. png,
        } do
            assert.matches(start, drive({ "plot(matrix { 1, 4, 9 })\r" }, { env = { "NO_COLOR=", setting } })[1])
        end
    end)
end)
