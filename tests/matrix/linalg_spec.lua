local support = require "tests.support"
local close, fails = support.close, support.fails

describe("linear algebra", function()
    local rng = random.new(1)

    it("has norms, traces and determinants", function()
        local A = matrix { { 1, 2 }, { 3, 4 } }
        close(math.sqrt(30), A:norm(), 1e-15)
        close(5e200, matrix { 3e200, 4e200 }:norm(), 1e-15)
        assert.equal(5, A:trace())
        close(-2, A:det(), 1e-15)
        close(1, matrix.diag { 1e200, 1e200, 1e-200, 1e-200 }:det(), 1e-15)
    end)

    for _, n in ipairs { 1, 3, 20, 21, 50 } do
        it("solves and decomposes at size " .. n, function()
            local A, X = rng:normal(n, n) + n * matrix.eye(n), rng:normal(n, 2)
            close(X, A:solve(A * X), 1e-13)
            close(matrix.eye(n), A * A:inv(), 1e-13)
            local values, Q = (A + A.T):eigh()
            close(A + A.T, Q * matrix.diag(values) * Q.T, 1e-13)
            local U, s, V = X:svd()
            close(X, U * matrix.diag(s) * V.T, 1e-14)
        end)
    end

    for _, shape in ipairs { { 1, 1 }, { 5, 3 }, { 3, 5 }, { 30, 30 }, { 0, 2 }, { 2, 0 } } do
        local m, n = table.unpack(shape)

        it(("factors a %dx%d matrix"):format(m, n), function()
            local A = rng:normal(m, n)
            local L, U, rows = A:lu()
            close(A:row(rows), L:tril() * U:triu(), 1e-14)
            for _, full in ipairs { false, true } do
                local Q, R, cols = A:qr { full = full, pivot = true }
                close(A:col(cols), Q * R:triu(), 1e-14)
                close(matrix.eye(full and m or math.min(m, n)), Q.T * Q, 1e-14)
                assert.is_true(R:diagonal():ge(0):all() and R:diagonal():diff():le(0):all())
            end
            local left, s, right = A:svd { full = true }
            close(A, left * matrix.zeros(m, n):set(":" .. #s, ":" .. #s, s:diag()) * right.T, 1e-14)
            close(matrix.eye(m + n), matrix.blockdiag(left.T * left, right.T * right), 1e-14)
            local W, P = A:polar()
            close(A, W * P, 1e-14)
            close(A, A * A:pinv() * A, 1e-13)
            close(matrix.eye(n), A:lstsq(A) + A:null() * A:null().T, 1e-12)
            close(A, A:orth() * A:orth().T * A, 1e-14)
        end)
    end

    it("finds complex eigenvalues and their vectors", function()
        local re, im = matrix { { 0, -1 }, { 1, 0 } }:eig()
        assert.same({ { 0, 0 }, { 1, -1 } }, { re:tolist(), im:tolist() })
        local A = rng:normal(12, 12)
        local a, b, X, Y = A:eig()
        close(A * X, X:times(a.T) - Y:times(b.T), 1e-13)
        close(A * Y, X:times(b.T) + Y:times(a.T), 1e-13)
        close(matrix.ones(1, 12), X:hypot(Y):norm { dim = 1 }, 1e-14)
        local T, Q = A:schur()
        close(A, Q * T:triu(-1) * Q.T, 1e-14)
    end)

    it("solves the symmetric pencil", function()
        local A, B = rng:normal(5, 9):cov(), support.covariance(rng, 5, 100)
        local values, V = A:eigh(B)
        close(A * V, B * V * values:diag(), 1e-13)
        close(matrix.eye(5), V.T * B * V, 1e-13)
    end)

    it("tells singular from ill-conditioned at every size", function()
        for n = 2, 90 do
            local F = rng:normal(n, n - 1)
            local A = F * rng:normal(n - 1, n)
            fails(function() return A:solve(A:col(1)) end, "singular")
            fails(function() return (F * F.T):inv() end, "singular")
            local B = support.covariance(rng, n, 1e11)
            close(B:col(1), B * B:solve(B:col(1)), 1e-12)
        end
    end)

    it("refuses a Sylvester equation whose singularity is blurred by rounding", function()
        for n = 2, 30 do
            local A, Q = rng:normal(n, n), rng:orthogonal(n)
            fails(function() return A:sylvester(-Q * A * Q.T, rng:normal(n, n)) end, "singular")
            local jordan = Q * (matrix.eye(n) + matrix.diag(matrix.ones(n - 1, 1), 1)) * Q.T
            fails(function() return jordan:sylvester(-1, rng:normal(n)) end, "singular")
        end
    end)

    it("names the missing value that a solver meets", function()
        local A = matrix { { 1, 2 }, { 0 / 0, 4 } }
        for name in ("det logdet inv pinv rank cond null orth lu cholesky qr svd svdvals eigh eigvalsh eig eigvals "
            .. "schur polar"):gmatch("%S+") do
            fails(function() return A[name](A) end, name .. ":", "row 2, column 1")
        end
        fails(function() return matrix.eye(2):lstsq(A) end, "B must be finite", "row 2, column 1")
        fails(function() return matrix.eye(2):sylvester(matrix.eye(2), A) end, "C must be finite")
    end)

    it("does not take bad scaling for singularity", function()
        close({ 1, 1 }, matrix { { 1e-30, 2e-30 }, { 3e30, 4e30 } }:solve { 3e-30, 7e30 }, 1e-14)
    end)

    it("refuses what has no answer", function()
        fails(function() return matrix { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }:inv() end, "singular")
        fails(function() return matrix { { 1, 2 }, { 3, 4 } }:eigh() end, "not symmetric", "A(1, 2) is 2")
        fails(function() return matrix { { 1, 2 }, { 2, 1 } }:cholesky() end, "not positive definite")
        fails(function() return matrix.ones(3, 2):solve { 1, 2, 3 } end, "lstsq")
        fails(function() return matrix.eye(2):norm(3) end, '"nuc"')
        fails(function() return matrix { { 1, 1 / 0 }, { 3, 4 } }:svd() end, "Inf at row 1, column 2")
    end)
end)
