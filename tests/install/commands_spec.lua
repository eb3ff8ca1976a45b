local lfs = require "lfs"
local support = require "tests.support"

local function succeeds(folder, ...)
    local run = support.costate({ ... }, { cwd = folder.path })
    assert.equal(0, run.code, run.errors)
    return run.output
end

local function refuses(folder, phrase, ...)
    local run = support.costate({ ... }, { cwd = folder.path })
    assert.equal(1, run.code)
    assert.matches(phrase, run.errors, 1, true)
end

describe("costate new", function()
    it("writes a study that runs, packs and verifies", function()
        local folder <close> = support.folder()
        assert.matches("costate run turn/turn.lua", succeeds(folder, "new", "turn"), 1, true)
        succeeds(folder, "run", "turn/turn.lua", "--set", "angle=0.001", "--set", "lambdas=0.5,1")
        -- Near the identity the problem is ridge regression, which leaves λ / (1 + λ) of the way undone.
        local rows = support.read_json(folder "turn.results/records.json").minima.value
        assert.equal(2, #rows)
        for _, row in ipairs(rows) do
            support.close(math.sqrt(2) * 0.001 * row.lambda / (1 + row.lambda), row.miss, 1e-5)
        end
        assert.matches("<svg", support.read(folder "turn.results/files/cost.svg"))
        succeeds(folder, "pack", "turn/turn.lua")
        assert.matches("is reproduced", succeeds(folder, "verify", "turn.study"))
    end)

    it("takes a file, a nested folder, the current folder and a name with spaces", function()
        local folder <close> = support.folder()
        succeeds(folder, "new", "alone.lua")
        assert.matches("costate run alone.lua", support.read(folder "alone.lua"), 1, true)
        assert.is_nil(lfs.attributes(folder ".luarc.json"))
        succeeds(folder, "new", "a/b/")
        succeeds({ path = folder "a" }, "new", ".")
        assert.truthy(lfs.attributes(folder "a/b/b.lua") and lfs.attributes(folder "a/a.lua"))
        assert.matches("run '5% of it/5% of it.lua'", succeeds(folder, "new", "5% of it"), 1, true)
        assert.truthy(loadfile(folder "5% of it/5% of it.lua"))
    end)

    it("never overwrites", function()
        local folder <close> = support.folder()
        lfs.mkdir(folder "mine")
        support.write(folder "mine/.luarc.json", "{}")
        succeeds(folder, "new", "mine")
        support.write(folder "mine/mine.lua", "edited")
        refuses(folder, "mine/mine.lua exists", "new", "mine")
        refuses(folder, "mine/mine.lua exists", "new", "mine/mine.lua")
        refuses(folder, "is no folder", "new", "mine/.luarc.json")
        lfs.link("absent", folder "link.lua", true)
        refuses(folder, "link.lua exists", "new", "link.lua")
        assert.equal("edited", support.read(folder "mine/mine.lua"))
        assert.equal("{}", support.read(folder "mine/.luarc.json"))
    end)

    it("refuses a name that would break the script", function()
        local folder <close> = support.folder()
        refuses(folder, "printable text", "new", "")
        refuses(folder, "printable text", "new", "two\nlines")
    end)
end)

describe("costate examples", function()
    it("lists and copies every example, byte for byte", function()
        local folder <close> = support.folder()
        local listing = "\n" .. succeeds(folder, "examples")
        succeeds(folder, "examples", "--all", "--out", "all")
        for file in lfs.dir(support.root .. "/examples") do
            local name = file:match("(.*)%.lua$")
            if name then
                assert.matches("\n" .. name .. "\n    %S", listing)
                assert.equal(support.read(support.root .. "/examples/" .. file), support.read(folder("all/" .. file)))
            end
        end
    end)

    it("copies nothing if one would replace an edited file", function()
        local folder <close> = support.folder()
        succeeds(folder, "examples", "poster")
        succeeds(folder, "examples", "poster.lua")
        support.write(folder "poster.lua", "edited")
        refuses(folder, "poster.lua exists", "examples", "shear", "poster")
        assert.equal("edited", support.read(folder "poster.lua"))
        assert.is_nil(lfs.attributes(folder "shear.lua"))
    end)

    it("suggests a name", function()
        local folder <close> = support.folder()
        refuses(folder, "did you mean 'poster'?", "examples", "psoter")
        refuses(folder, "--out needs", "examples", "--out", "there")
    end)
end)

describe("the man page", function()
    local page = support.read(support.root .. "/docs/costate.1"):gsub("\\%-", "-")
    local usage = support.costate({ "--help" }).output

    it("has every option of costate --help", function()
        local section = page:match("\n%.SH OPTIONS(.-)\n%.SH")
        for option in usage:gmatch("\n  (%-%S*)") do
            assert.matches("\n%.B%u? " .. option:gsub("%-", "%%-") .. "%s", section)
        end
    end)

    it("has every command, as costate --help does, with each of its options", function()
        for file in lfs.dir(support.root .. "/vm/commands") do
            local name = file:match("(.*)%.lua$")
            if name then
                assert.matches("\n  " .. name .. " ", usage)
                local section = assert(page:match('\n%.SS "costate ' .. name .. '[ "](.-)\n%.S[SH]'), name)
                for option in support.costate({ name, "--help" }).output:gmatch("%[(%-%-?%a+)") do
                    assert.truthy(option == "-h" or section:find(option, 1, true), name .. " " .. option)
                end
            end
        end
    end)
end)
