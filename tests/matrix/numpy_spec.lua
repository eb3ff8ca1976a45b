local json = require "dkjson"
local support = require "tests.support"

describe("the matrix library", function()
    local folder, count

    setup(function()
        local answers = {}
        folder, count = support.folder(), 0
        for k, group in ipairs(require "tests.matrix.numpy_cases") do
            local expressions = {}
            for i, case in ipairs(group.cases) do expressions[i] = case[2] end
            local run = support.run({ "/usr/bin/python3", "tests/matrix/numpy_answers.py" },
                { input = json.encode { shapes = group.shapes, expressions = expressions } })
            assert.equal(0, run.code, run.errors)
            answers[k], count = run.output, count + #group.shapes * #expressions
        end
        support.write(folder "answers", table.concat(answers))
    end)

    teardown(function() local _ <close> = folder end)

    for _, isa in ipairs { "portable", "avx2", "avx512" } do
        it("agrees with NumPy and SciPy, up to " .. isa, function()
            local run = support.costate({ "tests/matrix/numpy_compare.lua", folder "answers" },
                { env = { "COSTATE_KERNELS=" .. isa } })
            assert.equal(count .. "\n", run.output .. run.errors)
        end)
    end
end)
