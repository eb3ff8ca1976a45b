local draw = require "tests.properties.draw"
local fits = require "tests.fit.support"
local property = require "tests.properties.property"
local support = require "tests.support"
local near, EPSILON = support.near, draw.EPSILON

local UNITS = { 1, 2, 3, 5, 7, 13, 17, 33 }

-- Data of any shape and rank, at unlike scales, and a λ at which both terms matter in some direction.
local function random_data(rng, units, condition)
    local stimuli, scale = rng:integer(1, 20), draw.magnitude(rng, 1e-3, 1e3)
    local X = scale * draw.conditioned(rng, units, stimuli, draw.magnitude(rng, 1, condition))
    if stimuli > 1 and rng:uniform() < 0.2 then X:set(":", 1, X:col(2)) end
    local Y = scale * draw.magnitude(rng, 0.1, 10) * draw.conditioned(rng, units, stimuli, draw.magnitude(rng, 1, 1e3))
    return X, Y, scale
end

-- What rounding can add to a cost: it squares a difference of terms of the data's size.
local function cost_error(X, Y, Z, lambda, cost)
    local size = Y:norm() ^ 2 + (X:norm() ^ 2 + math.sqrt(lambda)) * math.max(1, Z:norm()) ^ 2
    return 1e-9 * cost + 100 * EPSILON * size * (math.sqrt(cost) + 100 * EPSILON * size)
end

describe("fit.closed_form", function()
    property("makes the gradient vanish", UNITS, function(rng, units)
        local X, Y, scale = random_data(rng, units, 1e12)
        local lambda = scale ^ 4 * draw.magnitude(rng, 1e-10, 1e4)
        local found = fit.closed_form(X, Y, { lambda = lambda })
        -- A well-conditioned X is decomposed through its Gram matrix, which squares the condition number.
        local W, squared = found.W, X:cond() < 1e3 and X:cond() ^ 2 or 0
        near(X * (Y.T * Y - X.T * W * X) * X.T, lambda * (W - matrix.eye(units)),
            (100 + squared) * EPSILON * ((X:norm() ^ 4 + lambda) * (1 + W:norm()) + (X:norm() * Y:norm()) ^ 2))
        near(fits.gram_cost(X, Y, W, lambda), found.cost, cost_error(X, Y, W, lambda, found.cost))
    end)
end)

describe("fit.gram", function()
    property("meets the conditions for a minimum over semidefinite W", UNITS, function(rng, units)
        local X, Y, scale = random_data(rng, units, 1e8)
        local lambda = scale ^ 4 * draw.magnitude(rng, 1e-8, 1e4)
        local found = fit.gram(X, Y, { lambda = lambda, factor = draw.one_of(rng, { "zca", "pca", "cholesky" }) })
        local W = found.W
        near(W, found.Z.T * found.Z, 1e-13 * units * (1 + W:norm()))
        local gradient = X * (X.T * W * X - Y.T * Y) * X.T + lambda * (W - matrix.eye(units))
        local allowed = 1e-7 * ((X:norm() ^ 4 + lambda) * (1 + W:norm()) + (X:norm() * Y:norm()) ^ 2)
        assert((gradient + gradient.T):eigvalsh()(1) >= -allowed, "a feasible direction goes downhill")
        near(0 * W, gradient * W, allowed * W:norm())
        near(fits.gram_cost(X, Y, W, lambda), found.cost, cost_error(X, Y, found.Z, lambda, found.cost))
    end)
end)

describe("a convex fit", function()
    for name, case in pairs {
        closed_form = { fit.closed_form, {} },
        gram = { fit.gram, {} },
        identity = { fit.identity, {} },
        ["identity, psd"] = { fit.identity, { family = "psd" } },
    } do
        property("does not depend on the bases or the units: " .. name, UNITS, function(rng, units)
            local X, Y, scale = random_data(rng, units, 1e8)
            local lambda, c = scale ^ 4 * draw.magnitude(rng, 1e-8, 1e4), draw.magnitude(rng, 1e-10, 1e10)
            local Q, P = rng:orthogonal(units, units), rng:orthogonal(units + 2, units)
            local V = rng:orthogonal(X.cols, X.cols)
            local a = case[1](X, Y, fits.with(case[2], { lambda = lambda }))
            local b = case[1](c * Q * X * V, c * P * Y * V, fits.with(case[2], { lambda = c ^ 4 * lambda }))
            local allowed = cost_error(X, Y, a.W, lambda, a.cost)
            near(a.cost, b.cost / c ^ 4, allowed)
            -- The penalty's curvature turns an error in the cost into one in its argument.
            local field = case[1] == fit.identity and "Z" or "W"
            near(Q * a[field] * Q.T, b[field], math.sqrt(allowed / lambda) * (1 + a[field]:norm()) + 1e-13 * units)
        end)
    end
end)

local function skew(G) return G - G.T end

-- For each family: how far Z is from it, and a member that is `step` away from Z.
local FAMILIES = {
    free = { function() return 0 end, function(Z, step) return Z + step end },
    symmetric = { function(Z) return skew(Z):norm() end, function(Z, step) return Z + step + step.T end },
    psd = {
        function(Z) return skew(Z):norm() + math.max(0, -(Z + Z.T):eigvalsh()(1)) end,
        function(Z, step) return expm(step) * Z * expm(step).T + step * step.T end,
    },
    diagonal = {
        function(Z) return (Z - Z:diagonal():diag()):norm() end,
        function(Z, step) return Z + step:diagonal():diag() end,
    },
    orthogonal = {
        function(Z) return (Z.T * Z - matrix.eye(Z.rows)):norm() end,
        function(Z, step) return expm(skew(step)) * Z end,
    },
    rotation = {
        function(Z) return (Z.T * Z - Z:norm() ^ 2 / Z.rows * matrix.eye(Z.rows)):norm() / (1 + Z:norm()) end,
        function(Z, step) return (1 + step(1, 1)) * expm(skew(step)) * Z end,
    },
    lateral = {
        function(Z) return (Z:inv():diagonal() - 1):norm() / Z:cond() end,
        function(Z, step) return (Z:inv() + step - step:diagonal():diag()):inv() end,
    },
}

describe("fit.identity", function()
    for family, members in pairs(FAMILIES) do
        local distance, moved = table.unpack(members)

        property("ends at a minimum within the family " .. family, { 1, 2, 3, 5, 7, 13 }, function(rng, units)
            local X, Y, scale = random_data(rng, units, 1e6)
            local loss = draw.one_of(rng, { "covariance", "response" })
            local options = {
                family = family, loss = loss, center = units > 1 and rng:uniform() < 0.5,
                -- With less of a penalty a lateral fit may have no minimum.
                lambda = (loss == "response" and Y:norm() ^ 2 or math.max(scale, Y:norm()) ^ 4)
                    * draw.magnitude(rng, family == "lateral" and 1 or 1e-5, 100),
            }
            local found = fit.identity(X, Y, options)
            local Z = found.Z
            near(0, distance(Z), 1e-12 * units * (1 + Z:norm()))
            local cost = fits.identity_cost(X, Y, Z, options)
            local allowed = 1e-9 * (cost + options.lambda * 1e-6)
            near(cost, found.cost, allowed)
            for _, length in ipairs { 1e-2, 1e-3, 1e-4, 1e-5 } do
                local step = length / units * rng:normal(units, units)
                for _, neighbour in ipairs { moved(Z, step), moved(Z, -step) } do
                    local saving = cost - fits.identity_cost(X, Y, neighbour, options)
                    assert(saving <= allowed, ("a neighbour saves %g of %g"):format(saving, cost))
                end
            end

            -- The same problem in other units, and in a basis that the family and the centring allow.
            local Q = (options.center or family == "diagonal" or family == "lateral")
                and matrix.eye(units):row(rng:permutation(units)) or rng:orthogonal(units, units)
            local V, c = rng:orthogonal(X.cols, X.cols), draw.magnitude(rng, 1e-6, 1e6)
            local units_of_cost = c ^ (loss == "response" and 2 or 4)
            local other = fit.identity(c * Q * X * V, c * Q * Y * V,
                fits.with(options, { lambda = options.lambda * units_of_cost }))
            if found.gap or (found.minima == 1 and other.minima == 1) then
                near(cost, other.cost / units_of_cost, 10 * allowed)
            end
        end)
    end
end)
