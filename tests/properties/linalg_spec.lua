-- The kernels of stdlib/linalg against plain Lua, at every size up to a few vectors and around each change of method.
local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"
local near, EPSILON = support.near, draw.EPSILON

local NAN, HUGE = 0 / 0, math.huge
local AWKWARD = { 0.0, -0.0, 5e-324, -2e-308, 0.5, -0.5, 1.5, -2.5, 0.49999999999999994, 2 ^ 52 - 0.5, -2 ^ 53, 1e308,
    HUGE, -HUGE, NAN }

local function list(A) return A:flatten().T:totable()[1] end

local function expect(name, position, expected, actual, tolerance)
    local same = expected == actual or (expected ~= expected and actual ~= actual)
        or math.abs(expected - actual) <= (tolerance or 0) and math.abs(expected) < HUGE
    if not same then error(("%s, at %d: expected %.17g, got %.17g"):format(name, position, expected, actual), 2) end
end

-- Normal values, with a share of awkward ones.
local function values(rng, rows, cols, share)
    return draw.filled(rows, cols, function()
        return rng:uniform() < share and draw.one_of(rng, AWKWARD) or 3 * rng:normal()
    end)
end

-- A v in plain Lua. With whole numbers, A (B v) = (A B) v checks a product exactly in n² steps.
local function apply(A, v)
    local image = {}
    for i, row in ipairs(A:totable()) do
        local sum = 0.0
        for j, entry in ipairs(row) do sum = sum + entry * v[j] end
        image[i] = sum
    end
    return image
end

describe("the dense kernels", function()
    local SIZES = draw.sizes(1, 35, 47, 48, 49, 63, 64, 65, 66, 67, 95, 96, 97, 100, 101, 128, 129)

    property("multiply and transpose every shape", draw.sizes(1, 70, 99, 100, 101, 129, 255, 256, 257), function(rng, n)
        for place = 1, 3 do
            local shape = { rng:integer(1, math.min(n + 8, 110)), rng:integer(1, 40) }
            table.insert(shape, place, n)
            local m, k, width = table.unpack(shape)
            local A, B = rng:integer(-99, 99, m, k), rng:integer(-99, 99, k, width)
            local v, w = list(rng:integer(1, 999, width, 1)), list(rng:integer(1, 999, m, 1))
            local expected = apply(A, apply(B, v))
            for i, entry in ipairs(apply(A * B, v)) do expect("product", i, expected[i], entry) end
            local rows = A:totable()
            for j, entry in ipairs(apply(A.T, w)) do
                local sum = 0
                for i = 1, m do sum = sum + rows[i][j] * w[i] end
                expect("transpose", j, sum, entry)
            end
        end
    end)

    property("form covariances along either dimension", SIZES, function(rng, n)
        local X = rng:normal(n, rng:integer(2, 300))
        local centred = X - X:mean(2)
        local expected = centred * centred.T / (X.cols - 1)
        support.close(expected, X:cov(), 4 * EPSILON * X.cols)
        support.close(expected, X.T:cov(1), 4 * EPSILON * X.cols)
    end)

    property("solve and invert as LAPACK's SVD does, in any units", SIZES, function(rng, n)
        local condition = draw.magnitude(rng, 1, 1e10)
        local A, B = draw.conditioned(rng, n, n, condition), rng:normal(n, draw.one_of(rng, { 1, 2, 7, 9, n }))
        local U, s, V = A:svd()
        local inverse, allowed = V:divide(s.T) * U.T, 20 * EPSILON * n
        local units = draw.filled(n, 1, function() return 2.0 ^ rng:integer(-200, 200) end)
        local X = A:times(units):solve(B:times(units))
        near(B, A * X, allowed * X:norm())
        near(inverse * B, X, allowed * condition * X:norm())
        support.close(inverse, A:times(units):inv():times(units.T), allowed * condition)
        near(s:log():sum(), (A:logdet()), allowed * (condition + n))
    end)

    property("factor", SIZES, function(rng, n)
        local condition, allowed = draw.magnitude(rng, 1, 1e12), 20 * EPSILON * n
        local A, Sigma = draw.conditioned(rng, n, n, condition), draw.covariance(rng, n, condition)
        local L, U, order = A:lu()
        assert(L == L:tril() and U == U:triu() and L:abs():max() <= 1, "LU has the wrong form")
        near(A:row(order), L * U, allowed)
        local root = Sigma:cholesky()
        assert(root == root:tril(), "the Cholesky factor is not triangular")
        near(Sigma, root * root.T, allowed)
        local Q, R = A:qr()
        near(A, Q * R, allowed)
        near(matrix.eye(n), Q.T * Q, allowed)
    end)

    property("solve Sylvester's equation", draw.sizes(1, 27, 33, 49), function(rng, n)
        local m = rng:integer(1, 30)
        local A, B = draw.square(rng, n, 1) + 1.5 * matrix.eye(n), draw.square(rng, m, 1) + 1.5 * matrix.eye(m)
        local X = rng:normal(n, m)
        support.close(X, A:sylvester(B, A * X + X * B), 20 * EPSILON * (n + m))
    end)
end)

describe("the elementwise kernels", function()
    local LENGTHS = draw.sizes(1, 34, 63, 64, 65, 127, 128, 129, 135, 263)

    local function whole(x) return x - x % 1 end
    local function rounding(f) return function(x) return math.abs(x) < 2 ^ 52 and f(x) or x end end
    local function truth(test) return function(x, y) return test(x, y) and 1 or 0 end end
    local function extreme(pick) return function(x, y) return (x ~= x or y ~= y) and NAN or pick(x, y) end end

    local EXACT = {
        abs = math.abs,
        sqrt = math.sqrt,
        sign = function(x) return x > 0 and 1 or x < 0 and -1 or x end,
        floor = rounding(math.floor),
        ceil = rounding(math.ceil),
        round = rounding(function(x)
            local size = math.abs(x)
            return (whole(size) + (size % 1 >= 0.5 and 1 or 0)) * (x < 0 and -1 or 1)
        end),
        isnan = truth(function(x) return x ~= x end),
        isinf = truth(function(x) return math.abs(x) == HUGE end),
        isfinite = truth(function(x) return math.abs(x) < HUGE end),
        times = function(x, y) return x * y end,
        divide = function(x, y) return x / y end,
        __add = function(x, y) return x + y end,
        __sub = function(x, y) return x - y end,
        __mod = function(x, y) return x % y end,
        minimum = extreme(math.min),
        maximum = extreme(math.max),
        lt = truth(function(x, y) return x < y end),
        le = truth(function(x, y) return x <= y end),
        gt = truth(function(x, y) return x > y end),
        ge = truth(function(x, y) return x >= y end),
        eq = truth(function(x, y) return x == y end),
        ne = truth(function(x, y) return x ~= y end),
    }
    local ROUNDED = {
        exp = math.exp, log = math.log, sin = math.sin, cos = math.cos, tan = math.tan, asin = math.asin,
        acos = math.acos,
        atan = function(x) return math.atan(x) end,
        log2 = function(x) return math.log(x, 2) end,
        log10 = function(x) return math.log(x, 10) end,
        sigmoid = function(x) return 1 / (1 + math.exp(-x)) end,
        atan2 = function(x, y) return math.atan(x, y) end,
        power = function(x, y) return x ^ y end,
    }
    local OPERATORS = { __add = EXACT.__add, __sub = EXACT.__sub, __mod = EXACT.__mod }
    local BINARY = "times divide __add __sub __mod minimum maximum lt le gt ge eq ne atan2 power "

    -- An entry with no real result is an error, so it gives way to a missing value.
    local function check(name, reference, units, x, y)
        local binary = (" " .. BINARY):find(" " .. name .. " ", 1, true)
        local f = binary and reference or function(entry) return reference(entry) end
        local xs, ys, expected = list(x), list(y), {}
        for i, entry in ipairs(xs) do
            local other = ys[i] or ys[1]
            local result = f(entry, other)
            if result ~= result then xs[i] = NAN end
            expected[i] = f(xs[i], other)
        end
        local call = OPERATORS[name] or matrix[name]
        local found = binary and call(matrix(xs), y) or call(matrix(xs))
        for i, entry in ipairs(list(found + 0)) do
            expect(name, i, expected[i], entry, units * (EPSILON * math.abs(expected[i]) + 5e-324))
        end
    end

    property("agree with Lua on every entry", LENGTHS, function(rng, n)
        local x, y = values(rng, n, 1, 0.3), values(rng, draw.one_of(rng, { n, n, 1 }), 1, 0.3)
        for name, reference in pairs(EXACT) do check(name, reference, 0, x, y) end
        for name, reference in pairs(ROUNDED) do check(name, reference, 5, x, y) end
    end)

    property("give an entry the same bits wherever it stands", LENGTHS, function(rng, n)
        local x = rng:uniform(n, 1)
        for name in ("exp expm1 log log1p sin cos tan sinh cosh tanh asinh atanh erf erfc sigmoid"):gmatch "%S+" do
            assert(matrix[name](x) == matrix[name](x:flip()):flip(), name)
        end
    end)

    property("repeat a row or a column, and choose by a mask", LENGTHS, function(rng, n)
        local cols = rng:integer(1, 11)
        local A, column, row = rng:normal(n, cols), rng:normal(n, 1), rng:normal(1, cols)
        assert(A - row == draw.filled(n, cols, function(i, j) return A(i, j) - row(j) end), "a row")
        assert(column - A == draw.filled(n, cols, function(i, j) return column(i) - A(i, j) end), "a column")
        assert(column:times(row) == draw.filled(n, cols, function(i, j) return column(i) * row(j) end), "both")
        assert(A:gt(0):where(column, row)
            == draw.filled(n, cols, function(i, j) return A(i, j) > 0 and column(i) or row(j) end), "where")
    end)
end)

describe("the fold kernels", function()
    local LENGTHS = draw.sizes(1, 41, 63, 64, 65, 511, 512, 513, 1025, 2047, 2049)

    -- Calls visit(line, result) for the columns, the rows and the whole of A.
    local function each_line(A, name, visit, options)
        for dim, lines in ipairs { A.T:totable(), A:totable() } do
            local results = list(matrix[name](A, dim, options))
            for k, line in ipairs(lines) do visit(line, results[k], k) end
        end
        if not name:find "^arg" then visit(list(A), matrix[name](A, options), 0) end
    end

    local function total(line, term)
        local sum = 0.0
        for _, x in ipairs(line) do sum = sum + (term and term(x) or x) end
        return sum
    end

    local function first_extreme(line, sign)
        local at = 1
        for i, x in ipairs(line) do
            if sign * x > sign * line[at] then at = i end
        end
        return at
    end

    local REFERENCES = {
        sum = total,
        mean = function(line) return total(line) / #line end,
        min = function(line) return line[first_extreme(line, -1)] end,
        max = function(line) return line[first_extreme(line, 1)] end,
        argmin = function(line) return first_extreme(line, -1) end,
        argmax = function(line) return first_extreme(line, 1) end,
    }

    property("reduce whole numbers along each dimension", LENGTHS, function(rng, n)
        local tall = rng:integer(-50, 50, n, rng:integer(1, n < 100 and 19 or 3))
        for _, A in ipairs { tall, tall.T } do
            for name, reference in pairs(REFERENCES) do
                each_line(A, name, function(line, found, k)
                    expect(name, k, reference(line), found, name == "mean" and 50 * EPSILON or 0)
                end)
            end
            each_line(A + 1e9, "var", function(line, found, k)
                local mean = total(line) / #line
                local expected = total(line, function(x) return (x - mean) ^ 2 end) / #line
                expect("var", k, expected, found, EPSILON * #line * expected + (1e9 * EPSILON) ^ 2)
            end, { ddof = 0 })
        end
    end)

    property("carry a missing value to its own line alone", LENGTHS, function(rng, n)
        local A = rng:normal(n, rng:integer(1, 19))
        local i, j = rng:integer(1, n), rng:integer(1, A.cols)
        A:set(i, j, NAN)
        for name in ("sum prod min max mean median"):gmatch "%S+" do
            local reduce = matrix[name]
            for _, found in ipairs { { reduce(A, 1), j }, { reduce(A, 2), i }, { reduce(A.T, 1), i } } do
                assert(found[1]:isnan():count() == 1 and found[1]:isnan()(found[2]), name)
            end
        end
    end)

    property("take norms at any scale", LENGTHS, function(rng, n)
        local x, scale = rng:normal(n, 1), 2.0 ^ rng:integer(-950, 950)
        local expected = math.sqrt(total(list(x), function(entry) return entry * entry end))
        support.close(expected, (scale * x):norm() / scale, 2 * EPSILON * n)
        support.close(expected, (scale * x):norm { dim = 1 }(1) / scale, 2 * EPSILON * n)
    end)
end)

describe("the sort kernel", function()
    local PATTERNS = {
        function(rng, n) return rng:normal(n, 1) end,
        function(rng, n) return rng:integer(0, 2, n, 1) end,
        function(rng, n) return values(rng, n, 1, 0.7) end,
        function(_, n) return (matrix.range(1, n) - n // 2):abs() end,
    }

    local function negative_zeros(x) return matrix.divide(1, x):eq(-HUGE):times(x:eq(0)):sum() end

    property("orders as a stable sort does", draw.sizes(1, 70, 127, 128, 129, 255, 257, 1023, 1025), function(rng, n)
        for _, pattern in ipairs(PATTERNS) do
            local x = pattern(rng, n)
            local xs, order = list(x), draw.sizes(1, n)
            table.sort(order, function(i, j)
                local a, b = xs[i], xs[j]
                if a ~= a or b ~= b then return a == a or (b ~= b and i < j) end
                return a < b or (a == b and i < j)
            end)
            local sorted, positions = list(x:sort(1)), list(x.T:argsort(2))
            for k, i in ipairs(order) do
                expect("sort", k, xs[i], sorted[k])
                expect("argsort", k, i, positions[k])
            end
            expect("zeros that keep their sign", 0, negative_zeros(x), negative_zeros(x:sort(1)))
            if x:isfinite():all() then
                local k = rng:integer(1, n)
                local allowed = 4 * EPSILON * n * x:abs():max() + 1e-323
                expect("median", 0, sorted[(n + 1) // 2] / 2 + sorted[n // 2 + 1] / 2, x:median(), allowed)
                expect("quantile", k, sorted[k], x:quantile((k - 1) / math.max(n - 1, 1)), allowed)
            end
        end
    end)
end)
