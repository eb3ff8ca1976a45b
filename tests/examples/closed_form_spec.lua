local fits = require "tests.fit.support"
local support = require "tests.support"

local EXAMPLE = support.root .. "/examples/closed_form.lua"

local function rows_of(run)
    assert.equal("", run.errors)
    local rows = {}
    for lambda, cost, count in run.output:gmatch("λ = (%S+)%s+cost (%S+)%s+(%d+) negative") do
        rows[tonumber(lambda)] = { cost = tonumber(cost), count = tonumber(count) }
    end
    return rows
end

describe("examples/closed_form.lua", function()
    it("finds negative eigenvalues in generated data", function()
        local rows = rows_of(support.costate { EXAMPLE })
        assert.is_true(rows[1].cost > rows[0.1].cost and rows[0.1].cost > rows[0.001].cost)
        assert.is_true(rows[0.001].count > 0)
    end)

    ;(support.shared and it or pending)("gives the known costs and counts of the olfactory data", function()
        local rows = rows_of(support.costate {
            EXAMPLE, fits.olfactory "input_glomeruli.csv", fits.olfactory "output_tufted.csv",
        })
        for _, expected in ipairs(support.read_json(fits.olfactory "expected.json")) do
            support.close(expected.closed_form, rows[expected.lambda].cost, 1e-10)
            assert.equal(expected.negative_eigenvalues, rows[expected.lambda].count)
        end
    end)
end)
