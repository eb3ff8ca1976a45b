local support = require "tests.support"
local close, near, fails = support.close, support.near, support.fails

local cases = support.cases "critical"
local TURN = matrix { { 0, -1 }, { 1, 0 } }

local function problem(case)
    return flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
end

describe("critical.minimum", function()
    for _, case in ipairs(cases.minimum) do
        it("finds " .. case.name, function()
            for seed = 1, 3 do
                local p = critical.minimum(problem(case), { seed = seed })
                near(case.cost, p.cost, 1e-10)
                near(matrix(case.C):norm(), p.norm, 1e-10)
                assert.same({ case.index, case.nullity, case.constant }, { p.index, p.nullity, p.constant })
            end
        end)
    end

    for _, case in ipairs(cases.vanishing) do
        it("finds the least norm for " .. case.name .. " at 0+", function()
            local p = critical.minimum(problem(case))
            near(case.C, p.C, 1e-10)
            close(case.R, p.F, 1e-13)
            assert.is_true(p.norm < case.norm_of_log and not p.infinite_family)
        end)
    end

    it("leaves the identity alone", function()
        local p = critical.minimum(flow.problem { R = matrix.eye(3), lambda = "0+" })
        assert.is_true(p.norm < 1e-14 and p.constant)
    end)

    it("gives the 0+ point at lambda = 0, as one of an infinite family", function()
        local net = problem(cases.vanishing[1]):with { lambda = 0 }
        local p = critical.minimum(net)
        near(cases.vanishing[1].C, p.C, 1e-10)
        assert.same({ true, 0, math.huge }, { p.infinite_family, p.index, p.nullity })
        assert.matches("infinite family", tostring(p))
    end)

    it("says why no weights reach a reflection or a singular map", function()
        for _, lambda in ipairs { 0, "0+" } do
            fails(function() critical.minimum(flow.problem { R = -1, lambda = lambda }) end, "det R is negative")
            fails(function() critical.solve(flow.problem { R = { { 1, 2 }, { 2, 4 } }, lambda = lambda }) end,
                "R is singular")
        end
    end)

    it("reaches at 0+ a map that has no real logarithm", function()
        local R = matrix.diag { -1, -2 }
        close(R, critical.minimum(flow.problem { R = R, lambda = "0+" }).F, 1e-13)
    end)

    it("is as cheap as the cheapest point of an atlas, on random problems", function()
        for seed = 1, 12 do
            local rng, d = random.new(seed), 2 + seed % 2
            local net = flow.problem {
                R = 1.5 * rng:normal(d, d), Sigma = support.covariance(rng, d, 30), T = 0.5 + rng:uniform(),
                lambda = 0.05,
            }
            local p = critical.minimum(net)
            local found = require("costate.critical.atlas").search("test", net, { p }, { max_cost = p.cost + 0.3 })
            near(found[1].cost, p.cost, 1e-12)
        end
    end)

    it("reaches a minimum where several directions must turn or collapse", function()
        local Q = random.new(1):normal(5, 5):svd()
        for _, lambda in ipairs { 1e-4, 1e-6 } do
            local net = flow.problem { R = Q * matrix.diag { -2.7, -1.7, -1.1, 0.6, 1.6 } * Q.T, lambda = lambda }
            local p = critical.minimum(net, { starts = 4 })
            -- det R < 0, so the weakest direction is given up, at the cost ½ 0.6².
            assert.is_true(p.index == 0 and p.cost > 0.18 and p.cost < 0.18 + 300 * lambda)
        end
    end)

    it("reaches a true minimum where negative eigenvalues can pair in many ways of almost equal cost", function()
        for _, case in ipairs { { 2, 0.05 }, { 4, 0.05 }, { 2, "0+" } } do
            local G = random.new(case[1]):normal(16, 16)
            local p = critical.minimum(flow.problem { R = (G + G.T) / math.sqrt(32), lambda = case[2] }, { starts = 2 })
            assert.same({ 0, 0 }, { p.index, p.nullity })
        end
    end)

    it("finds the same minimum from every seed when Sigma sees only one direction", function()
        local v = matrix { -0.3816, 0.9243 }
        local net = flow.problem {
            R = { { -629.7, -44.7 }, { 776.5, -8.8 } }, Sigma = v * v.T + 1e-10 * matrix.eye(2), lambda = 231,
        }
        local least = critical.minimum(net, { starts = 300 }).cost
        for seed = 1, 8 do close(least, critical.minimum(net, { seed = seed }).cost, 1e-10) end
    end)

    it("does not depend on the basis, and scales with T", function()
        local rng, d = random.new(4), 6
        local R, Sigma, Q = rng:normal(d, d) / 2, support.covariance(rng, d, 10), rng:normal(d, d):svd()
        local p = critical.minimum(flow.problem { R = R, Sigma = Sigma, lambda = 0.02 })
        local q = critical.minimum(flow.problem { R = Q * R * Q.T, Sigma = Q * Sigma * Q.T, lambda = 0.06, T = 3 })
        near(Q * p.C * Q.T, 3 * q.C, 1e-9)
        assert.equal(0, p.index)
    end)

    it("works without a dense Jacobian", function()
        local rng, d = random.new(1), 40
        local R = expm(rng:normal(d, d) * (0.8 / math.sqrt(d)))
        local p = critical.minimum(flow.problem { R = R, lambda = 0.05 })
        near(0.05 * p.C, p.F.T * (R - p.F), 1e-11)
        near(p.C, critical.solve(p.net, { branch = 0 }).C, 1e-9)
    end)
end)

describe("critical.solve on a branch of the logarithm", function()
    it("gives the poster's points", function()
        for _, branch in ipairs(cases.rotation.branches) do
            for _, expected in ipairs(branch.points) do
                near(expected.C, critical.solve(flow.problem { R = TURN, lambda = expected.lambda },
                    { branch = branch.n }).C, 1e-10)
            end
            local limit = critical.solve(flow.problem { R = TURN, lambda = "0+", T = 2 }, { branch = branch.n })
            near((math.pi / 2 + 2 * math.pi * branch.n) / 2 * TURN, limit.C, 1e-12)
        end
    end)

    it("stays on the near side of a fold, and says where the fold is beyond it", function()
        assert.equal(2, critical.solve(flow.problem { R = TURN, lambda = 0.14538 }, { branch = -1 }).index)
        fails(function() critical.solve(flow.problem { R = TURN, lambda = 0.2 }, { branch = -1 }) end, "0.1453871093")
    end)

    it("reaches a map that is not normal", function()
        local R, norms = matrix { { 0.3, -1.4 }, { 0.9, 0.5 } }, {}
        for _, n in ipairs { 0, -1, 1 } do
            local p = critical.solve(flow.problem { R = R, lambda = "0+" }, { branch = n })
            close(R, p.F, 1e-13)
            table.insert(norms, p.norm)
        end
        assert.is_true(norms[1] + 2 < norms[2] and norms[2] + 2 < norms[3])
        local case = cases.vanishing[2]
        near(case.C, critical.solve(problem(case), { branch = 0 }).C, 1e-10)
    end)

    it("lets no point stand in for a branch if it is nearer to another logarithm", function()
        for _, seed in ipairs { 2, 5, 16 } do
            local R = expm(1.3 * random.new(seed):normal(2, 2))
            local C = critical.solve(flow.problem { R = R, lambda = "0+" }, { branch = 1 }).C
            for _, other in ipairs { 0, 2 } do
                assert.is_true((C - logm(R, { branch = 1 })):norm() < (C - logm(R, { branch = other })):norm())
            end
        end
    end)

    it("needs a real logarithm", function()
        fails(function() critical.solve(flow.problem { R = matrix.diag { -1, -2 }, lambda = 0.1 }, { branch = 0 }) end,
            "real logarithm")
    end)
end)
