local support = require "tests.support"

local TURN, SHEAR = matrix { { 0, -1 }, { 1, 0 } }, matrix { { 1, 2 }, { 0, 1 } }

local function minimum_case(name)
    for _, case in ipairs(support.cases("critical").minimum) do
        if case.name == name then return case end
    end
end

local shear, shear_cost = flow.problem { R = SHEAR, lambda = 0.05 }, minimum_case("shear").cost

describe("flow.train with its defaults", function()
    for _, case in ipairs(support.cases("critical").minimum) do
        local net = flow.problem { R = case.R, Sigma = case.Sigma, T = case.T, lambda = case.lambda }
        it("reaches the minimum of " .. case.name, function()
            local fine, coarse = flow.train(net, { batch = "full", layers = 64 }), flow.train(net, { batch = "full" })
            assert.equal("converged", fine.stopped)
            support.close(case.cost, fine.cost, case.constant and 1e-12 or 5e-4)
            if not case.constant then support.close(4, (coarse.cost - case.cost) / (fine.cost - case.cost), 0.02) end
            support.close(case.cost, flow.train(net, { steps = 200000 }).cost, 0.02)
            support.close(case.cost, critical.nearest(net, coarse).cost, 1e-10)
        end)
    end

    it("is stable however the problem is scaled", function()
        for _, scales in ipairs { { 30, 1, 1 }, { 1, 1e4, 1 }, { 1, 1e-4, 1 }, { 1, 1, 50 }, { 1, 1, 0.01 } } do
            local gain, variance, T = table.unpack(scales)
            local net = flow.problem { R = gain * SHEAR, Sigma = variance, T = T, lambda = 0.05 * variance * T * gain }
            support.close(flow.train(net, { batch = "full" }).cost, flow.train(net, { steps = 100000 }).cost, 0.05)
        end
    end)

    it("goes on to the minimum when λ is tiny beside the data", function()
        local net = shear:with { lambda = 1e-9 }
        support.close(critical.minimum(net).cost, flow.train(net, { batch = "full" }).cost, 5e-4)
        support.fails(function() flow.train(shear:with { lambda = "0+" }) end, "is a limit")
    end)

    it("lowers its own rate from a start where that would diverge", function()
        local run = flow.train(shear, { start = 3 * matrix.eye(2), scheme = "euler", steps = 50000 })
        support.close(shear_cost, run.cost, 0.1)
    end)

    it("repeats for one seed, with or without a callback, and differs for another", function()
        local function cost(options) return flow.train(shear:with { noise = 0.1 }, options).cost end
        assert.equal(cost { steps = 500 }, cost { steps = 500, seed = 1 })
        support.close(cost { steps = 500 }, cost { steps = 500, callback = function() end }, 1e-13)
        assert.is_not.equal(cost { steps = 500 }, cost { steps = 500, seed = 2 })
        local rng = random.new(1)
        assert.is_not.equal(cost { steps = 500, seed = rng }, cost { steps = 500, seed = rng })
    end)
end)

describe("flow.train", function()
    it("converges with every optimizer, on a full batch or on samples", function()
        local best = flow.train(shear, { batch = "full", layers = 8 }).cost
        for _, optimizer in ipairs { "sgd", "momentum", "adam" } do
            local run = flow.train(shear, { batch = "full", layers = 8, optimizer = optimizer })
            assert.equal("converged", run.stopped)
            support.close(best, run.cost, 1e-12)
            support.close(best, flow.train(shear, { batch = 8, layers = 8, optimizer = optimizer }).cost, 2e-3)
        end
    end)

    it("samples inputs with the moment Σ, and noise of the given size", function()
        local Sigma = matrix { { 2, 0.6 }, { 0.6, 0.5 } }
        local net = flow.problem { R = SHEAR, Sigma = Sigma, lambda = 0, noise = 3 }
        local function step(problem, options)
            options.start, options.layers, options.steps, options.rate = matrix.zeros(2), 1, 1, 1e-3
            return flow.train(problem, options).weights[1] / 1e-3
        end
        support.close((SHEAR - matrix.eye(2)) * Sigma, step(net, { batch = 400000 }), 0.02)
        local squares = 0
        for seed = 1, 2000 do squares = squares + step(net:with { R = matrix.eye(2) }, { seed = seed }):norm() ^ 2 end
        support.close(2 * 9 * Sigma:trace(), squares / 2000, 0.15)
    end)

    it("learns from data and from a sampler", function()
        local rng = random.new(3)
        local X = rng:normal(2, 50)
        local net = flow.problem { X = X, Z = SHEAR * X + 0.2 * rng:normal(2, 50), lambda = 0.05 }
        support.close(critical.solve(net).cost, flow.train(net, { steps = 50000 }).cost, 5e-3)
        local run = flow.train(shear, { batch = 3, sampler = function(stream) return stream:normal(2, 1) end })
        support.close(shear_cost, shear:cost(run), 5e-3)
        support.fails(function() flow.train(shear, { sampler = function() return { 1, 2, 3 } end }) end, "3x1")
    end)

    it("follows a schedule", function()
        for decay, halfway in pairs {
            linear = 0.025, cosine = 0.025, exponential = 0.02, inverse = 0.016, constant = 0.04,
        } do
            local run = flow.train(shear, { steps = 4, every = 1, rate = { from = 0.04, to = 0.01, decay = decay } })
            support.close(0.04, run.history[2].rate, 1e-14)
            support.close(halfway, run.history[4].rate, 1e-14)
            local same = flow.train(shear, { steps = 4, rate = function(step) return run.history[step + 1].rate end })
            support.close(run.cost, same.cost, 1e-14)
        end
    end)

    it("keeps a history of true costs, whose size does not grow with the steps", function()
        local costs = {}
        local run = flow.train(shear, {
            steps = 25, every = 10, callback = function(now) costs[now.step] = shear:cost(now.weights) end,
        })
        assert.same({ 0, 10, 20, 25 }, { run.history[1].step, run.history[2].step, run.history[3].step, run.step })
        support.close(costs[20], run.history[3].cost, 1e-14)
        assert.equal(run.cost, run.history[4].cost)
        assert.equal(101, #flow.train(shear, { steps = 1000000, scheme = "euler" }).history)
        local long = flow.train(shear, { batch = "full", optimizer = "sgd", layers = 2 })
        assert.is_true(long.step > 1000 and #long.history <= 256)
    end)

    it("stops when the callback says so, and goes on from a warm start", function()
        for _, batch in ipairs { 1, "full" } do
            local run = flow.train(shear, { batch = batch, callback = function(now) return now.step == 7 end })
            assert.same({ 7, "callback" }, { run.step, run.stopped })
            support.close(shear:cost(run), run.cost, 1e-14)
            support.fails(function() flow.train(shear, { batch = batch, callback = function() error "mine" end }) end,
                "mine")
        end
        local coarse = flow.train(shear, { batch = "full", layers = 4 })
        local fine = flow.train(shear, { batch = "full", layers = 64, start = coarse })
        support.close(coarse.cost, fine.history[1].cost, 1e-13)
        support.close(shear_cost, fine.cost, 1e-4)
        assert.equal(4, flow.train(shear, { start = coarse, steps = 1 }).layers)
    end)

    it("names the rate and the step of a divergence", function()
        for _, options in ipairs {
            {}, { scheme = "euler" }, { scheme = "rk4", batch = 4 }, { batch = "full" }, { momentum = 0.5 },
            { activation = "relu" }, { activation = "tanh" }, { bias = true }, { steps = 2 },
        } do
            options.rate = 50
            assert.matches("at step %d+ with rate 50;", support.fails(function() flow.train(shear, options) end))
        end
        support.fails(function() flow.train(shear, { batch = "full", rate = 0.5, layers = 4 }) end, "with rate 0.5")
    end)

    it("refuses options that make no sense", function()
        for phrase, options in pairs {
            ["'layers'"] = { layer = 3 }, ['or "full"'] = { batch = "all" },
            ["no rate"] = { optimizer = "lbfgs", rate = 1 },
            ["needs steps"] = { batch = "full", rate = { from = 0.1 } }, ["limit"] = { layers = 1 << 30 },
            ["rate at step 1"] = { rate = function() return -1 end }, ["tolerance needs"] = { tolerance = 1e-3 },
            ["steps must be"] = { steps = -1 }, ["start must be"] = { start = matrix.eye(3) },
        } do
            support.fails(function() flow.train(shear, options) end, phrase)
        end
    end)
end)

describe("a trained network", function()
    it("has the spectrum of the critical point that it approaches, with Lanczos or without", function()
        local expected = minimum_case("shear").lowest_eigenvalues
        for _, layers in ipairs { 64, 128 } do
            local stability = flow.train(shear, { batch = "full", layers = layers }):stability()
            assert.same({ 0, 0 }, { stability.index, stability.nullity })
            support.close({ table.unpack(expected, 1, 3) }, stability.eigenvalues, 1e-3)
        end
    end)

    it("polishes to a saddle, or down from it", function()
        local net = flow.problem { R = TURN, lambda = 0.05 }
        local saddle = critical.solve(net, { guess = -1.5 * math.pi * TURN })
        local run = flow.train(net, { start = saddle, spread = 1e-3, steps = 0 })
        local polished = run:polish { descend = false }
        support.close(saddle.cost, polished.cost, 1e-12)
        assert.equal(2, polished:stability().index)
        assert.equal(0, run:polish():stability().index)
        local p, distance = critical.nearest(net, run)
        support.close(saddle.C, p.C, 1e-10)
        assert.is_true(distance < 3e-3)
        local atlas = critical.atlas(net, { max_cost = 12 })
        local number = select(3, critical.nearest(net, run, { atlas = atlas }))
        support.close(saddle.cost, atlas.points[number].cost, 1e-10)
    end)

    for _, activation in ipairs { "tanh", "softplus", "relu" } do
        it("learns a bent map with " .. activation, function()
            local function bend(X) return X + matrix { { 0, 0 }, { 1, 0 } } * X:abs() end
            local X, unseen = random.new(1):normal(2, 60), random.new(2):normal(2, 20) / 2
            local net = flow.problem { X = X, Z = bend(X), lambda = 1e-3, T = 2 }
            local run = flow.train(net,
                { activation = activation, bias = true, layers = 4, batch = 8, steps = 3000, spread = 2 })
            local polished = run:polish()
            local affine = flow.train(net, { bias = true, layers = 4, batch = "full" })
            assert.is_true(polished.cost <= run.cost and polished.cost < affine.cost / 2)
            local function miss(network) return (network:predict(unseen) - bend(unseen)):norm() end
            assert.is_true(miss(polished) < miss(affine) / 2)
            support.close(polished.cost, net:cost(polished), 1e-14)
            if activation == "relu" then return end
            assert.is_true(polished.gradient_norm < 1e-12)
            assert.equal(0, polished:stability().index)
        end)
    end

    it("is nearly linear with tanh on small inputs", function()
        local net = flow.problem { R = SHEAR, Sigma = 1e-6, lambda = 0.05e-6 }
        local run = flow.train(net, { activation = "tanh", batch = "full", samples = 16, layers = 64 })
        support.close(1e-6 * shear_cost, run.cost, 2e-4)
    end)
end)

describe("flow.ensemble", function()
    it("finds the minima of the rotation, whatever the number of workers", function()
        local net = flow.problem { R = TURN, lambda = 0.05 }
        local function ensemble(jobs)
            return flow.ensemble(net, {
                runs = 24, jobs = jobs, batch = "full", starts = function(rng) return 6 * rng:normal() * TURN end,
                spread = 0.5,
            })
        end
        local one, two, total = ensemble(1), ensemble(2), 0
        assert.same(one.costs, two.costs)
        assert.is_true(#two.outcomes >= 2)
        for _, outcome in ipairs(two.outcomes) do
            assert.equal(0, outcome.point.index)
            for _, k in ipairs(outcome.runs) do support.close(outcome.cost, two.runs[k].cost, 0.05) end
            total = total + outcome.share
        end
        support.near(1, total, 1e-14)
        support.close(net:cost(two.runs[3]), two.runs[3]:polish().cost, 1e-10)
    end)

    it("gives each run its own stream, and takes a list of starts", function()
        local seeds = flow.ensemble(shear, { runs = 2, steps = 100 })
        assert.is_not.equal(seeds.costs[1], seeds.costs[2])
        local listed = flow.ensemble(shear, { starts = { TURN, SHEAR }, steps = 0 })
        support.close({ shear:cost(TURN), shear:cost(SHEAR) }, listed.costs, 1e-13)
    end)
end)
