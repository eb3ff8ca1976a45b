local support = require "tests.support"

describe("examples/poster.lua", function()
    it("prints the folds, and writes the figure", function()
        local folder <close> = support.folder()
        local run = support.costate({ support.root .. "/examples/poster.lua" }, { cwd = folder.path })
        assert.equal("", run.errors)
        for _, branch in ipairs(support.cases("critical").rotation.branches) do
            if branch.fold then assert.matches(("%.12f"):format(branch.fold.lambda), run.output, 1, true) end
        end
        assert.matches("wrote poster.png", run.output)
        assert.matches("^\x89PNG", support.read(folder "poster.png"))
    end)
end)
