local support = require "tests.support"
local close, fails = support.close, support.fails

describe("the hard case", function()
    for _, case in ipairs(support.cases "matfun") do
        it(case.name, function()
            local function compute() return (costate[case.fn](case.A, case.E)) end
            if case.error then return fails(compute, case.error) end
            close(case.expected, compute(), case.tolerance)
        end)
    end
end)
