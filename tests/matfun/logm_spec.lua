local build = require "tests.matfun.build"
local support = require "tests.support"
local close, near, fails = support.close, support.near, support.fails
local blocks, jordan, rotation = build.blocks, build.jordan, build.rotation
local pi, I, R = math.pi, matrix.eye(2), matrix { { 0, -1 }, { 1, 0 } }

describe("logm", function()
    for _, n in ipairs { 1, 2, 3, 4, 7, 8, 9, 20, 50, 130 } do
        it("inverts expm at size " .. n, function()
            local rng = random.new(n)
            for _, scale in ipairs { 0.1, 1, 1.6 } do
                local L = rng:normal(n, n) * (scale / math.sqrt(n))
                near(L, logm(expm(L)), 2e-14 * n)
            end
            local A = rng:normal(n, n)
            close(A * A, expm(logm(A * A)), 1e-11)
        end)
    end

    it("keeps the digits of a matrix near I", function()
        close(1e-20 * R, logm(I + 1e-20 * R), 1e-15)
    end)

    it("is exactly symmetric for a covariance", function()
        for _, n in ipairs { 3, 20, 70 } do
            for _, condition in ipairs { 10, 1e10 } do
                local A = support.covariance(random.new(n), n, condition)
                local L = logm(A)
                near(L, L.T, 0)
                close(A, expm(L), 1e-13)
            end
        end
    end)

    it("finds the small eigenvalues of a covariance in mixed units", function()
        local C = support.covariance(random.new(1), 4, 10)
        local D = matrix.diag { 1e-6, 1e9, 1, 1e-12 }
        close(math.log((C:det())) + 2 * math.log(1e-9), logm(D * C * D):trace(), 1e-14)
    end)

    it("follows a change of units, and of scale", function()
        local L = random.new(2):normal(4, 4) / 3
        for _, ratio in ipairs { 2 ^ 12, 2 ^ -40 } do
            close(L, build.graded(logm(build.graded(expm(L), ratio)), 1 / ratio), 1e-13)
        end
        for _, exponent in ipairs { -1000, -600, -300, 300, 600, 1020 } do
            close(L + exponent * math.log(2) * matrix.eye(4), logm(expm(L) * 2 ^ exponent), 1e-15)
        end
        close(matrix.diag { math.log(1e308), 0, math.log(5e-324) }, logm(matrix.diag { 1e308, 1, 5e-324 }), 1e-16)
    end)

    it("is exact on a Jordan block with a huge superdiagonal, either way up and at any scale", function()
        local h = 2 ^ 40
        local T = matrix { { 1, h, 0 }, { 0, 1, h }, { 0, 0, 1 } }
        local L = matrix { { 0, h, -h * h / 2 }, { 0, 0, h }, { 0, 0, 0 } }
        close(L, logm(T), 1e-15)
        close(L.T, logm(T.T), 1e-15)
        close(L + 980 * math.log(2) * matrix.eye(3), logm(T * 2 ^ 980), 1e-15)
    end)

    it("turns −I by π", function()
        near(pi * R, logm(-I), 0)
        close(math.log(3) * matrix.eye(4) + pi * blocks(R, R), logm(-3 * matrix.eye(4)), 1e-16)
    end)

    for name, B in pairs {
        ["paired negative eigenvalues"] = blocks(-I, 2, -3 * I, -I),
        ["paired Jordan blocks"] = blocks(jordan(2, -1), 0.5, jordan(2, -1)),
        ["Jordan blocks of two sizes"] = blocks(jordan(3, -2), -2 * I, jordan(3, -2), rotation(1)),
        ["a pair beside a near half turn"] = blocks(-I, rotation(pi - 1e-9), 1),
    } do
        it("has a modest real logarithm of " .. name .. ", however rounding splits them", function()
            build.each_similar(B, function(A)
                local L = logm(A)
                close(A, expm(L), 1e-11)
                assert.is_true(L:norm() < 300)
            end)
        end)
    end

    it("gives a skew logarithm of an orthogonal matrix, at every distance from −1", function()
        for digits = 1, 17 do
            local turn = rotation(pi - 10 ^ -digits)
            for _, B in ipairs { turn, blocks(turn, -I, rotation(2), 1) } do
                local A = build.similarity(random.new(digits), B.rows, 1)(B)
                local L = logm(A)
                near(L, -L.T, 1e-13)
                near(A, expm(L), 1e-13)
            end
        end
    end)

    it("refuses negative eigenvalues that do not pair up", function()
        fails(function() logm(matrix.diag { 1, -2.5 }) end, "no real logarithm", "eigenvalue -2.5 ")
        for _, B in ipairs { blocks(-1, -1.000001, 2), blocks(-I, -1), jordan(2, -1), blocks(jordan(3, -1), -1, 4) } do
            build.each_similar(B, function(A) fails(function() logm(A) end, "no real logarithm") end)
        end
    end)

    it("refuses a matrix that is singular but for rounding", function()
        fails(function() logm { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } } end, "singular")
        for seed = 1, 20 do
            local rng = random.new(seed)
            local B = rng:normal(5, 4)
            fails(function() logm(B * B.T) end, "singular")
            fails(function() logm(B * rng:normal(4, 5)) end, "singular")
        end
    end)

    it("names a wrong argument", function()
        fails(function() logm(matrix.zeros(2, 3)) end, "logm: A must be square")
        fails(function() logm { { 1, 0 }, { 1 / 0, 1 } } end, "A must be finite", "row 2, column 1")
        fails(function() logm { { 1e-300, 1e300 }, { 0, 1e-300 } } end, "overflow")
        fails(function() logm(R, { brnch = 1 }) end, "did you mean 'branch'")
        fails(function() logm(R, { branch = 0.5 }) end, "branch must be a whole number")
        fails(function() logm(R, { branch = { 1, "2" } }) end, "branch[2] must be a whole number")
        fails(function() logm(R, { branch = 1 << 32 }) end, "branch must be between")
    end)
end)

describe("a branch of logm", function()
    it("adds whole turns", function()
        for n = -3, 3 do
            close((pi / 2 + 2 * pi * n) * R, logm(R, { branch = n }), 1e-15)
            close((pi / 2 + 2 * pi * n) * R.T, logm(R.T, { branch = { n } }), 1e-15)
            close((pi + 2 * pi * n) * R, logm(-I, { branch = n }), 1e-15)
            close(2 * pi * n * R, logm(I, { branch = n }), 1e-15)
        end
    end)

    it("goes to the planes by falling angle, and then by falling modulus", function()
        local A = blocks(rotation(1), 3, 2 * rotation(1), rotation(2))
        local L = blocks((1 + 6 * pi) * R, math.log(3), math.log(2) * I + (1 - 2 * pi) * R, 2 * R)
        for seed = 1, 10 do
            local similar = build.similarity(random.new(seed), 7, 5)
            close(similar(L), logm(similar(A), { branch = { 0, -1, 3 } }), 1e-13)
        end
        close(blocks(2 * pi * R, 5 * pi * R):norm(), logm(blocks(I, -I), { branch = { 2, 1 } }):norm(), 1e-15)
    end)

    it("may differ between equal eigenvalues with independent planes", function()
        for _, angle in ipairs { 0, 1, pi } do
            build.each_similar(blocks(rotation(angle), rotation(angle), 2), function(A)
                local L = logm(A, { branch = { 0, 1 } })
                close(A, expm(L), 1e-10)
                close(math.log(2) ^ 2 - 2 * angle ^ 2 - 2 * (angle + 2 * pi) ^ 2, (L * L):trace(), 1e-10)
            end)
        end
    end)

    it("is shared by the planes of a Jordan block", function()
        local complex = matrix { { 0, -1, 1, 0 }, { 1, 0, 0, 1 }, { 0, 0, 0, -1 }, { 0, 0, 1, 0 } }
        for B, angle in pairs { [complex] = pi / 2, [blocks(jordan(2, 1), jordan(2, 1))] = 0 } do
            build.each_similar(B, function(A)
                local L = logm(A, { branch = { 1, 1 } })
                close(A, expm(L), 1e-10)
                close(-4 * (angle + 2 * pi) ^ 2, (L * L):trace(), 1e-10)
                fails(function() logm(A, { branch = { 0, 1 } }) end, "share a Jordan block")
            end)
        end
    end)

    it("must fit the planes", function()
        fails(function() logm(blocks(R, 1, R), { branch = { 1 } }) end, "one number per rotation plane", "A has 2")
        fails(function() logm(matrix.diag { 1, 2 }, { branch = 1 }) end, "no rotation plane")
        fails(function() logm(jordan(2, 1), { branch = 1 }) end, "no rotation plane")
        close(math.log(2), logm(2, { branch = 0 })(1), 1e-16)
    end)
end)
