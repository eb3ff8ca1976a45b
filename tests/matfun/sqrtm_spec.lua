local build = require "tests.matfun.build"
local support = require "tests.support"
local close, near, fails = support.close, support.near, support.fails
local blocks, jordan, rotation = build.blocks, build.jordan, build.rotation
local I, R = matrix.eye(2), matrix { { 0, -1 }, { 1, 0 } }

describe("sqrtm", function()
    for _, n in ipairs { 1, 2, 3, 4, 7, 8, 9, 20, 50, 130 } do
        it("halves an exponent at size " .. n, function()
            local rng = random.new(n)
            for _, scale in ipairs { 1e-6, 1, 1.6 } do
                local L = rng:normal(n, n) * (scale / math.sqrt(n))
                close(expm(L / 2), sqrtm(expm(L)), 1e-14)
            end
        end)

        it("gives the complex root of any matrix of size " .. n, function()
            local G = random.new(n):normal(n, n)
            for _, A in ipairs { G, G + G.T } do
                local X, Y = sqrtm(A, { complex = true })
                close(A, X * X - Y * Y, 1e-12)
                near(X * Y, -Y * X, 1e-12 * A:norm())
            end
        end)
    end

    it("takes each negative eigenvalue to the positive imaginary axis, if asked", function()
        for seed = 1, 10 do
            local similar = build.similarity(random.new(seed), 7, 5)
            local root = blocks(jordan(2, 2), 1, 1)
            local X, Y = sqrtm(similar(blocks(-root * root, rotation(2), 9)), { complex = true })
            close(similar(blocks(0 * root, rotation(1), 3)), X, 1e-13)
            close(similar(blocks(root, 0 * I, 0)), Y, 1e-13)
        end
        near(0 * I, select(2, sqrtm(R, { complex = true })), 0)
    end)

    it("is exactly symmetric for a covariance, singular or not", function()
        for _, n in ipairs { 3, 20, 70 } do
            for _, condition in ipairs { 10, 1e10, 1e30 } do
                local A = support.covariance(random.new(n), n, condition)
                local X = sqrtm(A)
                near(X, X.T, 0)
                close(A, X * X, 1e-13)
            end
        end
    end)

    it("finds the root of a singular matrix whose zero eigenvalue is not defective", function()
        for seed = 1, 20 do
            local rng = random.new(seed)
            local X = build.similarity(rng, 6, 5)(blocks(0 * I, rotation(1), 0, 2))
            close(X, sqrtm(X * X), 1e-7)
            local B, C = rng:normal(9, 4), rng:normal(9, 6)
            X = sqrtm(B * B.T * C * C.T)
            close(B * B.T * C * C.T, X * X, 1e-13)
        end
        local projector = matrix { { 0, 1, 1 }, { 0, 1, 1 }, { 0, 0, 0 } }
        close(projector, sqrtm(projector), 1e-15)
    end)

    it("refuses a nilpotent part", function()
        fails(function() sqrtm(build.jordan(3, 0) ^ 2) end, "nilpotent", "may have other roots")
        fails(function() sqrtm { { 3, -9 }, { 1, -3 } } end, "no real square root", "nilpotent")
        fails(function() sqrtm({ { 0, 1, 2 }, { 0, 1, 1 }, { 0, 0, 0 } }, { complex = true }) end, "nilpotent")
        for _, B in ipairs { blocks(jordan(2, 0), 1), blocks(jordan(4, 0), R) } do
            build.each_similar(B, function(A) fails(function() sqrtm(A) end, "no real square root") end)
        end
    end)

    it("turns paired negative eigenvalues by a quarter", function()
        near(2 * R, sqrtm(-4 * I), 0)
        close(R.T, sqrtm(rotation(-math.pi)), 1e-15)
        for _, B in ipairs { blocks(-I, 0, -3 * I, 2), blocks(jordan(3, -1), 2, jordan(3, -1)) } do
            build.each_similar(B, function(A)
                local X = sqrtm(A)
                close(A, X * X, 1e-12)
                assert.is_true(X:norm() < 100)
            end)
        end
    end)

    it("refuses negative eigenvalues that do not pair up, and says what to try", function()
        for _, B in ipairs { blocks(-1e-9, 1), blocks(-1, -2, 1), blocks(jordan(2, -1), 1) } do
            build.each_similar(B, function(A)
                fails(function() sqrtm(A) end, "no real square root", "{complex = true}")
            end)
        end
    end)

    it("follows a change of units, and of scale", function()
        local X = expm(random.new(2):normal(4, 4) / 3)
        close(X, build.graded(sqrtm(build.graded(X * X, 2 ^ 30)), 2 ^ -30), 1e-13)
        for _, exponent in ipairs { -500, -200, 200, 510 } do
            close(X * 2 ^ exponent, sqrtm(X * X * 4 ^ exponent), 1e-14)
        end
        near(matrix.diag { 2 ^ 511, 2 ^ -537 }, sqrtm(matrix.diag { 2 ^ 1022, 2 ^ -1074 }), 0)
    end)

    it("names a wrong argument", function()
        fails(function() sqrtm(matrix.zeros(2, 3)) end, "sqrtm: A must be square")
        fails(function() sqrtm { { 1, 0 / 0 }, { 0, 1 } } end, "A must be finite", "row 1, column 2")
        fails(function() sqrtm { { 1e-300, 1e300 }, { 0, 1e-300 } } end, "overflow")
        fails(function() sqrtm(I, { complex = 1 }) end, "complex must be true or false")
    end)
end)
