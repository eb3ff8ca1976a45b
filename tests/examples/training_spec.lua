local support = require "tests.support"

local run_example = support.run_example

local function numbers(output, pattern)
    local first, second = output:match(pattern)
    return assert(tonumber(first), output), tonumber(second)
end

describe("the examples of training", function()
    it("sgd.lua approaches the theory", function()
        local output = run_example "sgd"
        local optimal, trained = numbers(output, "optimal cost (%S+), trained cost (%S+)")
        support.near(0.060603, optimal, 1e-6)
        support.close(optimal, trained, 2e-3)
        assert.is_true(numbers(output, "distance (%S+)") < 0.02)
    end)

    it("memory.lua remembers its start only at λ = 0", function()
        local output = run_example "memory"
        assert.is_true(numbers(output, "= 0: first layers differ by (%S+)") > 1)
        assert.is_true(numbers(output, "= 0.01: first layers differ by (%S+)") < 1e-5)
    end)

    it("traps.lua finds a spurious minimum, and leaves a saddle at the predicted rate", function()
        local output = run_example "traps"
        local _, minima = output:gsub("\n +[%d.]+ +[%d.]+ +0 +%d+ +[%d.]+%%", "")
        assert.is_true(minima >= 2)
        local measured, predicted = numbers(output, "growth rate (%S+), predicted (%S+)")
        support.close(predicted, measured, 0.01)
        local before, after = numbers(output, "saddle of cost (%S+) to a point of cost (%S+) and index 0")
        assert.is_true(after < before)
    end)

    it("tanh.lua learns what a linear network cannot", function()
        local output = run_example "tanh"
        assert.is_true(numbers(output, "tanh: error (%S+)") < numbers(output, "linear: error (%S+)") / 5)
    end)
end)
