local support = require "tests.support"
local fails = support.fails

describe("a matrix", function()
    local A
    before_each(function() A = matrix { { 1, 2, 3 }, { 4, 5, 6 } } end)

    it("is made from rows, a list, or a size", function()
        assert.same({ 2, 3 }, { A.rows, A.cols })
        assert.same({ { 1 }, { 2 } }, matrix { 1, 2 }:totable())
        assert.same({ { 1, 0 }, { 0, 1 } }, matrix.eye(2):totable())
        assert.same({ { 1, 0 }, { 0, 2 } }, matrix.diag { 1, 2 }:totable())
        assert.same({ 0, 0.25, 0.5, 0.75, 1 }, matrix.linspace(0, 1, 5):tolist())
        assert.same({ 0.01, 0.1, 1 }, matrix.logspace(-2, 0, 3):tolist())
    end)

    it("refuses a table that is not a grid of numbers", function()
        fails(function() return matrix { { 1, 2 }, { 3 } } end, "row 2", "has 1 entries", "row 1 has 2")
        fails(function() return matrix { { 1, "2" } } end, "row 1, column 2", 'the string "2"')
        fails(function() return matrix { 1, x = 2 } end, "named fields")
    end)

    it("refuses at once a size that cannot fit", function()
        fails(function() return matrix.zeros(1e6, 1e6) end, "1000000x1000000", "memory")
        fails(function() return matrix.zeros(-1) end, "rows must be a whole number")
    end)

    it("reads and writes entries", function()
        A[2][3] = 9
        assert.same({ 4, 2, 9 }, { A(2, 1), A[1][2], A.T(3, 2) })
        assert.equal(8, matrix { 7, 8 }(2))
        fails(function() return A(3, 1) end, "row 3", "2x3")
        fails(function() A[1][0] = 1 end, "column 0")
        fails(function() return A.nrom end, "did you mean 'norm'")
    end)

    it("keeps its row references alive", function()
        local row = matrix { { 1, 2 } }[1]
        collectgarbage()
        assert.equal(2, row[2])
    end)

    it("has operators", function()
        assert.same({ { 14, 32 }, { 32, 77 } }, (A * A.T):totable())
        assert.same({ { 0, 1, 2 }, { 3, 4, 5 } }, (2 * A - A / 1 - 1):totable())
        assert.same({ { 0, -1, -2 }, { -3, -4, -5 } }, (1 + -A):totable())
        assert.same({ { 89, 55 }, { 55, 34 } }, (matrix { { 1, 1 }, { 1, 0 } } ^ 10):totable())
        assert.same({ { 1, -3 }, { 0, 1 } }, (matrix { { 1, 1 }, { 0, 1 } } ^ -3):totable())
        assert.is_true(A == A:copy() and A ~= A.T)
        fails(function() return A * A end, "2x3 by 2x3")
        fails(function() return A + A.T end, "2x3", "3x2")
    end)

    it("prints aligned, with its size, and elided when large", function()
        assert.equal("2x2 matrix\n   1  -2.5\n  30   NaN", tostring(matrix { { 1, -2.5 }, { 30, 0 / 0 } }))
        local _, lines = tostring(matrix.zeros(500, 500)):gsub("\n", "")
        assert.equal(21, lines)
    end)
end)
