local support = require "tests.support"

-- Whole numbers make every product exact, so the kernels must agree with the definition to the last bit.
local PRODUCTS = [[
    local rng = random.new(1)
    local function whole(rows, cols)
        local A = matrix.zeros(rows, cols)
        for i = 1, rows do for j = 1, cols do A[i][j] = rng:integer(-9, 9) end end
        return A
    end
    local function check(m, k, n)
        local A, B = whole(m, k), whole(k, n)
        local C, a, b = A * B, A:totable(), B:totable()
        for i = 1, m do for j = 1, n do
            local sum = 0
            for l = 1, k do sum = sum + a[i][l] * b[l][j] end
            assert(C(i, j) == sum, ("%dx%d by %dx%d"):format(m, k, k, n))
        end end
    end
    for n = 0, 42 do check(n, n, n) end
    for m = 1, 70 do for n = 1, 7 do check(m, 3, n) end end
    check(110, 120, 100) check(2000, 600, 1) check(3, 0, 2)
    io.write(costate.machine().kernels)
]]

describe("the small-matrix kernels", function()
    for _, isa in ipairs { "portable", "avx2", "avx512" } do
        local options = { env = { "COSTATE_KERNELS=" .. isa } }

        it("multiply exactly at every size, up to " .. isa, function()
            local run = support.costate({ "-e", PRODUCTS }, options)
            assert.equal("", run.errors)
            if isa == "portable" then assert.equal(isa, run.output) end
        end)

        it("pass the matrix function specs, up to " .. isa, function()
            local run = support.costate({ "/usr/bin/busted", "tests/matfun/expm_spec.lua" }, options)
            assert.equal(0, run.code, run.output)
        end)
    end
end)
