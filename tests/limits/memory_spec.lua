-- OpenBLAS maps large buffers, and waits for ever if it cannot.
local limits = require "tests.limits.support"
local workspace = require "tests.study.workspace"

describe("costate under a limit on memory", function()
    local spec = limits.sanitized and pending or it

    spec("says so if the limit is too low to start", function()
        local work <close> = workspace()
        for _, option in ipairs { "-v", "-d" } do
            limits.shell(work, 1, ('ulimit -t 1 %s 100000; "$COSTATE" -v'):format(option), "too low to start")
        end
    end)

    spec("refuses a matrix that does not fit", function()
        local work <close> = workspace()
        limits.shell(work, 1, limits.within(500, 1) .. "-e 'matrix.zeros(20000, 20000)'", "memory")
    end)

    spec("still factors and multiplies once the rest is used up", function()
        local work <close> = workspace { ["s.lua"] = [[
            local A, filler = random.new(1):normal(300, 300), {}
            while pcall(function() table.insert(filler, matrix.zeros(500, 500)) end) do end
            for _ = 1, 12 do table.remove(filler) end
            collectgarbage()
            local U, s, V = A:svd()
            assert((U * matrix.diag(s) * V.T - A):norm() < 1e-9)
            assert((A * A:inv() - matrix.eye(300)):norm() < 1e-8)
            assert(math.abs((A.T * A):eigh():sum() - A:norm() ^ 2) < 1e-6)
            print "right"]] }
        for _, megabytes in ipairs { 250, 400, 1200 } do
            limits.shell(work, 0, limits.within(megabytes, 10) .. "s.lua", "right")
        end
    end)

    spec("packs and verifies a study with a sweep, a MAT file and a figure", function()
        local work <close> = workspace { ["s.lua"] = [[
            matrix.eye(200):save("a.mat")
            local rows = study.sweep({ n = { 1, 2, 3 } }, function(case)
                return { trace = (case.n * matrix.load("a.mat")):inv():trace() }
            end)
            plot(rows, { x = "n", y = "trace" }):save("a.png")
            study.record("rows", rows)]] }
        limits.shell(work, 0, limits.within(300, 10) .. 'pack s.lua && "$COSTATE" verify s.study', "is reproduced")
    end)
end)
