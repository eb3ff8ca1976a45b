local support = require "tests.support"

local TURN = matrix { { 0, -1 }, { 1, 0 } }

describe("flow.propagate", function()
    it("matches the closed forms along a path e^{tK} C e^{−tK}", function()
        for _, d in ipairs { 1, 2, 3, 4, 5, 6, 41 } do
            local rng = random.new(d)
            local C, x0, z = 2 * rng:normal(d, d) / d ^ 0.5, rng:normal(d, 3), rng:normal(d, 3)
            local net, K = flow.problem { R = rng:normal(d, d), lambda = 0.1, T = 1.5 }, C - C.T
            local function transition(t) return expm(t * K) * expm(t * C.T) end
            local function weights(t) return expm(t * K) * C * expm(-t * K) end
            local path = flow.propagate(net, weights, { x0 = x0, z = z, times = 7 })
            for i, t in ipairs(path.t:tolist()) do
                support.close(transition(t) * x0, path.X[i], 1e-11)
                support.close(expm(t * K) * expm((1.5 - t) * C) * expm(-1.5 * K) * (z - transition(1.5) * x0),
                    path.Y[i], 1e-11)
            end
            support.close(transition(1.5), flow.transition(net, weights), 1e-12)
        end
    end)

    it("keeps H constant, and E[Y Xᵀ] = λA, at a critical point", function()
        local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
        local p = critical.solve(net)
        local path = flow.propagate(net, p, { x0 = math.sqrt(2) * matrix.eye(2) })
        assert.equal(101, #path.X)
        for i, t in ipairs(path.t:tolist()) do
            support.close(0.05 * p:weights(t), path.Y[i] * path.X[i].T / 2, 1e-11)
            support.close(0.025 * p.norm ^ 2, path.H(i), 1e-11)
        end
    end)

    it("crosses layers, at their ends or between them, and the same jumps in a function", function()
        local rng = random.new(1)
        local layers = { rng:normal(2, 2), rng:normal(2, 2), rng:normal(2, 2) }
        local net = flow.problem { R = TURN, lambda = 0.1 }
        local whole = expm(layers[3] / 3) * expm(layers[2] / 3) * expm(layers[1] / 3)
        local path = flow.propagate(net, layers)
        assert.equal(4, #path.X)
        support.close(whole, path.X[4], 1e-14)
        support.close(whole.T * (TURN - whole), path.Y[1], 1e-14)
        support.close(expm(layers[2] / 6) * expm(layers[1] / 3), flow.propagate(net, layers, { times = { 0.5 } }).X[1],
            1e-14)
        support.close(expm(0.2 * layers[2]), flow.transition(net, layers, { from = 0.4, to = 0.6 }), 1e-14)
        support.close(whole, flow.transition(net, function(t) return layers[math.min(3, t * 3 // 1 + 1)] end), 1e-11)
    end)

    it("follows the scheme of a trained network", function()
        local net = flow.problem { R = TURN, lambda = 0.1 }
        local run = flow.train(net, { activation = "tanh", bias = true, scheme = "euler", layers = 5, steps = 100 })
        local x = matrix { 0.3, -0.8 }
        local path = flow.propagate(net, run, { x0 = x })
        support.close(run:predict(x), path.X[6], 1e-15)
        local function loss(input) return (run:predict(input) - TURN * x):norm() ^ 2 / 2 end
        local step = matrix { 1e-6, 0 }
        support.close((loss(x - step) - loss(x + step)) / 2e-6, path.Y[1](1), 1e-8)
        support.fails(function() flow.propagate(net, run, { times = 3 }) end, "leave out times")
        support.fails(function() flow.transition(net, run) end, "no transition matrix")
    end)

    it("does less work for a looser tolerance", function()
        local net, calls = flow.problem { R = TURN, lambda = 0.1 }, 0
        local function weights(t)
            calls = calls + 1
            return 40 * t * TURN
        end
        support.close(expm(20 * TURN), flow.transition(net, weights), 1e-12)
        local fine = calls
        support.close(expm(20 * TURN), flow.transition(net, weights, { tolerance = 1e-6 }), 1e-4)
        assert.is_true(calls - fine < fine / 2)
    end)

    it("names bad inputs and overflow", function()
        local net = flow.problem { R = TURN, lambda = 0.1 }
        support.fails(function() flow.propagate(net, TURN, { x0 = { 1, 2, 3 } }) end, "x0", "2 rows")
        support.fails(function() flow.propagate(net, TURN, { times = { 0.5, 0.2 } }) end, "must rise")
        support.fails(function() flow.propagate(net, TURN, { times = { 2 } }) end, "from 0 to T")
        support.fails(function() flow.propagate(net, 800 * matrix.eye(2)) end, "overflow")
        support.fails(function() flow.transition(net, function() return 800 * matrix.eye(2) end) end, "overflow")
    end)
end)

describe("flow.integrate", function()
    it("matches the closed form from any C, and keeps its invariants", function()
        for d = 1, 6 do
            local C = 2 * random.new(d):normal(d, d) / d ^ 0.5
            local orbit, K = flow.integrate(flow.problem { R = matrix.eye(d), lambda = 0.1, T = 2 }, C), C - C.T
            for i, t in ipairs(orbit.t:tolist()) do
                support.close(expm(t * K) * C * expm(-t * K), orbit.A[i], 1e-11)
                support.close(expm(t * K) * expm(t * C.T), orbit.X[i], 1e-11)
            end
            assert.equal(101, #orbit.A)
            assert.is_true(math.max(orbit.drift.norm, orbit.drift.skew, orbit.drift.spectrum) < 1e-13)
        end
    end)

    it("reports the drift that a loose tolerance allows, and the residual of a critical point", function()
        local net = flow.problem { R = { { 1, 2 }, { 0, 1 } }, lambda = 0.05 }
        local loose = flow.integrate(net, { { 1, 9 }, { 0, -1 } }, { tolerance = 1e-4, times = 2 })
        assert.is_true(loose.drift.norm > 1e-10 and loose.drift.norm < 1e-3)
        local p = critical.solve(net)
        local orbit = flow.integrate(net, p.C)
        support.near(0, orbit.residual, 1e-12)
        support.close(p.cost, orbit.cost, 1e-12)
    end)
end)

describe("flow.hamiltonian", function()
    it("is yᵀσ(Bx + b) − λ/2 (|B|² + |b|²)", function()
        local net, B = flow.problem { R = TURN, lambda = 0.5 }, { { 1, 2 }, { -3, 0 } }
        support.near(3 * 5 - 4 * 3 - 14 / 4, flow.hamiltonian(net, { 1, 2 }, { 3, 4 }, B), 1e-14)
        support.near(3 * 6 - 16 / 4,
            flow.hamiltonian(net, { 1, 2 }, { 3, 4 }, B, { activation = "relu", bias = { 1, 1 } }), 1e-14)
    end)
end)

describe("results of the flow", function()
    it("print and plot", function()
        local net = flow.problem { R = TURN, lambda = 0.1 }
        for name, result in pairs {
            trajectory = flow.propagate(net, TURN, { x0 = { 1, 0 } }), orbit = flow.integrate(net, TURN + 1),
            network = flow.train(net, { steps = 100 }), ensemble = flow.ensemble(net, { runs = 2, steps = 1000 }),
        } do
            assert.matches(name, tostring(result))
            assert.matches("<svg", plot(result):render "svg")
        end
    end)
end)
