local support = require "tests.support"
local near, fails = support.near, support.fails

local cases = support.cases "critical"
local TURN = matrix { { 0, -1 }, { 1, 0 } }
local DOUBLE_BIFURCATION = 0.0272059834

local function indices(branch)
    local list = {}
    for position, segment in ipairs(branch.segments) do list[position] = segment.index end
    return list
end

describe("a branch", function()
    local net = flow.problem { R = TURN, lambda = 0.05 }
    local start = critical.solve(net, { branch = -1 })
    local fold = cases.rotation.branches[2].fold.lambda

    it("has the double bifurcation, and its index along it", function()
        local branch = critical.trace(start, { lambda = { 1e-3, 1 } })
        assert.same({ 1, 2 }, { #branch.bifurcations, branch.bifurcations[1].multiplicity })
        near(DOUBLE_BIFURCATION, branch.bifurcations[1].lambda, 1e-9)
        assert.same({ 2, 3, 1 }, indices(branch))
        assert.same({ 1, 2 }, { branch.bifurcations[1].index, branch.bifurcations[1].nullity })
        for _, p in ipairs(branch.points) do assert.equal(p:stability().index, p.index) end
    end)

    it("switches to the circle that leaves it", function()
        local branch = critical.trace(start, { lambda = { 1e-2, 1 } })
        local others = branch:switch(branch.bifurcations[1])
        assert.equal(1, #others)
        local circles = others[1]:at(0.05)
        near(cases.atlas[2].points[4].cost, circles[1].cost, 1e-10)
        near(cases.atlas[2].points[2].cost, circles[2].cost, 1e-10)
        assert.same({ "joined", "low" }, others[1].ends)
        fails(function() branch:switch(2) end, "one of this branch's 1 bifurcations")
    end)

    it("finds a pitchfork from either side, with a dense Jacobian or by the index", function()
        -- The weights of R = −c I stay a multiple of I until a turn becomes cheaper: where λ = c eᵃ.
        for _, d in ipairs { 2, 11 } do
            local R = matrix.diag(matrix.linspace(1.2, 2, d))
            R[1][1], R[2][2] = -3, -3
            local plain = critical.solve(flow.problem { R = R, lambda = 1.2 }, { guess = matrix.zeros(d) })
            local branch = critical.trace(plain, { lambda = { 0.8, 1.2 } })
            assert.equal(1, #branch.bifurcations)
            local at = branch.bifurcations[1]
            near(3 * at.F(1, 1), at.lambda, 1e-8)
            local side = branch:switch(1)[1]
            -- It leaves towards larger λ, where the first branch is stable, so it is not.
            assert.same({ { 1, 0 }, { 1, 1 }, { "high", "high" } }, { indices(branch), indices(side), side.ends })
            local again = critical.trace(side.points[1], { lambda = { 0.8, 1.2 } })
            assert.same({ 0, 1 }, { #again.folds, #again.bifurcations })
            near(at.lambda, again.bifurcations[1].lambda, 1e-8)
        end
    end)

    it("continues in T, where only lambda / T matters", function()
        local branch = critical.trace(start, { T = { 0.1, 5 } })
        near(0.05 / fold, branch.folds[1].parameter, 1e-10)
        near(0.05 / DOUBLE_BIFURCATION, branch.bifurcations[1].net.T, 1e-7)
        near(cases.rotation.branches[2].points[4].C, 0.5 * branch:at(0.5)[2].C, 1e-10)
    end)

    it("continues along a function, which it calls only within its range", function()
        local branch = critical.trace(start, {
            range = { 0, 1 }, start = 0.25,
            along = function(s)
                assert(s >= 0 and s <= 1)
                return net:with { Sigma = 1 / (0.5 + 2 * s), lambda = 0.05 * (0.75 + s) }
            end,
        })
        local s = branch.folds[1].parameter
        near(fold, 0.05 * (0.75 + s) * (0.5 + 2 * s), 1e-10)
        near(cases.rotation.branches[2].fold.C, branch.folds[1].C, 1e-8)
    end)

    it("winds from one logarithm to the next as R turns", function()
        for _, lambda in ipairs { 0.01, "0+" } do
            local function along(angle) return net:with { R = expm((math.pi / 2 + angle) * TURN), lambda = lambda } end
            local branch = critical.trace(critical.minimum(along(0)), { along = along, range = { 0, 2 * math.pi } })
            near(critical.solve(along(0), { branch = 1 }).C, branch.points[#branch.points].C, 1e-10)
            assert.same({ 0, 2, 4 }, indices(branch))
        end
    end)

    it("passes on an error from the function", function()
        fails(function() critical.trace(start, { along = function() error "mine" end, range = { 0, 1 } }) end, "mine")
        fails(function()
            critical.trace(start, { along = function(s) return net:with { T = 2 + s } end, range = { 0, 1 } })
        end, "does not solve along(0)")
    end)
end)

describe("critical.diagram", function()
    it("holds the atlases of the rotation, and the poster's folds", function()
        local folder <close> = support.folder()
        local diagram = critical.diagram(flow.problem { R = TURN, lambda = 1 }, { lambda = { 0.02, 1 } })
        for k = 1, 2 do
            local points = diagram:at(cases.atlas[k].lambda)
            assert.equal(#cases.atlas[k].points, #points)
            for position, expected in ipairs(cases.atlas[k].points) do near(expected.cost, points[position].cost,
                1e-10) end
        end
        for k = 2, 5 do
            local nearest = math.huge
            for _, p in ipairs(diagram.folds) do
                nearest = math.min(nearest, math.abs(p.lambda - cases.rotation.branches[k].fold.lambda))
            end
            near(0, nearest, 1e-10)
        end
        assert.equal(1, #diagram.bifurcations)
        assert.matches("0 1 0 1", tostring(diagram))
        assert.matches("^branch,lambda,cost.*,fold,", support.read(diagram:save(folder "d.csv")))
        assert.matches("stroke%-dasharray.*bifurcation", plot(diagram):render("svg"))
    end)

    it("holds the atlas of a problem with no symmetry", function()
        local case = cases.atlas[3]
        local net = flow.problem { R = case.R, Sigma = case.Sigma, lambda = 1 }
        local points = critical.diagram(net, { lambda = { 0.055, 0.3 } }):at(case.lambda)
        assert.equal(#case.points, #points)
        for position, expected in ipairs(case.points) do near(expected.cost, points[position].cost, 1e-10) end
    end)
end)
