local support = require "tests.support"
local workspace = require "tests.study.workspace"

describe("costate run", function()
    it("writes records that round-trip in strict JSON", function()
        local work <close> = workspace { ["s.lua"] = [[
            study.record("all", { 0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, 3, 3.0, 0 / 0, 1 / 0, -1 / 0 })
            study.record("A", matrix { { 1, 2 }, { 3, 4 } })
            study.record("text", "λ\n\"\255")
            study.record("rows", { { n = 1, v = { 1, 2 } }, { n = 2 } })
            print("one") io.write("two\n") io.stdout:write("three")]] }
        assert.equal("one\ntwo\nthree", work:expect(0, { "run", "s.lua" }).output)
        assert.equal("one\ntwo\nthree", work:read "s.results/output.txt")
        assert.equal("n,v[1],v[2]\n1,1,2\n2,,\n", (work:read "s.results/tables/rows.csv":gsub('"', "")))
        work:python [=[
import json
r = json.load(open("s.results/records.json", encoding="utf-8"), parse_constant=lambda word: 1 / 0)
expected = [0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, 3, 3.0, "NaN", "Infinity", "-Infinity"]
assert repr(r["all"]["value"]) == repr(expected)
assert r["A"]["value"] == [[1, 2], [3, 4]] and r["text"]["value"] == "\u03bb\n\"\\xFF"
]=]
    end)

    it("records the library's results by their public fields", function()
        local work <close> = workspace { ["s.lua"] = [[
            local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
            local p = study.record("point", critical.solve(net, { guess = -4.7 * net.R }))
            study.record("fit", fit.gram(matrix.eye(2), 2 * matrix.eye(2), { lambda = 1 }))
            study.record("stability", p:stability())
            study.record("branch", critical.trace(p, { lambda = { 1e-3, 1 } }))]] }
        work:expect(0, { "run", "s.lua" })
        local records = work:json "s.results/records.json"
        assert.same({ 0.05, 2 }, { records.point.value.lambda, #records.point.value.C })
        assert.equal(records.stability.value.index, records.point.value.index)
        support.near(records.fit.value.W, matrix(records.fit.value.Z).T * matrix(records.fit.value.Z), 1e-12)
        support.near(0.14538710929872, records.branch.value.folds[1].lambda, 1e-10)
    end)

    it("names what cannot be recorded", function()
        local loop = {}
        loop.self = loop
        support.fails(function() study.record("x", { a = { print } }) end, "x.a[1] is a function")
        support.fails(function() study.record("x", loop) end, "holds itself")
        support.fails(function() study.record("x", 1, { tolerence = 1 }) end, "did you mean 'tolerance'")
        local work <close> = workspace { ["s.lua"] = 'study.record("x", 1) study.record("x", 2)' }
        work:expect(1, { "run", "s.lua" }, "s.lua:1: study.record: 'x' is recorded already")
    end)

    it("lists the hash of all that was read, and nothing private", function()
        local work <close> = workspace {
            ["in/s.lua"] = [[study.params { file = "" }
                print(require "lib.m", dofile "d.lua", io.lines "a.txt"(), io.open(arg[1]):read "a",
                    os.getenv "SECRET")]],
            ["in/lib/m.lua"] = "return 1", ["in/d.lua"] = "return 2", ["in/a.txt"] = "abc", ["in/unread"] = "",
                far = "",
        }
        work:expect(0, { "run", "in/s.lua", work.folder "far", "--set", "file=" .. work.folder "far",
            env = { "SECRET=hunter2", "LUA_PATH=/nowhere/?.lua" } }, "1\t2\tabc")
        local manifest, text = work:json "s.results/manifest.json", work:read "s.results/manifest.json"
        assert.equal("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", manifest.inputs["a.txt"])
        assert.truthy(manifest.inputs["s.lua"] and manifest.inputs["lib/m.lua"] and manifest.inputs["d.lua"])
        assert.matches('"included/%x+/far"', text)
        assert.same({ 1, costate.version }, { manifest.machine.blas_threads, manifest.versions.costate })
        for _, secret in ipairs { work.folder.path, "hunter2", "unread", '"/' } do
            assert.is_nil(text:find(secret, 1, true))
        end
    end)

    it("checks --set against the parameters", function()
        local work <close> = workspace { ["none.lua"] = "", ["s.lua"] = [[
            study.params { lambda = 0.5, n = 2, on = true, name = "a", list = { 1, 2 }, R = matrix.eye(2) }]] }
        work:expect(0, { "run", "s.lua", "--set", "lambda=1", "--set", "n=1e3", "--set", "on=false", "--set", "name=7",
            "--set", "list=3, 4.5", "--set", "R={{1,2},{3,4}}" })
        assert.same({ lambda = 1, n = 1000, on = false, name = "7", list = { 3, 4.5 }, R = { { 1, 2 }, { 3, 4 } } },
            work:json "s.results/manifest.json".parameters)
        for setting, phrase in pairs {
            ["lamda=1"] = "did you mean 'lambda'", ["lambda=big"] = "must be a number", ["on=1"] = "true or false",
            ["list=1,x"] = "each a number", ["list={1,2"] = "a list", ["R={{1},{2,3}}"] = "a matrix", n = "NAME=VALUE",
        } do
            work:expect(1, { "run", "s.lua", "--set", setting }, phrase)
        end
        work:expect(1, { "run", "none.lua", "--set", "n=1" }, "declared no parameters")
        work:expect(2, { "run", "s.lua", "--jobs", "0" }, "positive whole number")
    end)

    it("fixes math.random, unseeded streams, pairs, next and sort", function()
        local work <close> = workspace { ["s.lua"] = [[
            local t, set = { 10, 20, z = 1, a = 2, [true] = 3, [2.5] = 4 }, {}
            for key in pairs(t) do io.write(tostring(key), " ") end
            for key in next, t do t[key] = nil io.write(tostring(key), " ") end
            for i = 1, 9 do set[{ id = i }] = true end
            for key in pairs(set) do io.write(key.id) end
            local list = {}
            for i = 1, 500 do list[i] = i end
            table.sort(list, function(a, b) return a % 2 < b % 2 end)
            assert(list[1] == 2 and list[250] == 500 and list[251] == 1 and list[500] == 499)
            math.randomseed()
            print(next(t), math.random(), random.new():normal())]] }
        local first = work:expect(0, { "run", "s.lua" }, "1 2 2.5 a z true 1 2 2.5 a z true 123456789nil")
        assert.equal(first.output, work:expect(0, { "run", "s.lua" }).output)
    end)

    it("keeps earlier results when a run fails, and files that the user added", function()
        local work <close> = workspace { ["s.lua"] = 'study.record("x", 1) io.open("old.txt", "w"):write("old")' }
        work:expect(0, { "run", "s.lua" })
        work:write("s.results/files/mine.txt", "mine")
        for _, ending in ipairs { 'error("boom")', "os.exit(3)", 'os.execute("kill -9 $PPID")', "x = = 1" } do
            work:write("s.lua", 'study.record("x", 2) io.open("old.txt", "w"):write("new") ' .. ending)
            work:expect(1, { "run", "s.lua" }, "s.results/failed/report.html")
            assert.same({ 1, "old" },
                { work:json "s.results/records.json".x.value, work:read "s.results/files/old.txt" })
        end
        work:write("s.lua", 'study.record("x", 3) os.exit(0)')
        work:expect(0, { "run", "s.lua" })
        assert.same({ 3, "mine" }, { work:json "s.results/records.json".x.value, work:read "s.results/files/mine.txt" })
        assert.is_false(work:has "s.results/failed" or work:has "s.results/files/old.txt")
    end)

    it("leaves alone a folder that it did not make, or that another run is writing", function()
        local work <close> = workspace { ["mine/report.html"] = "mine", ["s.lua"] = ([[
            if not arg[1] then os.execute(%q .. " run s.lua inner") end]]):format(support.executable) }
        work:expect(1, { "run", "s.lua", "--out", "mine" }, "costate did not make it")
        work:expect(1, { "run", "s.lua", "--out", "s.lua" }, "costate did not make it")
        assert.equal("mine", work:read "mine/report.html")
        work:expect(0, { "run", "s.lua" }, "another costate run is writing")
    end)

    it("writes a report that holds its figures, and users' text as text", function()
        local work <close> = workspace { ["s.lua"] = [[
            local text = "<script>alert(1)</script>"
            study.params { p = text }
            study.note("# Title\n**bold** " .. text .. " [link](javascript:alert(1))\n\n" .. text)
            study.record(text, { [text] = text })
            study.sweep({ name = { text } }, function() print(text) return 1 end):save("<b>.csv")
            plot.lines { y = { 1, 2 }, title = text }:save("<i>.pdf")
            plot.lines { y = { 1, 2 } }:save("deep/f.png")]] }
        work:expect(0, { "run", "s.lua" })
        local page = work:read "s.results/report.html"
        for _, phrase in ipairs { "<title>Title", "<strong>bold", "image/png;base64,iVBOR", "data:image/svg+xml" } do
            assert.truthy(page:find(phrase, 1, true), phrase)
        end
        for _, phrase in ipairs { "<script", 'href="java', "<b>", "<i>", "omitted" } do
            assert.is_nil(page:find(phrase, 1, true), phrase)
        end
    end)
end)
