local support = require "tests.support"
local close, near, fails = support.close, support.near, support.fails

local cases = support.cases "critical"

describe("critical.solve", function()
    for _, case in ipairs(cases.minimum) do
        it("returns to " .. case.name .. " from a nearby guess", function()
            local net = flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
            local p = critical.solve(net, { guess = 0.9 * matrix(case.C) + 0.02 })
            near(case.C, p.C, 1e-10)
            near(case.cost, p.cost, 1e-10)
            near(0, p.residual, 1e-10)
            assert.equal(case.constant, p.constant)
        end)
    end

    for _, d in ipairs { 1, 2, 3, 4, 5, 7, 8, 13, 33 } do
        it("satisfies the characteristic equation at d = " .. d, function()
            local rng = random.new(d)
            local L, Sigma, T = rng:normal(d, d) * (0.8 / math.sqrt(d)), support.covariance(rng, d, 1e4), 2.5
            local R = expm(L)
            local p = critical.solve(flow.problem { R = R, Sigma = Sigma, T = T, lambda = 0.01 },
                { guess = 0.7 * L / T })
            local F = expm(T * (p.C - p.C.T)) * expm(T * p.C.T)
            close(F, p.F, 1e-13)
            near(0.01 * p.C, F.T * (R - F) * Sigma, 1e-12)
            close(0.01 * T / 2 * p.C:norm() ^ 2 + ((F - R) * Sigma * (F - R).T):trace() / 2, p.cost, 1e-12)
        end)
    end

    it("converges without a dense Jacobian where Sigma is all but singular", function()
        for seed = 1, 5 do
            local rng, d = random.new(seed), 18
            local L, Sigma = rng:normal(d, d) / 12, support.covariance(rng, d, 1e12)
            local p = critical.solve(flow.problem { R = expm(L), Sigma = Sigma, lambda = 1e-10 }, { guess = L })
            near(p.C, critical.solve(p.net, { guess = p.C + 1e-3 * rng:normal(d, d) }).C, 1e-6)
        end
    end)

    it("converges on a circle of solutions, where the Jacobian is singular", function()
        local circle = cases.atlas[1].points[2]
        local net = flow.problem { R = cases.atlas[1].R, lambda = cases.atlas[1].lambda }
        near(circle.cost, critical.solve(net, { guess = matrix(circle.C) + 0.05 }).cost, 1e-10)
    end)

    it("gives weights that obey dA/dt = AAᵀ − AᵀA", function()
        local p = critical.solve(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 })
        local A, h = p:weights(0.4), 1e-5
        near(A * A.T - A.T * A, (p:weights(0.4 + h) - p:weights(0.4 - h)) / (2 * h), 1e-8)
        fails(function() p:weights(2) end, "t must be from 0 to T")
    end)

    it("says how far it got when it does not converge", function()
        local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
        fails(function() critical.solve(net, { guess = net.R, max_iterations = 1 }) end,
            "did not converge", "residual", "after 1 iterations")
        fails(function() critical.solve(net, { guess = 1e3 * matrix.eye(2) }) end, "guess is too large")
    end)

    it("names a wrong argument", function()
        local net = flow.problem { R = 2, lambda = 0.05 }
        fails(function() critical.solve { R = 2 } end, "net must be a problem from flow.problem")
        fails(function() critical.solve(net, { guess = matrix.eye(2) }) end, "guess must be 1x1")
        fails(function() critical.solve(net, { guess = 0 / 0 }) end, "guess must be finite")
        fails(function() critical.solve(net, { gues = 1 }) end, "did you mean 'guess'")
    end)
end)
