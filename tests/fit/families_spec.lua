local check = require "costate.check"
local fits = require "tests.fit.support"
local support = require "tests.support"

local OPTIMA = support.read_json(support.root .. "/tests/fit/optima.json")

local function matrices(list)
    local converted = {}
    for k, rows in ipairs(list) do converted[k] = matrix(rows) end
    return converted
end

local function assert_member(found, options)
    local Z, I, family = found.Z, matrix.eye(found.Z.rows), options.family
    if family == "symmetric" or family == "psd" then support.near(Z.T, Z, 1e-10) end
    if family == "psd" then assert.is_true(((Z + Z.T) / 2):eigh()(1) > -1e-10) end
    if family == "diagonal" then support.near(matrix.diag(found.gains), Z, 0) end
    if options.bounds then support.near(found.gains:clip(table.unpack(options.bounds)), found.gains, 0) end
    if family == "orthogonal" then support.near(I, Z.T * Z, 1e-10) end
    if family == "rotation" then
        support.near(I * found.gain ^ 2, Z.T * Z, 1e-10)
        assert.is_true(Z:det() > 0)
    end
    if family == "lateral" then
        support.near(I, (I + found.L) * Z, 1e-8 * (1 + found.L:norm()))
        assert.equal(0, found.L:diag():norm())
    end
end

describe("a family", function()
    -- Some lateral optima lie at L = ∞, which draws a warning.
    setup(function() stub(check, "warn") end)
    teardown(function() check.warn:revert() end)

    for _, problem in ipairs(OPTIMA.problems) do
        local X, Y = matrices(problem.X), matrices(problem.Y)
        for _, optimum in ipairs(problem.optima) do
            local family, loss, center, cost = table.unpack(optimum)
            it(("reaches SciPy's optimum: %s, %s, %s, %s"):format(problem.name, family, loss, center), function()
                if family == "gram" then
                    return support.close(cost, fit.gram(X, Y, { lambda = OPTIMA.lambda }).cost, 1e-8)
                end
                local options = { lambda = OPTIMA.lambda, loss = loss, center = center,
                    family = family == "bounded" and "diagonal" or family,
                    bounds = family == "bounded" and OPTIMA.bounds or nil }
                local found = fit.identity(X, Y, options)
                assert_member(found, options)
                support.close(fits.identity_cost(X, Y, found.Z, options), found.cost, 1e-10)
                -- Lateral minima lie on both sides of L = ∞, which SciPy's descents do not cross.
                if family == "lateral" and found.cost < cost then cost = found.cost end
                support.close(cost, found.cost, 1e-8)
                assert.is_true((found.gap == nil) ~= (found.minima == nil))
                assert.is_true(found.unbounded or found.residual < 1e-4)
            end)
        end
    end

    local rng, n = random.new(1), 7
    local A, I = rng:normal(n, n) / 8, matrix.eye(n)
    local planted = {
        free = I + A,
        symmetric = I / 2 + 2 * (A + A.T),
        psd = (I + A):col "1:4" * (I + A):col "1:4".T,
        diagonal = matrix.diag(rng:normal(n, 1)),
        rotation = 1.7 * expm(3 * (A - A.T)),
        orthogonal = expm(A - A.T) * matrix.diag { -1, 1, 1, 1, 1, 1, 1 },
        lateral = (I + A - matrix.diag(A:diag())):inv(),
    }
    local X = rng:normal(n, 15)
    it("certifies an exact semidefinite fit at a tiny lambda, whatever the rounding", function()
        for seed = 1, 100 do
            local inputs = random.new(seed):normal(n, 15)
            local found = fit.identity(inputs, planted.psd * inputs,
                { lambda = 1e-9, family = "psd", loss = "response" })
            support.near(planted.psd, found.Z, 1e-6)
        end
    end)
    for family, Z in pairs(planted) do
        it("recovers a planted " .. family .. " Z", function()
            for _, lambda in ipairs { 0, 1e-9 } do
                local found = fit.identity(X, Z * X, { lambda = lambda, family = family, loss = "response" })
                support.near(Z, found.Z, 1e-6)
            end
            support.near(Z.T * Z, fit.identity(X, Z * X, { lambda = 1e-8, family = family }).W, 1e-6)
        end)
    end
end)

describe("a problem that is not convex", function()
    local rng = random.new(4)
    local X, Y = rng:normal(12, 6) + 1, 2 * rng:normal(12, 6)
    local options = { lambda = 0.01, family = "diagonal", center = true }

    it("reports its distinct minima, and no certificate", function()
        local found = fit.identity(X, Y, options)
        assert.is_nil(found.gap)
        assert.same({ 32, #found.costs }, { found.starts, found.minima })
        assert.is_true(found.minima > 2 and found.costs[1] < found.costs[2])
        support.close(found.costs[1], found.cost, 1e-12)
        assert.matches("no certificate", tostring(found))
    end)

    it("depends on the seed alone", function()
        local first = fit.identity(X, Y, options)
        assert.same(first.costs, fit.identity(X, Y, fits.with(options, { seed = 1 })).costs)
        assert.are_not.same(first.costs, fit.identity(X, Y, fits.with(options, { seed = 2 })).costs)
    end)

    it("includes a centred free Z when X spans every unit", function()
        local found = fit.identity(X.T, Y.T, { lambda = 0.1, center = true, restarts = 3 })
        assert.is_nil(found.gap)
        assert.equal(3, found.starts)
    end)

    it("goes on starting until a lateral minimum is confirmed", function()
        local draws = random.new(6)
        local inputs, outputs = draws:normal(5, 4), draws:normal(5, 4)
        local lateral = { lambda = 1, family = "lateral", loss = "response", center = true }
        stub(check, "warn")
        finally(function() check.warn:revert() end)
        local thorough = fit.identity(inputs, outputs, fits.with(lateral, { restarts = 200, seed = 2 }))
        support.close(thorough.cost, fit.identity(inputs, outputs, lateral).cost, 1e-8)
    end)

    it("raises an error when the iterations run out", function()
        local hurried = { lambda = 1e-3, family = "lateral", max_iterations = 5 }
        support.fails(function() return fit.identity(X, Y, hurried) end, "did not converge", "max_iterations")
    end)

    ;(support.shared and it or pending)("warns of lateral weights that grow without bound", function()
        local run = support.costate { "-e", ([[
            local X, Y = fit.load(%q, %q)
            X, Y = X:center(1), Y:center(1)
            print(fit.identity(X * 44 ^ 0.5 / X:norm(), Y * 44 ^ 0.5 / Y:norm(),
                { lambda = 1, family = "lateral", center = true, restarts = 3 }).unbounded)
        ]]):format(fits.olfactory "input_glomeruli.csv", fits.olfactory "output_tufted.csv") }
        assert.equal("true\n", run.output)
        assert.matches("grow without bound", run.errors)
    end)
end)

describe('scale = "mean"', function()
    it("divides each term by its number of entries", function()
        local rng = random.new(1)
        local X, Y = { rng:normal(6, 4), rng:normal(6, 4) }, { rng:normal(6, 4), rng:normal(6, 4) }
        for _, case in ipairs {
            { "free", "covariance", 32, 36 }, { "diagonal", "covariance", 32, 6 }, { "symmetric", "response", 48, 36 },
        } do
            local options, entries, weights = { family = case[1], loss = case[2] }, case[3], case[4]
            local mean = fit.identity(X, Y, fits.with(options, { lambda = 2, scale = "mean" }))
            local sum = fit.identity(X, Y, fits.with(options, { lambda = 2 * entries / weights }))
            support.close(sum.cost / entries, mean.cost, 1e-10)
            support.near(sum.Z, mean.Z, 1e-6)
        end
    end)
end)
