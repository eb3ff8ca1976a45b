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

    it("does not take bad scaling for singularity", function()
        close({ 1, 1 }, matrix { { 1e-30, 2e-30 }, { 3e30, 4e30 } }:solve { 3e-30, 7e30 }, 1e-14)
    end)

    it("refuses what has no answer", function()
        fails(function() return matrix { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }:inv() end, "singular")
        fails(function() return matrix { { 1, 2 }, { 3, 4 } }:eigh() end, "not symmetric")
        fails(function() return matrix { { 1, 1 / 0 }, { 3, 4 } }:svd() end, "Inf at row 1, column 2")
    end)
end)
