local support = require "tests.support"

describe("a random stream", function()
    it("depends only on its seed", function()
        assert.is_true(random.new(5):normal(3, 3) == random.new(5):normal(3, 3))
        assert.is_false(random.new(5):normal(3, 3) == random.new(6):normal(3, 3))
    end)

    it("is Philox4x64-10", function()
        -- The first word of Random123's known answer for a zero key and counter.
        assert.equal((0x16554d9eca36314c >> 11) * 2 ^ -53, random.new(0):uniform())
    end)

    it("splits into streams that ignore what was drawn", function()
        local rng = random.new(1)
        local before = rng:split(3):normal()
        rng:normal(10)
        assert.equal(before, rng:split(3):normal())
        assert.not_equal(before, rng:split(4):normal())
    end)

    it("draws the normal distribution, tails included", function()
        local count = 2000000
        local above = { [-1] = 0.8413447460685429, [0] = 0.5, [0.2] = 0.42074029056089696, [2] = 0.02275013194817921,
            [3.7] = 1.0779973347738824e-4 }
        local values = random.new(1):normal(count):tolist()
        for threshold, share in pairs(above) do
            local seen = 0
            for _, x in ipairs(values) do seen = seen + (x > threshold and 1 or 0) end
            support.near(share, seen / count, 4 * math.sqrt(share * (1 - share) / count))
        end
    end)

    it("draws every whole number of a range", function()
        local rng, seen = random.new(1), {}
        for _ = 1, 100 do seen[rng:integer(-1, 1)] = true end
        assert.same({ [-1] = true, [0] = true, [1] = true }, seen)
    end)

    it("draws the same values one by one as in a matrix", function()
        local single, bulk = random.new(1), random.new(1)
        for count = 0, 60 do
            for _, x in ipairs(bulk:normal(count):tolist()) do assert.equal(single:normal(), x) end
            for _, x in ipairs(bulk:uniform(count):tolist()) do assert.equal(single:uniform(), x) end
        end
    end)

    it("draws every order equally often", function()
        local rng, counts, trials = random.new(1), {}, 12000
        for _ = 1, trials do
            local order = table.concat(rng:shuffle { "a", "b", "c" })
            counts[order] = (counts[order] or 0) + 1
        end
        for order in ("abc acb bac bca cab cba"):gmatch("%a+") do
            support.near(trials / 6, counts[order], 4 * math.sqrt(trials * 5 / 36))
        end
        assert.is_true(rng:permutation(1000):sort() == matrix.range(1, 1000))
        assert.same({ 3, 6 }, rng:shuffle(matrix { { 0, 1, 2 }, { 1, 2, 3 } }, 2):sum(2):tolist())
        for _, count in ipairs { 0, 90, 3000 } do assert.equal(count, #rng:choice(3000, count):unique()) end
    end)

    it("draws orthogonal matrices uniformly", function()
        -- Under the Haar measure the trace has mean 0 and variance 1.
        local rng, traces = random.new(1), matrix.zeros(4000, 1)
        for i = 1, #traces do traces[i] = rng:orthogonal(4):trace() end
        support.near(0, traces:mean(), 4 / math.sqrt(#traces))
        support.near(1, traces:var(), 4 * math.sqrt(2 / #traces))
        local wide, tall = rng:orthogonal(3, 7), rng:orthogonal(7, 3)
        support.close(matrix.eye(6), matrix.blockdiag(wide * wide.T, tall.T * tall), 1e-14)
    end)

    it("draws a multivariate normal, in any units and of any rank", function()
        local rng, units = random.new(1), matrix { 1e-12, 1e6 }
        local Sigma = matrix { { 2, 1 }, { 1, 3 } }
        local X = rng:multivariate_normal(units, Sigma:times(units * units.T), 100000):divide(units)
        support.near({ 1, 1 }, X:mean(2), 0.02)
        support.near(Sigma, X:cov(), 0.06)
        X = rng:multivariate_normal(0, { { 1, 2, 0 }, { 2, 4, 0 }, { 0, 0, 0 } }, 10)
        support.close(matrix { 1, 2, 0 } * X[1], X, 1e-14)
        assert.same({ 7 }, rng:multivariate_normal(7, 0):tolist())
        support.fails(function() return rng:multivariate_normal(0, { { 1, 2 }, { 2, 1 } }) end, "eigenvalue -1")
        support.fails(function() return rng:multivariate_normal(0, -1) end, "semidefinite")
        support.fails(function() return rng:multivariate_normal(0, { { 1, 2 }, { 0, 1 } }) end, "Sigma(1, 2)")
        support.fails(function() return rng:multivariate_normal({ 1, 2, 3 }, Sigma) end, "mean", "vector of 2")
    end)
end)
