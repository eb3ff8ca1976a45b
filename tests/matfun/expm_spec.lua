local support = require "tests.support"
local close, fails = support.close, support.fails

describe("expm", function()
    it("rotates by every angle, through each degree's band of norms", function()
        for _, angle in ipairs(matrix.logspace(-4, 2, 300):tolist()) do
            local c, s = math.cos(angle), math.sin(angle)
            close({ { c, -s }, { s, c } }, expm { { 0, -angle }, { angle, 0 } }, 1e-15 * math.max(1, angle))
        end
    end)

    it("has Taylor's coefficients", function()
        for _, scheme in ipairs { { degree = 8, h = 2 ^ -7 }, { degree = 12, h = 2 ^ -4 }, { degree = 18, h = 0.5 } } do
            local n = scheme.degree + 1
            local shift = matrix.zeros(n, n)
            for i = 1, n - 1 do shift[i][i + 1] = scheme.h end
            local E, term = expm(shift), 1
            for k = 1, scheme.degree do
                term = term * scheme.h / k
                close(term, E(1, k + 1), 1e-13)
            end
        end
    end)

    for _, n in ipairs { 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 17, 33, 110 } do
        it("agrees with the eigendecomposition and the block formula at size " .. n, function()
            local rng = random.new(n)
            for _, scale in ipairs { 1e-3, 0.03, 1, 6 } do
                local A, E = rng:normal(n, n) * (scale / n), rng:normal(n, n)
                local values, Q = (A + A.T):eigh()
                for i = 1, n do values[i] = math.exp(values(i)) end
                close(Q * matrix.diag(values) * Q.T, expm(A + A.T), 1e-13)

                local block, corner = matrix.zeros(2 * n, 2 * n), matrix.zeros(n, n)
                for i = 1, n do
                    for j = 1, n do block[i][j], block[n + i][n + j], block[i][n + j] = A(i, j), A(i, j), E(i, j) end
                end
                block = expm(block)
                for i = 1, n do
                    for j = 1, n do corner[i][j] = block(i, n + j) end
                end
                local L, value = expm_frechet(A, E)
                close(corner, L, 1e-14)
                close(expm(A), value, 1e-14)
            end
        end)
    end

    it("keeps the high powers of a Jordan block that balancing makes small", function()
        for _, n in ipairs { 5, 12, 24 } do
            local A, E, value = 1e-3 * matrix.eye(n), matrix.zeros(n, n), math.exp(1e-3)
            for i = 2, n do A[i - 1][i] = 1e5 end
            E[n][1] = 1
            for k = 1, n - 1 do value = value * 1e5 / k end
            local slope = value / 1e5
            for k = n, 2 * n - 1 do slope = slope * 1e5 / k end
            close(value, expm(A)(1, n), 1e-13)
            close(slope, expm_frechet(A, E)(1, n), 1e-13)
        end
    end)

    it("has a derivative wherever that is in range, though the value is at either end of it", function()
        local R = matrix { { 0, -1 }, { 1, 0 } }
        for _, case in ipairs { { shift = 709.9, size = 2 ^ -100 }, { shift = -800, size = 2 ^ 400 } } do
            local half = math.exp(case.shift / 2)
            local L = expm_frechet(case.shift * matrix.eye(2) + 0.8 * R, 1.9 * case.size * matrix.eye(2))
            close(1.9 * case.size * half * half * expm(0.8 * R), L, 1e-12)
        end
    end)

    it("names a wrong argument", function()
        fails(function() expm(matrix.zeros(2, 3)) end, "expm: A must be square", "2x3")
        fails(function() expm { { 1, 0 / 0 }, { 0, 1 } } end, "A must be finite", "row 1, column 2")
        fails(function() expm_frechet(matrix.eye(2), matrix.eye(3)) end, "E must be 2x2")
        fails(function() expm_frechet(1, 1 / 0) end, "E must be finite")
    end)
end)
