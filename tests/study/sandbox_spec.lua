local workspace = require "tests.study.workspace"

local function pack(code, script, ...)
    local work <close> = workspace { ["in/s.lua"] = script, secret = "return 1", ["in/data"] = "kept" }
    local run = work:expect(code, { "pack", "in/s.lua", env = { "SECRET=1", "LUA_PATH=" .. work.folder "?" } }, ...)
    assert.same({ "return 1", "kept" }, { work:read "secret", work:read "in/data" })
    assert.is_false(work:has "made" or work:has "in/made")
    return run
end

describe("the sandbox", function()
    it("has no processes, native modules, bytecode, debug library or environment", function()
        pack(0, ([[
            assert(not (os.execute or io.popen or debug or package.loadlib or ("").dump or os.getenv("SECRET")))
            for _, name in ipairs { "debug", "lfs", "secret", "costate.native.system", "costate.access", "vm.cli" } do
                assert(not pcall(require, name), name)
            end
            assert(require "os" == os and require "costate" == costate and load("return _G")() == _G)
            assert(not load(%q, "code", "b") and not io.read())]]):format(string.dump(function() end)))
        pack(1, 'os.execute("true")', "the sandbox has no processes")
    end)

    it("reads only inside the study", function()
        for _, call in ipairs { "io.open", "io.lines", "io.input", "dofile", "loadfile", "matrix.load" } do
            pack(1, call .. ' "a/../../secret"', "outside the study's folder")
        end
        pack(1, 'package.path = "../?" require "secret"', "outside the study's folder")
        pack(1, 'io.open(("/%s"):format("no-such-file"))', "outside the study's folder")
    end)

    it("writes only inside its output", function()
        for _, call in ipairs {
            'io.open("../made", "w")', 'io.open("../secret", "r+")', 'io.output("../made")', 'os.remove("../secret")',
            'os.rename("data", "../made")', 'os.rename("../secret", "made")', 'plot { 1, 2 }:save("../made.svg")',
            'matrix.eye(2):save("../made.csv")', 'study.sweep({ n = 1 }, type):save("../made.csv")',
        } do
            pack(1, call, "outside the study's output")
        end
        pack(0, [[
            assert(not os.remove("data"))
            io.open("data", "a"):write("!"):close()
            io.open("made", "w"):close()
            assert(io.open("data"):read("a") == "kept!" and os.remove("made"))]])
    end)

    it("hides the library's metatables, and gives the study copies of its modules", function()
        pack(0, [[
            local p = critical.solve(flow.problem { R = 2, lambda = 0.1 })
            for _, value in ipairs { "", matrix.eye(1), random.new(1), io.stdout, p, plot { 1 },
                matrix, study.params {} } do
                assert(type(getmetatable(value)) ~= "table")
            end
            local mine = {}
            assert(getmetatable(setmetatable({}, mine)) == mine)
            function string.shout(text) return text:upper() end
            assert(("a"):shout() == "A")

            local record, lines, fail = study.record, plot.lines, error
            for _, module in ipairs { string, table, math, matrix, costate.import({}).plot, costate.matrix, io, _G } do
                for name in pairs(module) do module[name] = name ~= "pairs" and function() fail(name) end or pairs end
            end
            lines { y = { 1, 2 }, title = "x" }:save("f.svg")
            record("p", p)]])
    end)

    it("leads from no global or result to a module of the library", function()
        pack(0, [[
            local p = critical.solve(flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 })
            local seen = {}
            local function walk(value)
                if type(value) ~= "table" or seen[value] then return end
                seen[value] = true
                for key, item in next, value do
                    for _, name in ipairs { "guard", "replace_file", "metatable", "registry", "popen",
                        "getinfo", "__index" } do
                        assert(key ~= name, name)
                    end
                    walk(key) walk(item) walk(getmetatable(item))
                end
            end
            walk { _G, p:stability(), critical.trace(p, { lambda = { 0.01, 1 } }), plot { 1 },
                study.sweep({ n = 1 }, type) }]])
    end)

    it("lets no study write gnuplot's commands", function()
        local prefix = 'local figure, function_ = plot { 1, 2 }, function() return "plot 1" end '
        for _, attempt in ipairs {
            "figure._draw = function_", "rawset(figure, '_draw', function_)", "print(figure._options)",
            "load('return (...)._content', '=[costate] costate/plot/x.lua')(figure)", "('_content'):gsub('.+', figure)",
        } do
            pack(1, prefix .. attempt, "hides a figure's private fields")
        end
        pack(1, prefix .. [[
            local agreeable = setmetatable({}, { __eq = function() return true end })
            figure.render(setmetatable({ width = 3, height = 3, _draw = function_ }, agreeable), "svg")]],
            "self must be a figure")
    end)

    it("keeps control characters from the terminal", function()
        assert.is_nil(pack(0, 'print("\\27]0;a\\7") io.stderr:write("\\27[2J")', "?]0;a?", "?[2J").text:find("\27"))
    end)

    it("limits time, memory and files, and says how to raise the limits", function()
        local work <close> = workspace {
            ["loop.lua"] = "while true do pcall(function() while true do end end) end",
            ["case.lua"] = "study.sweep({ n = 1 }, function() while true do end end)",
            ["lapack.lua"] = "random.new(1):normal(4000, 4000):svd()",
            ["big.lua"] = "print(matrix.zeros(5000, 5000).rows)",
            ["disk.lua"] =
                'local file, text = io.open("f", "w"), ("x"):rep(1 << 20) while true do file:write(text) end',
            ["many.lua"] = 'for i = 1, 1e6 do io.open(i .. "", "w"):close() end',
        }
        for _, script in ipairs { "loop.lua", "case.lua", "lapack.lua" } do
            work:expect(1, { "pack", script, "--time", "0.2" }, "time limit of 0.2 s", "--time")
        end
        work:expect(1, { "pack", "big.lua", "--memory", "50" }, "--memory")
        work:expect(0, { "pack", "big.lua", "--memory", "500" })
        work:expect(2, { "verify", "big.study", "--memory", "50" }, "--memory")
        work:expect(1, { "pack", "disk.lua", "--memory", "10" }, "--memory")
        work:expect(1, { "pack", "many.lua" }, "10000 files")
    end)

    it("keeps to --jobs, whatever a sweep asks for", function()
        local work <close> = workspace()
        local run = work:expect(0, { "-e", [[
            require("costate.native.pool").limit_jobs(1)
            local rows = study.sweep({ n = { 1, 2, 3, 4 } }, function()
                os.execute("sleep 0.05")
                return io.open("/proc/self/stat"):read("n")
            end, { jobs = 4 })
            print(#rows:group("value"))]] })
        assert.equal("1\n", run.output)
    end)

    it("has the kernel refuse other writes too, where it can", function()
        local work <close> = workspace { ["in/a"] = "" }
        -- From inside the confinement, LeakSanitizer could not stop a thread that is outside it.
        local run = work:expect(0, { env = { "OPENBLAS_NUM_THREADS=1" }, "-e", [[
            local confined = require("vm.native.limits").confine_writes("in")
            print(confined, io.open("in/b", "w") ~= nil, io.open("out", "w") ~= nil)]] })
        if run.output:find("^false") then return pending("this kernel has no Landlock") end
        assert.equal("true\ttrue\tfalse\n", run.output)
    end)
end)
