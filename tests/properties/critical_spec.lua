local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"
local close, near, EPSILON = support.close, support.near, draw.EPSILON

local function ordinary_problem(rng, d)
    local T = draw.magnitude(rng, 0.1, 10)
    return flow.problem {
        R = expm(draw.square(rng, d, 0.2 + 1.3 * rng:uniform())), Sigma = draw.covariance(rng, d, 30), T = T,
        lambda = T * draw.magnitude(rng, 1e-3, 1), noise = rng:uniform(),
    }
end

local function extreme_problem(rng, d)
    local R = draw.one_of(rng, { 1e-3, 1, 1e3 }) * draw.conditioned(rng, d, d, draw.magnitude(rng, 1, 30))
    local Sigma, lambda = draw.covariance(rng, d, draw.magnitude(rng, 1, 1e12)), draw.magnitude(rng, 1e-8, 1e4)
    -- A reflection makes F collapse one direction, to about λ / |R|² of the others. That must stay above rounding.
    if R:det() < 0 then lambda = math.max(lambda, 1e-11 * R:norm(2) ^ 2) end
    return flow.problem { R = R, Sigma = Sigma, lambda = lambda }
end

-- The same problem in the basis Q, with time slower by `slow` and costs larger by `dear`.
local function disguise(rng, net)
    local Q, slow, dear = rng:orthogonal(net.d, net.d), draw.magnitude(rng, 1e-3, 1e3), draw.magnitude(rng, 1e-6, 1e6)
    return net:with {
        R = Q * net.R * Q.T, Sigma = dear * draw.turned_symmetric(Q, net.Sigma), T = slow * net.T,
        lambda = net.lambda == "0+" and "0+" or dear * slow * net.lambda, noise = math.sqrt(dear) * net.noise,
    }, Q, slow, dear
end

local function check_equation(p)
    local net, X = p.net, p.net.T * p.C
    local F = expm(X - X.T) * expm(X.T)
    local size = F:norm() * (F:norm() + net.R:norm()) * net.Sigma:norm() + net.lambda * p.norm
    near(net.lambda * p.C, F.T * (net.R - F) * net.Sigma, 300 * EPSILON * (1 + X:norm()) ^ 2 * size)
end

describe("critical.minimum", function()
    property("does not depend on the basis or the units, and scales with T", { 1, 2, 3, 4, 5, 7, 13 }, function(rng, d)
        local net = ordinary_problem(rng, d)
        if rng:uniform() < 0.3 then net = net:with { lambda = "0+" } end
        local other, Q, slow, dear = disguise(rng, net)
        local p, q = critical.minimum(net), critical.minimum(other)
        near(Q * p.C * Q.T, slow * q.C, 1e-9 / net.T)
        near(p.cost, q.cost / dear, 1e-12 * (1 + p.cost))
        local curvatures = p:stability().eigenvalues
        assert(curvatures(1) > 0, "not a minimum")
        close(curvatures, q:stability().eigenvalues / (net.lambda == "0+" and 1 or dear * slow), 1e-7)
    end)

    property("is a minimum that training cannot beat, at extreme scales", { 1, 2, 2, 3, 3, 4, 5, 7 }, function(rng, d)
        local net = extreme_problem(rng, d)
        local p = critical.minimum(net)
        check_equation(p)
        assert(p.index == 0, "not a minimum")
        local rounding = 100 * EPSILON * d * net.R:norm() ^ 2
        local q = critical.minimum((disguise(rng, net)))
        near(p.cost, q.cost * net.lambda * q.net.T / q.lambda, 1e-7 * p.cost + rounding)
        local trained = flow.train(net, { batch = "full", optimizer = "lbfgs", steps = 100, layers = 8 })
        assert(p.cost <= trained.cost * (1 + 1e-9) + rounding, "training found a cheaper path")
    end)
end)

describe("stability", function()
    property("gives the cost's own curvature along its lowest direction", { 1, 2, 3, 4, 5, 7 }, function(rng, d)
        local net = ordinary_problem(rng, d)
        local p = critical.minimum(net)
        local stability, step = p:stability(), 3e-3 / math.sqrt(net.T)
        local function cost(s)
            return net:cost(function(t) return p:weights(t) + s * stability.directions[1](t) end, { tolerance = 1e-12 })
        end
        close(p.cost, cost(0), 1e-10)
        near(stability.eigenvalues(1), (cost(step) + cost(-step) - 2 * cost(0)) / step ^ 2, 1e-4 * net.T * (1 + p.cost))
    end)
end)

describe("critical.trace", function()
    property("passes through the same points along λ and along T", { 1, 2, 3, 5, 7, 11 }, function(rng, d)
        local net = ordinary_problem(rng, d)
        local p, factor = critical.minimum(net), 1.5 + 2 * rng:uniform()
        local other, Q, slow = disguise(rng, net)
        local q = critical.solve(other, { guess = Q * p.C * Q.T / slow })
        local by_lambda = critical.trace(p, { lambda = { net.lambda / 4, net.lambda } }):at(net.lambda / factor)
        local by_T = critical.trace(q, { T = { other.T, 4 * other.T } }):at(other.T * factor)
        assert(#by_lambda == #by_T and #by_T > 0, "the branches differ in their folds")
        check_equation(by_lambda[1])
        near(net.T * Q * by_lambda[1].C * Q.T, by_T[1].net.T * by_T[1].C, 1e-9)
    end)

    property("stays on the equation at extreme scales", { 1, 2, 3, 5 }, function(rng, d)
        local net = extreme_problem(rng, d)
        local branch = critical.trace(critical.minimum(net), { lambda = { net.lambda / 10, net.lambda * 10 } })
        for _, p in ipairs(branch.points) do check_equation(p) end
        assert(not branch.stopped:find "could not go on", branch.stopped)
    end)
end)

describe("critical.atlas", function()
    property("does not depend on the basis or the units, and scales with T", { 1, 2, 2, 2 }, function(rng, d)
        local net = ordinary_problem(rng, d)
        net = net:with { lambda = net.T * draw.magnitude(rng, 0.003, 0.1) }
        local other, Q, slow, dear = disguise(rng, net)
        local ceiling = critical.minimum(net).cost + 40 * net.lambda / net.T
        local search = require("costate.critical.atlas").search
        local points = search("atlas", net, { critical.minimum(net) }, { max_cost = ceiling, jobs = 1 })
        local others = search("atlas", other, { critical.minimum(other) }, { max_cost = dear * ceiling, jobs = 1 })
        assert(#points == #others, ("%d points against %d"):format(#points, #others))
        for k, p in ipairs(points) do
            check_equation(p)
            close(p.cost, others[k].cost / dear, 1e-10)
            local image, found = critical.solve(other, { guess = Q * p.C * Q.T / slow }), false
            for _, q in ipairs(others) do found = found or (q:is_same(image) and q.index == p.index) end
            assert(found, "a point has no image")
        end
    end)
end)
