local support = require "tests.support"
local near, fails = support.near, support.fails

local cases = support.cases "critical"
local TURN = matrix { { 0, -1 }, { 1, 0 } }

local function problem(case)
    return flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
end

describe("critical.atlas", function()
    for _, case in ipairs(cases.atlas) do
        it("lists " .. case.name, function()
            for seed = 1, 3 do
                local atlas = critical.atlas(problem(case),
                    seed > 1 and { max_cost = case.max_cost, seed = seed } or nil)
                assert.same({ #case.points, 1, false }, { #atlas.points, atlas.signed_count, atlas.incomplete })
                for position, expected in ipairs(case.points) do
                    local p = atlas.points[position]
                    near(expected.cost, p.cost, 1e-10)
                    near(matrix(expected.C):norm(), p.norm, 1e-8)
                    near(0, p.residual, 1e-10)
                    assert.same({ expected.index, expected.nullity }, { p.index, p.nullity })
                    for k, value in ipairs(expected.lowest_eigenvalues) do near(value, p:stability().eigenvalues(k),
                        1e-8) end
                end
            end
        end)
    end

    it("gives the same bits for any number of workers", function()
        local net = problem(cases.atlas[4])
        local alone, together = critical.atlas(net, { jobs = 1 }), critical.atlas(net, { jobs = 3 })
        assert.equal(#alone.points, #together.points)
        for position, p in ipairs(alone.points) do
            assert.is_true(p.C == together.points[position].C)
            assert.is_true(p:stability().eigenvalues == together.points[position]:stability().eigenvalues)
        end
    end)

    it("holds every point that many plain Newton starts reach, on random problems", function()
        for seed = 1, 4 do
            local rng, d = random.new(seed), seed < 4 and 2 or 3
            local net = flow.problem {
                R = rng:normal(d, d), Sigma = support.covariance(rng, d, 3), lambda = 0.05 + 0.1 * rng:uniform(),
                T = 1.5,
            }
            local atlas = critical.atlas(net, { max_cost = 30 })
            assert.equal(1, atlas.signed_count)
            for _ = 1, 1500 do
                local A = rng:normal(d, d) * (2.5 * rng:uniform())
                local ok, p = pcall(critical.solve, net,
                    { guess = A - A.T + rng:uniform() * (A + A.T), max_iterations = 30 })
                local listed = not ok
                for _, q in ipairs(atlas.points) do listed = listed or q:is_same(p) end
                assert.is_true(listed)
            end
        end
    end)

    it("loses nothing to a ceiling that is far too high", function()
        assert.equal(#cases.atlas[3].points, #critical.atlas(problem(cases.atlas[3]), { max_cost = 1e9 }).points)
    end)

    it("lists both of a mirror pair, and each connected family once", function()
        local atlas = critical.atlas(flow.problem { R = -matrix.eye(2), lambda = 0.1 })
        near(atlas.points[1].C.T, atlas.points[2].C, 1e-10)
        assert.same({ 0, 0, 1 }, { atlas.points[1].nullity, atlas.points[2].index, atlas.signed_count })
    end)

    it("withholds the count when a family has two dimensions", function()
        local atlas = critical.atlas(flow.problem { R = -matrix.eye(3), lambda = 0.2 })
        assert.is_nil(atlas.signed_count)
        assert.same({ 0, 2 }, { atlas.points[1].index, atlas.points[1].nullity })
        assert.matches("withheld", tostring(atlas))
    end)

    it("says so when the count shows that points are missing", function()
        local run = support.costate { "-e", [[
            local atlas = critical.atlas(flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.1 }, { max_cost = 2.1 })
            print(#atlas.points, atlas.signed_count, atlas.incomplete, atlas.max_cost)]] }
        assert.equal("3\t2\ttrue\t2.1\n", run.output)
        assert.matches("signed count is 2, not 1", run.errors)
    end)

    it("lists the logarithms at 0+, by norm", function()
        local atlas = critical.atlas(flow.problem { R = TURN, lambda = "0+" }, { max_norm = 12 })
        local turns = {}
        for _, p in ipairs(atlas.points) do
            near(TURN, p.F, 1e-12)
            if p.constant then table.insert(turns, p.C(2, 1) / math.pi) end
        end
        near({ 0.5, -1.5, 2.5 }, turns, 1e-12)
    end)

    it("refuses what it cannot list", function()
        fails(function() critical.atlas(flow.problem { R = TURN, lambda = 0 }) end, "every path")
        fails(function() critical.atlas(flow.problem { R = matrix.eye(40), lambda = 1 }) end, "limit of 16")
        fails(function() critical.atlas(problem(cases.atlas[2]), { max_points = 5 }) end, "more than 5 critical points")
    end)

    it("stops at once on Ctrl-C", function()
        local run = support.run { "timeout", "--foreground", "-k", "5", "-s", "INT", "0.3", support.executable, "-e",
            "critical.atlas(flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.1 }, { effort = 1e6 })" }
        assert.matches("interrupted", run.errors)
    end)

    it("prints, saves and plots", function()
        local folder <close> = support.folder()
        local atlas = critical.atlas(problem(cases.atlas[1]))
        assert.matches("5 found, 2 of them minima.*1%.89260598 .*no proof", tostring(atlas))
        local header, first = support.read(atlas:save(folder "a.csv")):match("(.-)\r?\n(.-)\r?\n")
        assert.equal("lambda,cost,norm,residual,constant,index,nullity,C_1_1,C_1_2,C_2_1,C_2_2", header)
        assert.equal(atlas.points[1].cost, tonumber(first:match(",(.-),")))
        assert.matches("family of minima", plot(atlas):render("svg"))
        assert.matches("A₂₁", plot(atlas.points[2]):render("svg"))
    end)
end)
