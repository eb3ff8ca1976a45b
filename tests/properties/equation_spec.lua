-- The characteristic equation's kernel, through problems that are built around a known solution.
local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"
local near, EPSILON = support.near, draw.EPSILON

local WIDTHS = draw.sizes(1, 18, 33)

local function endpoint(X) return expm(X - X.T) * expm(X.T) end

describe("critical.solve", function()
    property("returns to a planted point in a few Newton steps", WIDTHS, function(rng, d)
        local X, T = draw.square(rng, d, draw.magnitude(rng, 1e-3, 1)), draw.magnitude(rng, 1e-3, 1e3)
        local condition, size = draw.magnitude(rng, 1, 1e12), draw.magnitude(rng, 1e-6, 1e6)
        local Sigma, F = size * draw.covariance(rng, d, condition), endpoint(X)
        local mu = size / condition * draw.magnitude(rng, 1e-4, 0.03)
        local net = flow.problem { R = F + mu * Sigma:solve(F.T:solve(X).T).T, Sigma = Sigma, T = T, lambda = mu * T }
        local p = critical.solve(net, { guess = (X + draw.square(rng, d, 1e-3)) / T, max_iterations = 12 })
        near(X, T * p.C, 100 * EPSILON * d * condition)
        near(endpoint(T * p.C), p.F, 100 * EPSILON * d)
    end)

    property("does so at 0+", WIDTHS, function(rng, d)
        local X = draw.square(rng, d, draw.magnitude(rng, 1e-3, 1)) + (14 * rng:uniform() - 7) * matrix.eye(d)
        local net = flow.problem { R = endpoint(X), lambda = "0+" }
        local p = critical.solve(net, { guess = X + draw.square(rng, d, 1e-3), max_iterations = 12 })
        near(X, p.C, 300 * EPSILON * d)
    end)
end)
