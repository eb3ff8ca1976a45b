local support = require "tests.support"
local close, near = support.close, support.near

local cases = support.cases "critical"
local TURN = matrix { { 0, -1 }, { 1, 0 } }

local function agrees(expected, p)
    local stability = p:stability()
    assert.same({ expected.index, expected.nullity }, { stability.index, stability.nullity })
    for k, value in ipairs(expected.lowest_eigenvalues) do near(value, stability.eigenvalues(k), 1e-8) end
end

-- The cost of any path, by the midpoint rule with Richardson's extrapolation.
local function path_cost(net, weights)
    local function with_layers(count)
        local F, energy, h = matrix.eye(net.d), 0, net.T / count
        for k = 1, count do
            local A = weights((k - 0.5) * h)
            F, energy = expm(h * A) * F, energy + h * A:norm() ^ 2
        end
        return net.lambda / 2 * energy + ((F - net.R) * net.Sigma * (F - net.R).T):trace() / 2
    end
    return (4 * with_layers(400) - with_layers(200)) / 3
end

local function block_diagonal(A, d, fill)
    local B = matrix.diag(fill or matrix.zeros(d, 1))
    for i = 1, A.rows do
        for j = 1, A.rows do B[i][j] = A(i, j) end
    end
    return B
end

describe("stability", function()
    it("matches the minima", function()
        for _, case in ipairs(cases.minimum) do
            local net = flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
            agrees(case, critical.solve(net, { guess = case.C }))
        end
    end)

    it("matches the branches of the rotation", function()
        for _, branch in ipairs(cases.rotation.branches) do
            for _, expected in ipairs(branch.points) do
                agrees(expected, critical.solve(flow.problem { R = TURN, lambda = expected.lambda },
                    { guess = expected.C }))
            end
        end
    end)

    it("has directions along which the cost curves by the eigenvalue", function()
        local case = cases.atlas[3]
        local net = flow.problem { R = case.R, Sigma = case.Sigma, T = 2, lambda = 2 * case.lambda }
        local p = critical.solve(net, { guess = matrix(case.points[5].C) / 2 })
        local stability, h = p:stability(), 2e-3
        for k = 1, 3 do
            local function cost(step)
                return path_cost(net, function(t) return p:weights(t) + step * stability.directions[k](t) end)
            end
            close(stability.eigenvalues(k), (cost(h) - 2 * cost(0) + cost(-h)) / h ^ 2, 1e-4)
        end
    end)

    it("finds no false descent where the network stretches strongly", function()
        for _, R in ipairs { { { 1, 50 }, { 0, 1 } }, { { 100, 1 }, { 0, 0.01 } }, { { 1.5, 0 }, { 0, -0.5 } } } do
            local p = critical.minimum(flow.problem { R = R, lambda = 1e-5 })
            assert.same({ 0, 0 }, { p.index, p.nullity })
        end
    end)

    it("at 0+ counts the conjugate points, and is the limit of the Hessian over lambda", function()
        for n, index in pairs { [0] = 0, [-1] = 2, [1] = 4, [10] = 40 } do
            local limit = critical.solve(flow.problem { R = TURN, lambda = "0+" }, { branch = n })
            assert.equal(index, limit.index)
            local nearby = critical.solve(limit.net:with { lambda = 1e-8 }, { branch = n })
            close(nearby:stability().eigenvalues(1) / 1e-8, limit:stability().eigenvalues(1), 1e-5)
        end
    end)

    it("keeps its digits however much stiffer the data are than the penalty", function()
        for _, d in ipairs { 2, 7 } do
            local rng = random.new(d)
            local R, Sigma = 1e3 * expm(rng:normal(d, d) / d), support.covariance(rng, d, 1e4)
            local limit = critical.solve(flow.problem { R = R, Sigma = Sigma, lambda = "0+" }, { guess = logm(R) })
            for _, lambda in ipairs { 1e-8, 1e-14 } do
                local stability = critical.solve(limit.net:with { lambda = lambda }, { guess = limit.C }):stability()
                assert.same({ 0, 0 }, { stability.index, stability.nullity })
                close(limit:stability().eigenvalues(1), stability.eigenvalues(1) / lambda, 1e-7)
            end
        end
    end)

    it("needs no dense preconditioner, however small lambda is", function()
        -- The lowest direction stays within the plane of the rotation.
        for _, lambda in ipairs { 1e-6, "0+" } do
            local small, d = critical.solve(flow.problem { R = 2 * TURN, lambda = lambda }, { branch = 0 }), 33
            local rest = matrix.linspace(1.1, 1.5, d - 2)
            local large = critical.solve(flow.problem { R = matrix.blockdiag(2 * TURN, rest:diag()), lambda = lambda },
                { guess = matrix.blockdiag(small.C, rest:log():diag()) })
            close(small:stability().eigenvalues(1), large:stability { count = 1 }.eigenvalues(1), 1e-7)
        end
    end)

    it("iterates to the same repeated eigenvalues in a larger problem", function()
        -- The plane of the rotation keeps its own eigenvalues among those of the whole.
        local expected, d = cases.rotation.branches[2].points[3], 9
        local net = flow.problem { R = block_diagonal(TURN, d, matrix.linspace(1.1, 1.5, d)), lambda = expected.lambda }
        local stability = critical.solve(net,
            { guess = block_diagonal(matrix(expected.C), d) }):stability { count = 20 }
        local matches = 0
        for _, value in ipairs(stability.eigenvalues:tolist()) do
            if math.abs(value - expected.lowest_eigenvalues[1]) < 1e-8 then matches = matches + 1 end
        end
        assert.equal(2, matches)
        assert.is_true(stability.eigenvalues.rows >= 20 and stability.index >= 2)
    end)
end)
