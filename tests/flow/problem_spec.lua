local support = require "tests.support"
local close, fails = support.close, support.fails

describe("flow.problem", function()
    local R = matrix { { 1, 2 }, { 0, 1 } }
    local function refuses(options, ...)
        fails(function() flow.problem(options) end, ...)
    end

    it("has defaults, and `with` changes a copy", function()
        local net = flow.problem { R = R, lambda = 0.1 }
        local other = net:with { T = 2, Sigma = 3 }
        assert.same({ 2, 1, 0, 0.1, 2 }, { net.d, net.T, net.noise, other.lambda, other.T })
        assert.is_true(net.Sigma == matrix.eye(2) and other.Sigma == 3 * matrix.eye(2))
    end)

    it("does not follow later changes to its arguments", function()
        local mine = R:copy()
        local net = flow.problem { R = mine, lambda = 0.1 }
        mine[1][1] = 9
        assert.equal(1, net.R(1, 1))
    end)

    it("built from samples, has their mean squared error as its cost", function()
        local rng = random.new(1)
        local X = rng:normal(2, 50)
        local Z = R * X + 0.3 * rng:normal(2, 50)
        local p = critical.solve(flow.problem { X = X, Z = Z, lambda = 0.1 })
        close(0.05 * p.C:norm() ^ 2 + (p.F * X - Z):norm() ^ 2 / 100, p.cost, 1e-13)
    end)

    it("names the argument and the cause of each fault", function()
        refuses({ R = matrix.zeros(2, 3), lambda = 1 }, "R must be square", "2x3")
        refuses({ R = { { 1, 0 / 0 }, { 0, 1 } }, lambda = 1 }, "R must be finite", "NaN", "row 1, column 2")
        refuses({ R = R, lambda = -1 }, "lambda must be zero, a positive number", "-1")
        refuses({ R = R, lambda = 1 / 0 }, "lambda", "Inf")
        refuses({ R = R }, "give lambda")
        refuses({ R = R, lamda = 1 }, "unknown option 'lamda'", "did you mean 'lambda'")
        refuses({ R = R, lambda = 1, T = 0 }, "T must be a positive number")
        refuses({ R = R, lambda = 1, Sigma = matrix.eye(3) }, "Sigma must be 2x2", "3x3")
        refuses({ R = R, lambda = 1, Sigma = R }, "Sigma must be symmetric")
        refuses({ R = R, lambda = 1, Sigma = { { 1, 2 }, { 2, 1 } } }, "Sigma must be positive definite", "-1")
        refuses({ R = R, lambda = 1, Sigma = { { 0.1, 0.3 }, { 0.3, 0.9 } } }, "Sigma must be positive definite")
        refuses({ X = matrix.ones(5, 2), Z = matrix.ones(5, 2), lambda = 1 }, "each sample must be a column")
    end)
end)
