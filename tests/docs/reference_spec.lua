local lfs = require "lfs"
local support = require "tests.support"

local function pages(folder)
    local found = {}
    for name in lfs.dir(folder) do
        if name:find("%.md$") then found[name] = support.read(folder .. "/" .. name) end
    end
    return found
end

describe("the reference", function()
    it("is what scripts/reference writes", function()
        local folder <close> = support.folder()
        local run = support.costate { "scripts/reference.lua", folder.path }
        assert(run.code == 0, run.errors)
        local fresh, kept = pages(folder.path), pages("docs/reference")
        for _, either in ipairs { fresh, kept } do
            for name in pairs(either) do
                assert(fresh[name] == kept[name], ("docs/reference/%s is stale; run scripts/reference"):format(name))
            end
        end
    end)

    it("has a heading for every function", function()
        local kept = pages("docs/reference")
        assert.matches("\n## critical.atlas\n\n`critical.atlas(net, [options]) → Atlas`", kept["critical.md"], 1, true)
        for _, topic in ipairs(require("costate.help.topics").list) do
            if topic.kind == "function" then
                assert(kept[topic.module .. ".md"]:find("# " .. topic.name .. "\n", 1, true), topic.name)
            end
        end
    end)
end)
