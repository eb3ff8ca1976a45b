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
end)
