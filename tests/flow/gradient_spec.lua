local support = require "tests.support"

local NETWORKS = {}
for _, activation in ipairs { "linear", "tanh", "relu", "softplus" } do
    for _, scheme in ipairs { "euler", "rk4", activation == "linear" and "exact" or nil } do
        table.insert(NETWORKS, { scheme = scheme, activation = activation })
        table.insert(NETWORKS, { scheme = scheme, activation = activation, bias = true })
    end
end

local function draw(rng, count, rows, cols, size)
    local list = {}
    for k = 1, count do list[k] = size * rng:normal(rows, cols) end
    return list
end

local function moved(list, step, direction)
    if not list then return nil end
    local result = {}
    for k, A in ipairs(list) do result[k] = A + step * direction[k] end
    return result
end

local function inner(list, other)
    local sum = 0
    for k, A in ipairs(list or {}) do sum = sum + (A.T * other[k]):trace() end
    return sum
end

local ACTIVATIONS = {
    linear = function(x) return x end,
    tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,
    relu = function(x) return math.max(x, 0) end,
    softplus = function(x) return math.log(1 + math.exp(x)) end,
}

-- The schemes as a textbook writes them.
local function plain_layer(kind, h, A, b, X)
    local function f(U)
        local rows = (A * U + b * matrix.ones(1, U.cols)):totable()
        for _, row in ipairs(rows) do
            for j, value in ipairs(row) do row[j] = ACTIVATIONS[kind.activation](value) end
        end
        return matrix(rows)
    end
    if kind.scheme == "exact" then
        local rest = A:solve(b) * matrix.ones(1, X.cols)
        return expm(h * A) * (X + rest) - rest
    end
    local k1 = f(X)
    if kind.scheme == "euler" then return X + h * k1 end
    local k2 = f(X + h / 2 * k1)
    local k3 = f(X + h / 2 * k2)
    return X + h / 6 * (k1 + 2 * k2 + 2 * k3 + f(X + h * k3))
end

describe("net:cost and net:gradient", function()
    for _, kind in ipairs(NETWORKS) do
        local name = ("%s, %s%s"):format(kind.activation, kind.scheme, kind.bias and ", with biases" or "")
        it("match the plain scheme and central differences: " .. name, function()
            for _, shape in ipairs { { 1, 3, 5 }, { 3, 4, 150 }, { 11, 2, 70 } } do
                local d, layers, count = table.unpack(shape)
                local rng = random.new(d)
                local net = flow.problem { X = rng:normal(d, count), Z = rng:normal(d, count), lambda = 0.3, T = 1.5 }
                local A, dA = draw(rng, layers, d, d, 1.5 / d ^ 0.5), draw(rng, layers, d, d, 1 / d)
                local b, db = kind.bias and draw(rng, layers, d, 1, 0.5), draw(rng, layers, d, 1, 1 / d)
                local function options(biases)
                    return { scheme = kind.scheme, activation = kind.activation, biases = biases }
                end
                local h, X = net.T / layers, net.X
                for k = 1, layers do X = plain_layer(kind, h, A[k], b and b[k] or matrix.zeros(d, 1), X) end
                support.close(0.15 * h * (inner(A, A) + inner(b, b)) + (X - net.Z):norm() ^ 2 / 2 / count,
                    net:cost(A, options(b)), 1e-13)

                local function cost(step) return net:cost(moved(A, step, dA), options(moved(b, step, db))) end
                local gA, gb = net:gradient(A, options(b))
                support.close((cost(2e-6) - cost(-2e-6)) / 4e-6, h * (inner(gA, dA) + inner(gb, db)), 1e-7)
            end
        end)
    end

    it("are the same for a matrix, its layers and its function", function()
        local rng = random.new(2)
        local Sigma, A = support.covariance(rng, 3, 10), rng:normal(3, 3)
        local net = flow.problem { R = rng:normal(3, 3), Sigma = Sigma, lambda = 0.2, T = 0.7, noise = 0.3 }
        local miss = expm(0.7 * A) - net.R
        local cost = 0.1 * 0.7 * A:norm() ^ 2 + (miss * Sigma * miss.T):trace() / 2 + 3 * 0.09 / 2
        for _, weights in ipairs { A, A:totable(), { A, A, A }, function() return A end } do
            support.close(cost, net:cost(weights), 1e-13)
        end
        support.close(0.2 * A + expm_frechet(0.7 * A.T, miss * Sigma), net:gradient(A), 1e-13)
        support.close(0.2 * A + expm(0.5 * A).T * miss * Sigma * expm(0.2 * A).T,
            net:gradient(function() return A end)(0.2), 1e-12)
    end)

    it("find the cost of every listed minimum, and no gradient there", function()
        for _, case in ipairs(support.cases("critical").minimum) do
            local net = flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
            local p = critical.solve(net, { guess = case.C })
            for _, weights in ipairs { p, function(t) return p:weights(t) end } do
                support.close(case.cost, net:cost(weights), 1e-11)
                support.near(0, net:gradient(weights)(0.3 * case.T):norm(), 1e-11)
            end
        end
    end)

    it("name what is wrong with the weights", function()
        local net, I = flow.problem { R = matrix.eye(2), lambda = 0.1 }, matrix.eye(2)
        support.fails(function() net:cost { I, matrix.eye(3) } end, "weights[2]", "2x2")
        support.fails(function() net:cost "I" end, "a list of layers")
        local function spoilt(t) return t > 0.5 and { { 0 / 0, 0 }, { 0, 1 } } or I end
        support.fails(function() net:cost(spoilt) end, "the weights at t = ")
        support.fails(function() net:cost(function() error "mine" end) end, "mine")
        support.fails(function() net:cost(1000 * I) end, "overflow")
        support.fails(function() net:cost(I, { scheme = "euler" }) end, "need layers")
        support.fails(function() net:cost({ I }, { activation = "tanh", scheme = "exact" }) end, "rk4")
        support.fails(function() net:cost({ I, I }, { biases = { { 1, 2 } } }) end, "2 layers, but 1 biases")
    end)
end)

describe("the Hessian of a network", function()
    for _, kind in ipairs(NETWORKS) do
        local name = ("%s, %s%s"):format(kind.activation, kind.scheme, kind.bias and ", with biases" or "")
        it("has eigenpairs that differences of the gradient confirm: " .. name, function()
            local rng = random.new(5)
            local net = flow.problem { X = rng:normal(2, 140), Z = 2 * rng:normal(2, 140), lambda = 0.1, T = 2 }
            local run = flow.train(net, {
                scheme = kind.scheme, activation = kind.activation, bias = kind.bias, layers = 3, steps = 0, spread = 2,
            })
            local stability, dA, db = run:stability(), {}, {}
            for k = 1, 3 do dA[k], db[k] = stability.directions[1](run.t(k)) end
            support.near(1, (inner(dA, dA) + inner(db, db)) * 2 / 3, 1e-12)
            local function gradient(step)
                return net:gradient(moved(run.weights, step, dA),
                    { scheme = kind.scheme, activation = kind.activation, biases = moved(run.biases, step, db) })
            end
            local above, below = { gradient(2e-6) }, { gradient(-2e-6) }
            for part, direction in ipairs { dA, kind.bias and db or nil } do
                for k = 1, 3 do
                    local change = (above[part][k] - below[part][k]) / 4e-6
                    support.near(stability.eigenvalues(1) * direction[k], change, 1e-7)
                end
            end
        end)
    end
end)
