local support = require "tests.support"
local workspace = require "tests.study.workspace"

local function draw(_, rng) return { x = rng:normal(), y = math.random(), z = random.new():uniform() } end

describe("study.sweep", function()
    it("runs a grid in order, or a list of cases", function()
        local rows = study.sweep({ b = matrix { 1, 2 }, a = { "x", "y" }, c = 7 },
            function(case) return case.a .. case.b end)
        assert.same({ "x1.0", "x2.0", "y1.0", "y2.0" }, rows:column("value"))
        assert.same({ a = "y", b = 1, c = 7, value = "y1.0" }, rows[3])
        assert.same({ 4, 9 },
            study.sweep({ { n = 2 }, { n = 3 } }, function(case) return case.n ^ 2 end):column("value"))
        support.fails(function() study.sweep({ n = {} }, draw) end, "n has no values")
        support.fails(function() study.sweep({ 1, 2 }, draw) end, "case 1 must be a table")
        local many = matrix.linspace(0, 1, 1000)
        support.fails(function() study.sweep({ a = many, b = many, c = many }, draw) end, "past the limit")
    end)

    it("gives each case a stream of its own, whatever the workers or the other cases", function()
        local alone = study.sweep({ n = { 1, 2, 2, 3 } }, draw, { seed = 5, jobs = 1 })
        assert.same(alone, study.sweep({ n = { 1, 2, 2, 3 } }, draw, { seed = 5, jobs = 3 }))
        assert.same(alone[4], study.sweep({ n = { 3 } }, draw, { seed = 5 })[1])
        assert.not_equal(alone[2].x, alone[3].x)
        assert.not_equal(alone[1].x, study.sweep({ n = { 1 } }, draw, { seed = 6 })[1].x)
    end)

    it("starts every case from the same variables", function()
        local count, seen, A, shared = 0, {}, matrix.zeros(1, 1), { 0 }
        local step = coroutine.wrap(function() for i = 1, 9 do coroutine.yield(i) end end)
        for _, change in ipairs {
            function() count = count + 1 return count end,
            function() return step() end,
            function() table.insert(seen, true) return #seen end,
            function() A[1][1] = A(1) + 1 return A(1) end,
            function(case) case.t[1] = case.t[1] + 1 return case.t[1] end,
        } do
            assert.same({ 1, 1, 1 },
                study.sweep({ n = { 1, 2, 3 }, t = { shared } }, change, { jobs = 1 }):column("value"))
        end
    end)

    it("reports the cases that fail, keeps the others, and exits with 1", function()
        local work <close> = workspace { ["s.lua"] = [[
            local outer = random.new(1)
            print(#study.record("rows", study.sweep({ n = { 1, 2, 3, 4, 5, 6, 7 } }, function(case)
                if case.n == 2 then error("boom") end
                if case.n == 3 then os.execute("kill -9 $PPID") end
                if case.n == 4 then return outer:normal() end
                if case.n == 5 then study.record("x", 1) end
                return { n = case.n == 6 and 0 or case.n }
            end)) .. " rows")]] }
        for _, words in ipairs { { "s.lua" }, { "run", "s.lua" } } do
            work:expect(1, words, "case 2 of 7 (n = 2) failed: s.lua:3: boom", "(n = 3) failed: its worker was ended",
                "stream made outside", "inside a case", "another 'n'", "2 rows")
        end
        assert.same({ { n = 1 }, { n = 7 } }, work:json "s.results/records.json".rows.value)
    end)

    it("filters, groups, averages, plots and saves its rows", function()
        local folder <close> = support.folder()
        local rows = study.sweep({ a = { 1, 2 }, k = { 1, 2, 6 } }, function(case)
            return { x = case.a * case.k, odd = case.k == 1, M = case.k * matrix.eye(1) }
        end)
        assert.same({ 2, 4, 12 }, rows:where { a = 2 }:column("x"))
        assert.same({ 2, 3 }, { #rows:group("a"), #rows:group("k") })
        local mean = rows:mean("a")[1]
        assert.same({ 3, 3, 1 / 3, 3 }, { mean.cases, mean.x, mean.odd, mean.M(1) })
        support.near({ math.sqrt(7), math.sqrt(7 / 3) }, { mean.x_std, mean.x_error }, 1e-15)
        support.fails(function() rows:mean("aa") end, "did you mean 'a'")
        assert.matches("^6 rows\n +a +k", tostring(rows))
        assert.matches("a = 2", plot(rows, { x = "k", y = "x", by = "a" }):render("svg"))
        assert.matches("^a,k,.*odd,x\n1,1,1[.0]*,true,1\n", support.read(rows:save(folder "rows.csv")))
    end)
end)

describe("a sweep under costate run", function()
    local STUDY = [[
        local params = study.params { log = "", scale = 1 }
        local offset = require "offset" + tonumber(io.lines "data.txt"()) + (os.getenv "OFFSET" or 0)
        study.record("rows", study.sweep({ n = { 1, 2, 3, 4, 5, 6 } }, function(case, rng)
            io.open(params.log, "a"):write(case.n):close()
            if case.n == 4 and os.execute("test -e stop") then os.execute(". ./stop") end
            print("case", case.n)
            io.open("all.txt", "a"):write(case.n)
            return params.scale * rng:normal() + offset + (case.n == 6 and require "late" or 0)
        end))]]
    local function prepare()
        local work = workspace { ["s.lua"] = STUDY, ["offset.lua"] = "return 0", ["late.lua"] = "return 0",
            ["data.txt"] = "0" }
        -- Runs the study, and says which cases were computed.
        return work, function(code, words)
            work:write("log", "")
            work:expect(code, { "run", "s.lua", "--set", "log=" .. work.folder "log",
                env = words.env, table.unpack(words) })
            local cases = { work:read "log":byte(1, -1) }
            table.sort(cases)
            return string.char(table.unpack(cases))
        end
    end
    local function assert_same_results(work, a, b)
        for _, name in ipairs { "/records.json", "/output.txt", "/tables/sweep-1.csv", "/files/all.txt" } do
            assert.equal(work:read(a .. name), work:read(b .. name))
        end
    end

    for signal, code in pairs { KILL = 137, INT = 1 } do
        it("resumes to the same bits after SIG" .. signal, function()
            local workspace_, run = prepare()
            local work <close> = workspace_
            run(0, { "--out", "whole", "--jobs", "3" })
            assert.equal("123456", work:read "whole/files/all.txt")
            -- Once three cases are stored, the fourth signals the command, which is its worker's grandparent.
            work:write("stop", ([[parent() { cut -d " " -f 4 /proc/$1/stat; }
                until [ $(cat s.results/.costate/cases/*/*/* | grep -ao printed | wc -l) = 3 ]; do sleep 0.01; done
                kill -%s $(parent $(parent $PPID)); while kill -0 $PPID && [ $(parent $$) = $PPID ]; do sleep 0.01; done
                ]]):format(signal))
            assert.equal("1234", run(code, { "--jobs", "1" }))
            os.remove(work.folder "stop")
            assert.equal("456", run(0, {}))
            assert_same_results(work, "whole", "s.results")
        end)
    end

    it("ignores a stored case that is cut short or damaged", function()
        local workspace_, run = prepare()
        local work <close> = workspace_
        run(0, { "--jobs", "1" })
        work:python 'import glob; p = glob.glob("s.results/.costate/cases/*/*/cases")[0]; b = open(p, "rb").read(); \z
            open(p, "wb").write(b[:-3])'
        assert.equal("6", run(0, {}))
    end)

    it("notices every change to code, data, parameters and the environment", function()
        local workspace_, run = prepare()
        local work <close> = workspace_
        assert.same({ "123456", "" }, { run(0, {}), run(0, {}) })
        for name, text in pairs { ["s.lua"] = STUDY .. " ", ["offset.lua"] = "return 1", ["data.txt"] = "1" } do
            work:write(name, text)
            assert.equal("123456", run(0, {}))
        end
        work:write("late.lua", "return 1")
        assert.equal("6", run(0, {}))
        assert.equal("123456", run(0, { "--set", "scale=2" }))
        assert.equal("123456", run(0, { env = { "OFFSET=1" } }))
        assert.same({ "", "123456" }, { run(0, {}), run(0, { "--fresh" }) })

        work:write("other", support.read(support.executable) .. "another build")
        support.run { "chmod", "+x", work.folder "other" }
        local other = support.run({ "./other", "run", "s.lua", "--set", "log=" .. work.folder "log" },
            { cwd = work.folder.path })
        assert.same({ 0, 12 }, { other.code, #work:read "log" })
    end)

    it("notices a changed value that came from another program", function()
        local work <close> = workspace { n = "1", ["s.lua"] = [[
            given = { io.popen("cat n"):read "n" }
            print(study.sweep({ k = { 1 } }, function() return given[1] end)[1].value)]] }
        work:expect(0, { "run", "s.lua" })
        work:expect(0, { "run", "s.lua" }, "done already")
        work:write("n", "2")
        assert.equal("2\n", work:expect(0, { "run", "s.lua" }).output)
    end)

    it("splits over shards, which a plain run merges", function()
        local workspace_, run = prepare()
        local work <close> = workspace_
        run(0, { "--out", "whole" })
        assert.same({ "25", "14", "" },
            { run(0, { "--shard", "2/3" }), run(0, { "--shard=1/3" }), run(0, { "--shard=1/3" }) })
        assert.is_false(work:has "s.results/manifest.json")
        assert.same({ "36", "" }, { run(0, { "--shard", "3/3" }), run(0, {}) })
        assert_same_results(work, "whole", "s.results")
        work:expect(2, { "run", "s.lua", "--shard", "0/3" }, "from 1 to N")
    end)

    it("shows a terminal the time that is left", function()
        local work <close> = workspace { ["s.lua"] = [[
            study.sweep({ n = { 1, 2 } }, function() os.execute("sleep 0.6") end)]] }
        assert.matches("sweep%-1 %[#+%-+%] 1/2, %d+ s left",
            work:python(('import pty; pty.spawn([%q, "run", "s.lua"])'):format(support.executable)))
    end)

    it("returns results of a type that only the workers have made", function()
        local work <close> = workspace { ["s.lua"] = [[
            print(study.sweep({ n = 1 }, function() return study.sweep({ k = { 1, 2 } }, type) end)[1].value:mean())
            local rows = study.sweep({ R = 2 }, function(case)
                return critical.solve(flow.problem { R = case.R, lambda = 0.1 }):stability()
            end)
            print(rows[1].value)]] }
        for _ = 1, 2 do work:expect(0, { "run", "s.lua" }, "1 row\n", "minimum: index 0") end
    end)

    it("names in its table what no cell can hold", function()
        local work <close> = workspace { ["s.lua"] = [[
            study.sweep({ f = { math.sin } }, function() return { A = matrix.eye(20), v = { 1, true } } end)]] }
        work:expect(0, { "run", "s.lua" })
        assert.equal("f,A,v[1],v[2]\na function,a 20x20 matrix,1,true\n",
            (work:read "s.results/tables/sweep-1.csv":gsub('"', "")))
    end)

    it("runs 100,000 cases", function()
        local work <close> = workspace { ["s.lua"] = [[
            local rows = study.sweep({ n = matrix.linspace(1, 1e5, 1e5) }, function(case) return 2 * case.n end)
            print(#rows, rows[#rows].value)]] }
        work:expect(0, { "run", "s.lua" }, "100000\t200000")
    end)
end)
