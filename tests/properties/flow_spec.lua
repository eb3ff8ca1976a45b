local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"
local close, near, EPSILON = support.close, support.near, draw.EPSILON

local WIDTHS = draw.sizes(1, 18, 23, 24, 25, 31, 32, 33, 40, 41, 48, 49, 56, 57, 63, 64, 65, 100)
local ODD_WIDTHS = { 1, 2, 3, 4, 5, 7, 8, 13, 17, 33 }

local ACTIVATIONS = {
    linear = function(U) return U end,
    tanh = matrix.tanh,
    softplus = function(U) return U:exp():log1p() end,
    relu = function(U) return U:maximum(0) end,
}

-- The layers, as the manual defines them.
local SCHEMES = {
    exact = function(X, h, _, A, b)
        local d = A.rows
        local map = expm(h * matrix.block { { A, b }, { matrix.zeros(1, d), matrix.zeros(1, 1) } })
        return map("1:" .. d, "1:" .. d) * X + map("1:" .. d, { d + 1 })
    end,
    euler = function(X, h, f) return X + h * f(X) end,
    rk4 = function(X, h, f)
        local k1 = f(X)
        local k2 = f(X + h / 2 * k1)
        local k3 = f(X + h / 2 * k2)
        return X + h / 6 * (k1 + 2 * k2 + 2 * k3 + f(X + h * k3))
    end,
}

local function mapped(list, f)
    local images = {}
    for k, item in ipairs(list) do images[k] = f(item, k) end
    return images
end

local function stacked(layers) return matrix.hcat(table.unpack(layers)) end

local function plain_cost(net, layers, model, X, Z)
    local h, penalty = net.T / #layers, 0
    for k, A in ipairs(layers) do
        local b = model.biases and model.biases[k] or matrix.zeros(net.d, 1)
        X = SCHEMES[model.scheme](X, h, function(U) return ACTIVATIONS[model.activation](A * U + b) end, A, b)
        penalty = penalty + h * (A:norm() ^ 2 + b:norm() ^ 2)
    end
    return net.lambda / 2 * penalty + (X - Z):norm() ^ 2 / 2 / X.cols
end

-- The derivative at 0 to fourth order, which leaves about 1e-11 of f.
local function slope(f)
    local step = 2e-4
    return (8 * (f(step) - f(-step)) - f(2 * step) + f(-2 * step)) / (12 * step)
end

local function random_layers(rng, d, T)
    local norm = draw.magnitude(rng, 1e-4, 4) / T
    return mapped(draw.sizes(1, rng:integer(1, d < 10 and 11 or 3)), function() return draw.square(rng, d, norm) end)
end

local function random_problem(rng, d)
    return flow.problem {
        R = draw.square(rng, d, draw.magnitude(rng, 1e-3, 1e3)), lambda = draw.magnitude(rng, 1e-8, 1e4),
        Sigma = draw.covariance(rng, d, draw.magnitude(rng, 1, 1e12)), T = draw.magnitude(rng, 0.01, 100),
        noise = rng:uniform(),
    }
end

for _, scheme in ipairs { "exact", "euler", "rk4" } do
    describe("a network of " .. scheme .. " layers", function()
        property("has the cost of its definition, and the gradient of that cost", ODD_WIDTHS, function(rng, d)
            local count, T = d + rng:integer(1, 70), draw.magnitude(rng, 0.1, 10)
            local condition = draw.magnitude(rng, 1, 1e6)
            local X, Z = math.sqrt(count) * draw.conditioned(rng, d, count, condition), rng:normal(d, count)
            local net = flow.problem { X = X, Z = Z, lambda = draw.magnitude(rng, 1e-4, 1), T = T }
            local layers = random_layers(rng, d, T)
            local function columns() return mapped(layers, function() return rng:normal(d, 1) / (T * d) end) end
            local model = {
                scheme = scheme, biases = rng:uniform() < 0.5 and columns() or nil,
                activation = scheme == "exact" and "linear"
                    or draw.one_of(rng, { "linear", "tanh", "softplus", "relu" }),
            }
            local cost = plain_cost(net, layers, model, X, Z)
            close(cost, net:cost(layers, model), 100 * EPSILON * (d + condition))
            if model.activation == "relu" then return end -- differences fail at its kinks

            local change, bias_change = mapped(layers, function() return draw.square(rng, d, 1 / T) end), columns()
            local gradient, of_biases = net:gradient(layers, model)
            local along = stacked(gradient):times(stacked(change)):sum()
                + (of_biases and stacked(of_biases):times(stacked(bias_change)):sum() or 0)
            near(slope(function(s)
                return plain_cost(net, mapped(layers, function(A, k) return A + s * change[k] end), {
                    scheme = scheme, activation = model.activation,
                    biases = model.biases and mapped(model.biases, function(b, k) return b + s * bias_change[k] end),
                }, X, Z)
            end), along * T / #layers, 1e-9 * cost)
        end)

        property("does not depend on the basis, and scales with T", ODD_WIDTHS, function(rng, d)
            local net, Q, c = random_problem(rng, d), rng:orthogonal(d, d), draw.magnitude(rng, 1e-3, 1e3)
            local other = net:with {
                R = Q * net.R * Q.T, Sigma = draw.turned_symmetric(Q, net.Sigma),
                T = c * net.T, lambda = c * net.lambda,
            }
            local function turn(A) return Q * A * Q.T end
            local layers, model = random_layers(rng, d, net.T), { scheme = scheme }
            local moved = mapped(layers, function(A) return turn(A) / c end)
            local growth = math.exp(net.T * layers[1]:norm(2))
            local data = growth * (growth + net.R:norm(2)) + net.R:norm(2) ^ 2
            local cost, gradient = net:cost(layers, model), stacked(mapped(net:gradient(layers, model), turn))
            near(cost, other:cost(moved, model), 100 * EPSILON * d * (cost + data))
            near(gradient, stacked(other:gradient(moved, model)), 100 * EPSILON * d * (gradient:norm() + data))
        end)

        -- One sample takes the narrow or the wide kernel, a few take the stages, and many a transition matrix.
        property("takes a step of training down its batch's cost", WIDTHS, function(rng, d)
            for _, batch in ipairs { 1, rng:integer(2, d + 9) } do
                local net = flow.problem { R = matrix.eye(d), lambda = 0.3, T = draw.magnitude(rng, 0.1, 10) }
                local layers, X, Z = random_layers(rng, d, net.T), rng:normal(d, batch), rng:normal(d, batch)
                local model, rate = { scheme = scheme, activation = "linear" }, 1e-6 / net.T
                local run = flow.train(net, {
                    start = layers, scheme = scheme, steps = 1, rate = rate, batch = batch, samples = batch,
                    sampler = function() return X, Z end,
                })
                local change = mapped(layers, function() return rng:normal(d, d) / (net.T * math.sqrt(d)) end)
                local gradient, direction = (stacked(layers) - stacked(run.weights)) / rate, stacked(change)
                local cost = plain_cost(net, layers, model, X, Z)
                near(slope(function(s)
                    return plain_cost(net, mapped(layers, function(A, k) return A + s * change[k] end), model, X, Z)
                end), gradient:times(direction):sum() * net.T / #layers, 1e-8 * (cost + 1 / net.T))
            end
        end)
    end)
end

describe("a path of weights", function()
    property("of a critical path's shape has its transition and cost", { 1, 2, 3, 5, 7 }, function(rng, d)
        local net = random_problem(rng, d)
        local C = draw.square(rng, d, draw.magnitude(rng, 1e-3, 3) / net.T)
        local function path(t)
            local turn = expm(t * (C - C.T))
            return turn * C * turn.T
        end
        local F = expm(net.T * (C - C.T)) * expm(net.T * C.T)
        close(F, flow.transition(net, path), 1e-11)
        close(F, flow.integrate(net, C).F, 1e-11)
        close(net.lambda * net.T / 2 * C:norm() ^ 2 + ((F - net.R) * net.Sigma * (F - net.R).T):trace() / 2
            + d * net.noise ^ 2 / 2, net:cost(path), 1e-10)
    end)
end)
