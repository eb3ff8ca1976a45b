local support = require "tests.support"
local fails = support.fails

local function same(expected, actual) assert.same(expected, actual:totable()) end

describe("indexing", function()
    local A, v
    before_each(function() A, v = matrix { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }, matrix { 10, 20, 30 } end)

    it("reads positions, ranges, lists and masks", function()
        assert.same({ 9, 8, 30 }, { A(-1, -1), A[-1][-2], v(-1) })
        same({ { 2 }, { 5 }, { 8 } }, A(":", 2))
        same({ { 4, 5 }, { 7, 8 } }, A("2:end", "1 : end - 1"))
        same({ { 4, 5 } }, A(2, ":-2"))
        same({ { 7, 8 } }, A(-1, 2 / 2 .. ":" .. 4 / 2))
        same({ { 9, 7 }, { 3, 1 } }, A({ 3, 1 }, matrix.range(3, 1, -2)))
        same({ { 4, 6 }, { 7, 9 } }, A(v:gt(10), { true, false, true }))
        same({ { 7 }, { 8 }, { 9 } }, A[A:gt(6)])
        same({ { 20, 30 } }, v.T["2:"])
        same({ { 5, 6 } }, A[2]["2:3"])
        assert.same({ 0, 3 }, { A("4:", ":"):size() })
        assert.same({ 3, 0 }, { A:col {}:size() })
    end)

    it("never takes a mask for positions, or positions for a mask", function()
        same({ { 10 }, { 20 }, { 30 } }, v(v:gt(0)))
        same({ { 10 }, { 10 }, { 10 } }, v { 1, 1, 1 })
        same({ { 10 }, { 20 }, { 30 } }, v(matrix.vcat(v:gt(0):copy().T.T("1:2"), v:gt(0)("3:"))))
        fails(function() return v { 0, 1, 1 } end, "holds 0", "ne(0)")
        fails(function() return v { true, false } end, "2x1 mask does not fit")
        fails(function() return v { true, 1, 1 } end, "true or false")
    end)

    it("reads a mask's entries as booleans", function()
        local mask = A:gt(4)
        assert.same({ false, true, false }, { mask(1, 1), mask[3][3], v:gt(10)(1) })
        mask[1][1] = true
        assert.equal(6, mask:count())
        assert.equal("1x2 mask\n  false  true", tostring(matrix { { 0, 1 } }:gt(0)))
        fails(function() mask[1][1] = 0.5 end, "true, false or a mask")
        fails(function() return v:gt(10)[1] end, "mask(i)")
        fails(function() return A & mask end, "must be a mask")
    end)

    it("names a bad selection", function()
        fails(function() return A(-4, 1) end, "row -4", "3x3")
        fails(function() return A(1.5, 1) end, "whole number", "1.5")
        fails(function() return A(1, 0 / 0) end, "column", "NaN")
        fails(function() return A("0:2", 1) end, '"0:2"', "start at 1")
        fails(function() return A(1, "2:4") end, "columns", "outside")
        fails(function() return A("1:2:3", 1) end, "step", "matrix.range")
        fails(function() return A("3:1", 1) end, "backwards")
        fails(function() return A("1.5:2", 1) end, "a range such as")
        fails(function() return A(nil, 1) end, "rows", "missing")
        fails(function() return A(2) end, "a row and a column")
        fails(function() A[":"][1] = 0 end, "a row and a column")
        fails(function() return v.T[2] end, "v(i)")
    end)

    it("assigns, repeating a number, row or column", function()
        same({ { 0, 2, 0 }, { 4, 5, 6 }, { 0, 8, 0 } }, A:copy():set({ 1, 3 }, { 1, 3 }, 0))
        same({ { 10, 20, 30 }, { 4, 5, 6 }, { 7, 8, 9 } }, A:copy():set(1, ":", v))
        same({ { 1, 10, 10 }, { 4, 20, 20 }, { 7, 30, 30 } }, A:copy():set(":", "2:", v))
        A[A:gt(7)] = { -1, -2 }
        A[1] = { 3, 2, 1 }
        A[2]["1:2"] = 0
        same({ { 3, 2, 1 }, { 0, 0, 6 }, { 7, -1, -2 } }, A)
        A[v:gt(10)] = v.T
        same({ { 3, 2, 1 }, { 10, 20, 30 }, { 10, 20, 30 } }, A)
        v[{ 1, -1 }] = { 1, 3 }
        same({ { 1 }, { 20 }, { 3 } }, v)
        assert.equal(40, matrix.zeros(20, 3):set(":", { 1, 3 }, 1):sum())
    end)

    it("changes nothing when an assignment fails", function()
        local before = A:copy()
        fails(function() A:set({ 1, 4 }, 1, 0) end, "row 4")
        fails(function() A:set(":", 1, { 1, 2 }) end, "2x1", "3x1")
        fails(function() A[1][1] = "5" end, 'the string "5"')
        assert.is_true(A == before)
    end)

    it("copies slices, and assigns from itself", function()
        A:col(1)[1] = 0
        same({ { 9, 8, 7 }, { 6, 5, 4 }, { 3, 2, 1 } }, A:set({ 3, 2, 1 }, { 3, 2, 1 }, A))
        local order = matrix { 2, 3, 1 }
        order[order] = order
        same({ { 1 }, { 2 }, { 3 } }, order)
        same({ { 9, 8, 9 }, { 6, 5, 8 }, { 3, 2, 7 } }, A:set(":", 3, A[1]))
    end)

    it("swaps as nested tables do", function()
        A[1], A[3] = A[3], A[1]
        v[1], v[3] = v[3], v[1]
        local kept = A[2]
        collectgarbage()
        A[2] = A[1]
        A[1] = kept
        same({ { 4, 5, 6 }, { 7, 8, 9 }, { 1, 2, 3 } }, A)
        same({ { 30 }, { 20 }, { 10 } }, v)
    end)

    it("treats A[i] as a row, and v[i] as a number", function()
        same({ { 3, 3, 3 } }, A[2] - A[1])
        same({ { 2, 4, 6 } }, 2 * A[1])
        same({ { 140 } }, A[1] * v)
        same({ { 10, 20, 30 } }, A[1]:times(v[1]))
        assert.same({ 15, 3, 5, 3 }, { A[2]:sum(), A[2].cols, A[2](2), #A[2] })
        assert.is_true(A[1] == A:row(1) and A[1] ~= A[2] and v[1] < v[2] and v[1] <= 10)
        assert.same({ 30, -10, 100, "10.0 Hz", "10.0" },
            { v[1] + v[2], -v[1], v[1] ^ 2, v[1] .. " Hz", tostring(v[1]) })
        same({ { 20 }, { 10 } }, matrix { v[2], v[1] })
        assert.equal(20, v[2][1])
        fails(function() return math.sqrt(v[1]) end, "v(i)")
    end)

    it("is a list to Lua's library", function()
        for _, vector in ipairs { v, v.T } do
            local seen = {}
            for i, x in ipairs(vector) do seen[i] = x end
            assert.same({ { 10, 20, 30 }, { 10, 20, 30 }, 3 }, { seen, { table.unpack(vector) }, #vector })
        end
        local total = 0
        for _, row in pairs(A) do
            for _, x in ipairs(row) do total = total + x end
        end
        assert.equal(45, total)
        fails(function() return v[4] end, "row 4")
    end)

    it("joins strings, and says what else to use", function()
        assert.equal("v is " .. tostring(v) .. "!", "v is " .. v .. "!")
        fails(function() return A .. A end, "hcat")
        fails(function() return A > 0 end, "gt")
        fails(function() return 1 / A end, "divide")
        fails(function() return matrix { v, v } end, "hcat")
        fails(function() return matrix.hcat(A, v.T) end, "part 1 is 3x3", "part 2 is 1x3")
        fails(function() return A:reshape(2, -1) end, "9 entries")
        fails(function() return A:tile(1e9, 1e9) end, "memory")
    end)
end)
