local support = require "tests.support"

local run_example = support.run_example

describe("the example", function()
    it("poster prints the folds", function()
        local output = run_example "poster"
        for _, branch in ipairs(support.cases("critical").rotation.branches) do
            if branch.fold then assert.matches(("%.12f"):format(branch.fold.lambda), output, 1, true) end
        end
    end)

    it("landscape finds the minima that the poster leaves out", function()
        assert.matches("19 found, 4 of them minima", run_example "landscape")
    end)

    it("regimes measures the first-order term", function()
        -- λ C = F (R − F) gives C = log R − λ log R / |R|², for a scalar and for a multiple of a rotation.
        local scalar, normal = run_example "regimes":match("([%d.]+) λ^1%.000.-([%d.]+) λ^1%.000")
        support.near(math.log(2) / 4, tonumber(scalar), 1e-4)
        support.near(math.sqrt(2 * (math.log(1.5) ^ 2 + 4)) / 2.25, tonumber(normal), 1e-4)
    end)

    it("shear beats the logarithm", function()
        assert.matches("norm 1%.%d+, and log R has norm 2%.000000\nminimum", run_example "shear")
    end)
end)
