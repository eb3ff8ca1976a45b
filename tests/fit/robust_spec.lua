local fits = require "tests.fit.support"
local support = require "tests.support"

-- The duality gap of an identity fit, from its Z alone: M = Z⁻¹ gives a dual point, by way of the SVD of X.
local function identity_gap(X, Y, Z, lambda)
    local U, s, V = X:svd()
    local core, C = U.T * Z * U, V.T * Y.T * Y * V
    local E = lambda / 2 * (core:inv() - matrix.eye(s.rows)):divide(s * s.T)
    return (E + C - (core * core):times(s * s.T)):norm() ^ 2 / 2
end

-- No step along the cone lowers the cost of a gram fit: the gradient is semidefinite, and orthogonal to W.
local function assert_gram_optimal(X, Y, W, lambda)
    local gradient = X * (X.T * W * X - Y.T * Y) * X.T + lambda * (W - matrix.eye(W.rows))
    local scale = (X * Y.T * Y * X.T):norm() + lambda * W:norm()
    gradient = (gradient + gradient.T) / 2
    assert.is_true(W:eigh()(1) > -1e-12 * W:norm() and gradient:eigh()(1) > -1e-7 * scale)
    assert.is_true((gradient * W):norm() < 1e-7 * scale * W:norm())
end

local function random_problem(rng, decades)
    local units, stimuli = rng:integer(2, 24), rng:integer(2, 24)
    local rank = math.min(units, stimuli, rng:integer(2, 40))
    local X = fits.with_spectrum(rng, units, stimuli, matrix.logspace(0, -decades, rank))
    local outputs = rng:integer(1, 24)
    return X, rng:uniform() < 0.5 and rng:normal(outputs, stimuli) / 4 or rng:normal(outputs, units) * X
end

describe("certified fits", function()
    it("hold for lambda from 1e-8 to 1e6, at any rank, shape, condition and scale of X", function()
        for seed = 1, 300 do
            local rng = random.new(seed)
            local X, Y = random_problem(rng, ({ 0, 2, 4, 8 })[seed % 4 + 1])
            if seed % 5 == 0 then X = X / 1000 end
            local options = { lambda = 10 ^ (seed % 15 - 8) }
            local closed, gram = fit.closed_form(X, Y, options), fit.gram(X, Y, options)
            support.close(fits.gram_cost(X, Y, closed.W, options.lambda), closed.cost, 1e-8)
            support.close(fits.gram_cost(X, Y, gram.Z.T * gram.Z, options.lambda), gram.cost, 1e-8)
            assert.is_true(gram.cost >= closed.cost * (1 - 1e-12) and gram.cost <= closed:clipped().cost * (1 + 1e-12))
            assert_gram_optimal(X, Y, gram.W, options.lambda)
            options.center = gram.rank < X.rows and seed % 2 == 0
            local identity = fit.identity(X, Y, options)
            support.close(fits.identity_cost(X, Y, identity.Z, options), identity.cost, 1e-8)
            assert.is_true(identity.cost <= fits.identity_cost(X, Y, gram.Z, options) * (1 + 1e-9))
            assert.is_true(gram.gap < 1e-12 and identity.gap < 1e-12)
        end
    end)

    it("have a gap that Z alone confirms", function()
        for seed = 1, 45 do
            local rng, lambda = random.new(seed), 10 ^ (seed % 15 - 8)
            local X, Y = rng:normal(15, 8) / 4, rng:normal(rng:integer(1, 12), 8) / 4
            local found = fit.identity(X, Y, { lambda = lambda })
            assert.is_true(found.Z:eigh()(1) > 0 and identity_gap(X, Y, found.Z, lambda) < 1e-10 * found.cost)
        end
    end)

    it("do not change when the data are scaled by s, and lambda by its fourth power", function()
        for seed = 1, 20 do
            local X, Y = random_problem(random.new(seed), seed % 3)
            local lambda = 10 ^ (seed % 7 - 5)
            for _, method in ipairs { "closed_form", "gram", "identity" } do
                local plain = fit[method](X, Y, { lambda = lambda })
                for _, s in ipairs { 1e-4, 0.03, 70, 1e4 } do
                    local scaled = fit[method](X * s, Y * s, { lambda = lambda * s ^ 4 })
                    support.close(plain.cost * s ^ 4, scaled.cost, 1e-9)
                    support.close(plain.W, scaled.W, 1e-7)
                    assert.equal(plain.negative_eigenvalues, scaled.negative_eigenvalues)
                end
            end
        end
    end)

    it("give the limit at lambda = 0", function()
        for seed = 1, 12 do
            local X, Y = random_problem(random.new(seed), 0.5)
            Y = matrix.vcat(Y, random.new(seed):normal(30, Y.cols) / 8)
            for _, method in ipairs { "closed_form", "gram", "identity", "centred" } do
                local center = method == "centred" and X.cols < X.rows or nil
                local solve = fit[method == "centred" and "identity" or method]
                local limit = solve(X, Y, { lambda = 0, center = center })
                local near = solve(X, Y, { lambda = 1e-11, center = center })
                support.close(near.Z, limit.Z, 1e-6)
                support.near(near.cost, limit.cost, 1e-7)
            end
        end
    end)

    it("leave Z = I when the outputs are the inputs", function()
        local X = random.new(1):normal(9, 5)
        for _, lambda in ipairs { 0, 1e-8, 1, 1e6 } do
            support.near(matrix.eye(9), fit.gram(X, X, { lambda = lambda }).Z, 1e-10)
            support.near(matrix.eye(9), fit.identity(X, X, { lambda = lambda, center = true }).Z, 1e-10)
        end
    end)

    it("complete a centred Z outside the span, when that holds the vector of ones", function()
        for seed = 1, 15 do
            local rng = random.new(seed)
            local X, Y = (rng:normal(12, 5) / 3):set(":", 2, 0.3), rng:normal(8, 5) / 3
            local options = { lambda = 10 ^ (seed - 9), center = true }
            local found = fit.identity(X, Y, options)
            support.close(fits.identity_cost(X, Y, found.Z, options), found.cost, 1e-8)
            -- The optimum is continuous in X, and a nudge takes the ones out of the span.
            support.close(fit.identity(X + 1e-8 * rng:normal(12, 5), Y, options).cost, found.cost, 1e-6)
            assert.is_true(found.gap < 1e-10)
        end
    end)

    it("count a pair twice as they count half the lambda", function()
        local X, Y = random_problem(random.new(3), 1)
        for _, method in ipairs { "closed_form", "gram", "identity" } do
            local twice = fit[method]({ X, X }, { Y, Y }, { lambda = 0.02 })
            local once = fit[method](X, Y, { lambda = 0.01 })
            support.close(2 * once.cost, twice.cost, 1e-9)
            support.close(once.W, twice.W, 1e-6)
        end
    end)

    it("hold for pairs that contradict one another, at any lambda", function()
        local rng, X, Y = random.new(1), {}, {}
        for k = 1, 12 do X[k], Y[k] = rng:normal(8, 5) / 3, rng:normal(3, 5) / 3 end
        for _, lambda in ipairs { 1e-8, 1e-3, 1e6 } do
            local gram, identity = fit.gram(X, Y, { lambda = lambda }), fit.identity(X, Y, { lambda = lambda })
            support.close(fits.gram_cost(X, Y, gram.W, lambda), gram.cost, 1e-10)
            support.close(fits.identity_cost(X, Y, identity.Z, { lambda = lambda }), identity.cost, 1e-10)
            if lambda == 1e-8 then support.close(gram.cost, identity.cost, 1e-7) end
        end
    end)

    it("raise an error for a gap that they cannot close", function()
        local rng = random.new(1)
        local X, Y = fits.with_spectrum(rng, 20, 12, matrix.logspace(0, -12, 12)), rng:normal(2, 12)
        support.fails(function() return fit.identity(X, Y, { lambda = 1e-60 }) end, "did not converge", "duality gap")
    end)
end)

describe("fits of the olfactory data", function()
    local with_data = support.shared and it or pending
    local function load() return fit.load(fits.olfactory "input_glomeruli.csv", fits.olfactory "output_tufted.csv") end
    local function prepare(A) return A:center(1) * math.sqrt(44) / A:center(1):norm() end

    with_data("have the known costs", function()
        local X, Y = load()
        X, Y = prepare(X), prepare(Y)
        for _, expected in ipairs(support.read_json(fits.olfactory "expected.json")) do
            local options = { lambda = expected.lambda }
            support.close(expected.clipped, fit.closed_form(X, Y, options):clipped().cost, 1e-8)
            support.close(expected.gram, fit.gram(X, Y, options).cost, 1e-8)
            support.close(expected.identity, fit.identity(X, Y, options).cost, 1e-8)
        end
    end)

    with_data("converge on the files as they are", function()
        local X, Y = load()
        support.close(4312.73258153, fit.identity(X, Y, { lambda = 1e-3 }).cost, 1e-10)
        for exponent = -8, 6 do
            local options = { lambda = 10 ^ exponent, center = exponent % 2 == 0 }
            local found = fit.identity(X, Y, options)
            support.close(fits.identity_cost(X, Y, found.Z, options), found.cost, 1e-9)
            assert_gram_optimal(X, Y, fit.gram(X, Y, { lambda = options.lambda }).W, options.lambda)
        end
    end)
end)
