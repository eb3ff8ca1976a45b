local support = require "tests.support"
local close, fails = support.close, support.fails

local NAN = 0 / 0

describe("elementwise functions", function()
    it("pass a missing value on, but make none", function()
        assert.same({ false, true }, matrix { 4, NAN }:sqrt():isnan():tolist())
        fails(function() return matrix { { NAN, 1 }, { 2, -4 } }:sqrt() end, "sqrt", "-4", "row 2, column 2")
        fails(function() return matrix { 1, 0 }:divide { { 1, 0 } } end, "0 and 0", "row 2, column 2")
        fails(function() return matrix { 8 }:log(2) end, "log: takes one matrix")
    end)

    it("give equal results for equal entries, wherever they stand", function()
        for _, x in ipairs(random.new(1):uniform(50)) do
            assert.equal(1, #matrix.full(131, 1, x):tanh():exp():power(1.7):unique())
        end
    end)

    it("are right at the edges", function()
        assert.same({ 0, 3, -1, 2 ^ 52 + 1 }, matrix { 0.49999999999999994, 2.5, -0.5, 2 ^ 52 + 1 }:round():tolist())
        assert.same({ 0, 1 }, matrix { -1e3, 1e3 }:sigmoid():tolist())
        assert.same({ -math.huge, 0 }, matrix { 0, 1 }:log():tolist())
        local both = matrix { math.huge, -math.huge }
        for _, name in ipairs { "sum", "mean", "median", "cumsum" } do
            fails(function() both[name](both) end, name .. ": there is no real result")
        end
        fails(function() matrix { math.huge, 0 }:prod() end, "prod: there is no real result")
        assert.same({ 1e300, 1200 }, { matrix.round(1e300, 20)(1), matrix.round(1234, -2)(1) })
        local exponents = matrix.range(0, 22)
        assert.same(exponents:tolist(), exponents:map(function(k) return 10 ^ k end):log10():tolist())
        assert.same(exponents:tolist(), matrix.power(2, exponents):log2():tolist())
        assert.same({ 27, -125 }, matrix { 3, -5 }:power(3):tolist())
    end)

    it("compare closeness in any units", function()
        for _, unit in ipairs { 1e-30, 1, 1e30 } do
            assert.is_true((unit * matrix { 1, 1e-17 }):isclose(unit * matrix { 1 + 1e-12, 0 }))
            assert.is_false((unit * matrix { 1, 1e-6 }):isclose(unit * matrix { 1, 0 }))
        end
        assert.same({ true, false, false, false },
            matrix { 1 / 0, 1 / 0, NAN, 1 }:isclose({ 1 / 0, 1, NAN, 2 }, { each = true }):tolist())
        assert.is_true(matrix { 1e-9 }:isclose(0, { atol = 1e-8 }))
        fails(function() return matrix { 1, 1 }:isclose { { 1, 1 } } end, "2x1 and 1x2")
    end)

    it("make ranges that reach their end", function()
        assert.same({ 0, 0.1, 0.2, 0.3 }, matrix.range(0, 0.3, 0.1):tolist())
        assert.same({ { 1, 3 }, {} }, { matrix.range(1, 4, 2):tolist(), matrix.range(1, 0):tolist() })
        fails(function() return matrix.range(0, 1, 1e-300) end, "memory")
    end)
end)

describe("statistics", function()
    local A = matrix { { 3, 1, 4 }, { 1, NAN, 0 } }

    it("never hide a missing value", function()
        for name in ("sum prod mean var std min max median count"):gmatch("%S+") do
            assert.is_true(A[name](A) ~= A[name](A), name)
            assert.same({ false, true }, A[name](A, 2):isnan():tolist())
        end
        for name in ("argmin argmax any all find norm"):gmatch("%S+") do
            fails(function() return A[name](A) end, name, "row 2, column 2")
        end
        assert.same({ 2, 3 }, { A:argmin { skip_missing = true } })
        fails(function() return matrix { NAN }:argmin { skip_missing = true } end, "no other value")
    end)

    it("see a missing value anywhere in a long vector", function()
        for _, at in ipairs { 1, 8, 2048, 2049, 4999 } do
            local v = matrix.range(1, 4999):set(at, NAN)
            assert.is_true(v:max() ~= v:max() and v:min() ~= v:min())
            fails(function() return v:argmax() end, "row " .. at .. ",")
        end
    end)

    it("keep their accuracy", function()
        close(1, (1e9 + matrix { 1, 2, 3 }):var(), 1e-15)
        close(1e200, matrix { 1e200, 2e200, 3e200 }:std(), 1e-15)
        close({ -1, 0, 1 }, matrix { 1e-200, 2e-200, 3e-200 }:zscore(), 1e-15)
        close(1e5, matrix.full(1e6, 1, 0.1):sum(), 1e-13)
        assert.same({ 0, 0 }, matrix.full(2, 7, 0.1):std(2):tolist())
        local X = random.new(1):normal(150, 60)
        assert.is_true(X:cov() == X:cov().T and X:corr(1) == X:corr(1).T and X:corr():diag() == matrix.ones(150, 1))
    end)

    it("refuse what has no answer, or no single meaning", function()
        fails(function() return matrix { { 1, 2, 3 }, { 0.1, 0.1, 0.1 } }:zscore(2) end, "row 2", "constant")
        fails(function() return matrix { 1, 2 }:corr { 5, 5 } end, "of B is constant")
        fails(function() return matrix { 1, 2 }:cov { 1, 2, 3 } end, "2 samples", "B has 3")
        fails(function() return matrix { 1 }:std() end, "at least 2 values")
        fails(function() return matrix {}:max() end, "at least 1 value")
        fails(function() return A:center() end, "needs dim")
        fails(function() return A:sum(0) end, "dim must be 1")
        fails(function() return A:sum { axis = 0 } end, "axis = 0 is dim = 1")
        fails(function() return A:mean { skip_mising = true } end, "did you mean 'skip_missing'")
        fails(function() return A:quantile(95) end, "from 0 to 1")
    end)

    it("take empty matrices", function()
        local E = matrix.zeros(0, 3)
        assert.same({ 0, 1, false, true }, { E:sum(), E:prod(), E:any(), E:all() })
        assert.same({ { 0, 0, 0 } }, E:sum(1):totable())
        for _, B in ipairs { E + 1, E:exp(), E:sort(1), E:argsort(2), E:cumsum(1), E:center(1), E:flip(1), E.T.T } do
            assert.same({ 0, 3 }, { B:size() })
        end
    end)

    it("sort every length and pattern as table.sort does", function()
        local rng = random.new(1)
        local function check(v)
            local expected = v:tolist()
            table.sort(expected)
            local order = v:argsort()
            assert.is_true(matrix(expected) == v:sort() and v(order) == v:sort())
            assert.is_true(#v == 1 or (order:diff():gt(0) | v(order):eq(v(order):roll(-1)):eq(0)(":-2")):all())
            assert.equal(expected[1], v:quantile(0))
        end
        for n = 1, 270 do check(rng:normal(n)) end
        local ramp = matrix.range(1, 20000)
        for _, v in ipairs { ramp, -ramp, ramp % 7, (ramp - 1e4):abs(), 0 * ramp,
            1 + rng:integer(0, 99, 20000) * 2 ^ -52, rng:integer(-1, 1, 20000):times(1e308) * 10,
            rng:integer(-5, 5, 20000) * 5e-324 } do
            check(v)
        end
    end)
end)
