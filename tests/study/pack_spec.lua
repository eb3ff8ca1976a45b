local support = require "tests.support"
local workspace = require "tests.study.workspace"

local function packed(script, files)
    local work = workspace(files)
    work:write("s.lua", script)
    work:expect(0, { "pack", "s.lua" })
    return work
end

-- Verifies a copy of s.study that the Python code has changed.
local function verify_altered(work, code, change, ...)
    work:alter("s.study", "t.study", change)
    work:expect(code, { "verify", "t.study" }, ...)
end

describe("pack, verify and unpack", function()
    local STUDY = [[
        local params = study.params { scale = 1 }
        study.record("sum", params.scale * (tonumber(io.lines "data/x.txt"()) + require "m"))
        study.record("loose", 0.25, { tolerance = 1e-3 })
        study.record("residual", 1e-16)
        study.record("tiny", 1e-20, { absolute = 0 })
        study.record("A", matrix { { 1e6, 0 }, { 0.5, 0 / 0 } })
        study.record("seconds", costate.now(), { compare = false })]]
    local FILES = { ["data/x.txt"] = "1.5", ["m.lua"] = "return 2", unread = "" }

    it("keep reading version 1 of the format", function()
        local work <close> = workspace()
        work:expect(0, { "verify", support.root .. "/tests/study/version-1.study" }, "is reproduced")
    end)

    it("make an ordinary zip of what was read and made, the same each time", function()
        local work <close> = packed('print(io.lines "data/x.txt"())', FILES)
        assert.equal("manifest.json output.txt records.json report.html source/data/x.txt source/s.lua\n",
            work:python 'import zipfile; print(*zipfile.ZipFile("s.study").namelist())')
        work:expect(0, { "pack", "s.lua", "-o", "again.study" })
        assert.equal(work:read "s.study", work:read "again.study")
        work:expect(1, { "pack", "s.lua", "-o", "m.lua" }, "is no .study file")
    end)

    it("name a changed script, data file or number", function()
        local work <close> = packed(STUDY, FILES)
        verify_altered(work, 0, "", "8 recorded values agree exactly")
        verify_altered(work, 1, 'files["source/s.lua"] += b" "', "source/s.lua was changed")
        verify_altered(work, 1, 'files["source/data/x.txt"] = "2.5"', "source/data/x.txt was changed",
            "record 'sum': packed 3.5, rerun 4.5; off by 1")
        verify_altered(work, 1, 'del files["source/m.lua"]', "source/m.lua was removed")
        verify_altered(work, 1, 'files["report.html"] += b"!"', "report.html was changed")
        verify_altered(work, 1, [[replace("manifest.json", b'"scale": 1', b'"scale": 2')]], "parameter 'scale'")
    end)

    it("compare each record by its tolerance", function()
        local work <close> = packed(STUDY, FILES)
        local function with(code, old, new, ...)
            verify_altered(work, code, ('replace("records.json", b%q, b%q); rehash()'):format(old, new), ...)
        end
        with(0, "3.5", "3.5000000000001")
        with(1, "3.5", "3.500001", "record 'sum'", "off by 1e-06")
        with(0, "0.25", "0.2505")
        with(1, "0.25", "0.252", "record 'loose'")
        with(0, "1e-16", "-3e-15")
        with(1, "1e-20", "2e-20", "record 'tiny'")
        with(0, "1000000.0, 0.0", "1000000.0, 1e-10")
        with(1, "[0.5,", "[0.501,", "record 'A'[2][1]")
        with(1, '"NaN"', "1", "record 'A'[2][2]")
        with(1, '"sum"', '"total"', "record 'total': the rerun lacks it")
    end)

    it("compare printed numbers and saved tables when nothing is recorded", function()
        local work <close> = packed [[
            print("cost 0.125, residual 1.1e-16, x2 at 0.333333")
            study.sweep({ n = { 1, 2 } }, function(case) return case.n / 8 end):save("t.csv")]]
        local function with(code, name, old, new, ...)
            verify_altered(work, code, ("replace(%q, b%q, b%q); rehash()"):format(name, old, new), ...)
        end
        with(0, "output.txt", "1.1e-16", "  0")
        with(0, "output.txt", "0.333333", "0.333334")
        with(1, "output.txt", "0.125", "0.126", "output.txt, line 1: packed 0.126, rerun 0.125")
        with(1, "output.txt", "cost", "gain", "output.txt, line 1")
        with(1, "files/t.csv", "0.25", "0.26", "files/t.csv, line 3")
    end)

    it("do not pass a study that has nothing to compare, or cannot run", function()
        local work <close> = packed 'print("done")'
        work:expect(2, { "verify", "s.study" }, "nothing to compare")
        verify_altered(work, 2, [[files["source/s.lua"] = b"error('boom\\27[2J')"; rehash()]],
            "cannot be run", "boom?[2J")
        work:expect(2, { "verify", "s.lua" }, "no zip archive")
        work:expect(2, { "verify", "none.study" }, "No such file")
        verify_altered(work, 2, [[replace("manifest.json", b'version": 1', b'version": 2')]], "format version 2")
        verify_altered(work, 2, [[replace("manifest.json", b'": "s.lua', b'": "../s.lua')]], "damaged")
    end)

    it("give back a folder that runs, with the settings", function()
        local work <close> = packed(STUDY, FILES)
        work:expect(0, { "pack", "s.lua", "--set", "scale=2" })
        work:expect(0, { "verify", "s.study" })
        work:expect(0, { "unpack", "s.study", "--out", "copy" }, "--set scale=2")
        assert.same({ STUDY, 7 }, { work:read "copy/s.lua", work:json "copy/packed-results/records.json".sum.value })
        work:expect(0, { "run", "s.lua", cwd = "copy" })
        work:expect(1, { "unpack", "s.study", "--out", "copy" }, "no empty folder")
    end)

    it("take a file from outside the folder only if it is named", function()
        local work <close> = workspace { ["far/x.txt"] = "41", ["in/.hidden"] = "41", ["in/s.lua"] = [[
            study.record("x", io.lines(study.params { file = "../far/x.txt" }.file)() + 1)]] }
        support.run { "ln", "-s", "../far/x.txt", work.folder "in/link" }
        for number, file in ipairs { "../far/x.txt", "link", ".hidden" } do
            local words = { "pack", "in/s.lua", "-o", number .. ".study", "--set", "file=" .. file }
            work:expect(1, words, file, "--include")
            work:expect(0, { "pack", "--include", number == 3 and "in/.hidden" or "far", table.unpack(words, 2) })
        end
        work:expect(0, { "pack", "in/s.lua", "-o", "4.study", "--set", "file=" .. work.folder "far/x.txt" })
        support.run { "rm", "-r", work.folder "far", work.folder "in" }
        for number = 1, 4 do work:expect(0, { "verify", number .. ".study" }) end
        work:expect(0, { "unpack", "4.study" })
        assert.is_nil(work:read "4/packed-results/manifest.json":find(work.folder.path, 1, true))
        work:expect(0, { "unpack", "1.study" })
        work:expect(0, { "run", "1/s.lua" })
    end)

    it("refuse entries that escape, links and damaged manifests", function()
        local work <close> = packed "print(1)"
        for change, phrase in pairs {
            ['files["../out"] = ""'] = "outside its folder",
            ['files["source/a/../../../out"] = ""'] = "outside its folder",
            [('files[%q] = ""'):format(work.folder "out")] = "outside its folder",
            ['files["source/s.lua/a"] = ""'] = "both a file and a folder",
            ['i = zipfile.ZipInfo("source/l"); i.external_attr = 0o120777 << 16; files[i] = ".."'] = "is a link",
            ['files[zipfile.ZipInfo("source/s.lua")] = ""'] = "two entries",
            ['replace("manifest.json", b\'"arguments": [\', b\'"arguments": ["a", "b", null, "d"\')'] = "is damaged",
            ['files["manifest.json"] = b"{"'] = "manifest.json is damaged",
        } do
            work:alter("s.study", "t.study", change)
            work:expect(2, { "verify", "t.study" }, "is refused", phrase)
            work:expect(1, { "unpack", "t.study" }, phrase)
            assert.is_false(work:has "out" or work:has "t")
        end
    end)
end)
