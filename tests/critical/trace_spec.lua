local support = require "tests.support"
local near, fails = support.near, support.fails

local rotation = support.cases("critical").rotation
local R = matrix(rotation.R)

local function start(n, lambda)
    return critical.solve(flow.problem { R = R, lambda = lambda or 0.01 },
        { guess = (math.pi / 2 + 2 * math.pi * n) * R })
end

describe("critical.trace", function()
    for _, case in ipairs(rotation.branches) do
        it("follows branch " .. case.n .. " of the rotation", function()
            local branch = critical.trace(start(case.n), { lambda = { 1e-3, 1 } })
            assert.equal(case.fold and 1 or 0, #branch.folds)
            if case.fold then
                near(case.fold.lambda, branch.folds[1].lambda, 1e-10)
                near(case.fold.C, branch.folds[1].C, 1e-10)
            end
            for _, expected in ipairs(case.points) do
                local found = branch:at(expected.lambda)
                assert.equal(case.fold and 2 or 1, #found)
                assert.equal(expected.lambda, found[1].lambda)
                near(expected.C, found[1].C, 1e-10)
                near(expected.cost, found[1].cost, 1e-10)
            end
            for _, p in ipairs(branch.points) do near(0, p.residual, 1e-11) end
        end)
    end

    it("tells the two sides of a fold apart, however near it", function()
        local branch = critical.trace(start(-1), { lambda = { 1e-3, 1 } })
        local fold = branch.folds[1].lambda
        local sides = branch:at(fold - 1e-11)
        assert.equal(2, #sides)
        assert.is_true(sides[1].C(2, 1) < branch.folds[1].C(2, 1) and branch.folds[1].C(2, 1) < sides[2].C(2, 1))
        assert.equal(1, #branch:at(fold))
        assert.equal(0, #branch:at(fold + 1e-11))
    end)

    it("says why it stopped", function()
        local p = start(1)
        assert.same({ "low", "high" }, critical.trace(p, { lambda = { 0.005, 0.05 } }).ends)
        assert.matches("max_steps", critical.trace(p, { lambda = { 1e-3, 1 }, max_steps = 3 }).stopped)
        assert.matches("max_cost", critical.trace(p, { lambda = { 1e-3, 1 }, max_cost = 2 }).stopped)
    end)

    it("starts at an end of the range, outside it, or at a fold", function()
        local fold = rotation.branches[3].fold.lambda
        local from_end = critical.trace(start(1), { lambda = { 0.01, 1 } })
        for _, branch in ipairs { from_end, critical.trace(start(1), { lambda = { 0.02, 1 } }),
            critical.trace(from_end.folds[1], { lambda = { 0.02, 1 } }) } do
            assert.equal(1, #branch.folds)
            near(fold, branch.folds[1].lambda, 1e-10)
            assert.equal(2, #branch:at(0.02))
        end
        fails(function() critical.trace(start(1), { lambda = { 0.5, 1 } }) end, "gets no nearer", "0.07515760234")
    end)

    it("finds the same fold without a dense Jacobian", function()
        -- The rotation in one plane, and stretches that do not interact with it in the others.
        local d = 12
        local big, guess = matrix.diag(matrix.linspace(1.1, 2, d)), matrix.zeros(d, d)
        big[1][1], big[1][2], big[2][1], big[2][2] = 0, -1, 1, 0
        guess[1][2], guess[2][1] = 1.5 * math.pi, -1.5 * math.pi
        local p = critical.solve(flow.problem { R = big, lambda = 0.05 }, { guess = guess })
        local branch = critical.trace(p, { lambda = { 0.04, 1 }, bifurcations = false })
        near(rotation.branches[2].fold.lambda, branch.folds[1].lambda, 1e-10)
    end)

    it("names a wrong argument", function()
        local p = start(0)
        fails(function() critical.trace(p) end, "exactly one of")
        fails(function() critical.trace(p, { lambda = { -1, 1 } }) end, "lambda must be positive")
        fails(function() critical.trace(p, { lambda = { 1, 0.1 } }) end, "low < high")
        fails(function() critical.trace(p, { lambda = { 0.001, 1 } }):at(2) end, "within the traced range")
    end)
end)
