-- A call of each long-running routine that would take many minutes. Each is made in two steps, so that the Ctrl-C
-- finds the routine, and not the making of its data.
local rng = random.new(1)
local TURN = matrix { { 0, -1 }, { 1, 0 } }
local MANY = 1e9

local function problem(d, lambda) return flow.problem { R = rng:normal(d, d), lambda = lambda } end

local function call(routine, ...)
    local arguments = table.pack(...)
    return function() return routine(table.unpack(arguments, 1, arguments.n)) end
end

local function identity_fit(options)
    return function() return call(fit.identity, rng:normal(40, 60), rng:normal(40, 60), options) end
end

local endless = {
    ["SGD"] = function() return call(flow.train, problem(4, 0.1), { steps = MANY }) end,
    ["a nonlinear network"] = function()
        return call(flow.train, problem(16, 0.1), { steps = MANY, batch = 64, scheme = "rk4", activation = "tanh" })
    end,
    ["L-BFGS"] = function() return call(flow.train, problem(48, 1e-9), { batch = "full", layers = 256 }) end,
    ["a network's stability"] = function()
        local run = flow.train(problem(16, 0.01), { layers = 128, steps = 1 })
        return call(run.stability, run, { count = 1000 })
    end,
    ["a fast-turning flow"] = function()
        return call(flow.transition, problem(2, 1), function(t) return 1e4 * (1 + t) * TURN end)
    end,
    ["an orbit"] = function() return call(flow.integrate, problem(64, 1), 20 * rng:normal(64, 64)) end,
    ["a solve"] = function() return call(critical.solve, problem(96, 1e-3), { guess = rng:normal(96, 96) / 4 }) end,
    ["a minimum"] = function() return call(critical.minimum, problem(8, 0.01), { starts = 1e5 }) end,
    ["a point's stability"] = function()
        local C = rng:normal(48, 48) / 8
        local point = critical.solve(flow.problem { R = expm(C), lambda = 0.1 }, { guess = C })
        return call(point.stability, point, { count = 30 })
    end,
    ["a trace"] = function()
        local point = critical.solve(flow.problem { R = TURN, lambda = 0.1 })
        return call(critical.trace, point, { lambda = { 1e-9, 1e9 }, step = 1e-6, max_steps = 1e7 })
    end,
    ["a path of fits"] = function()
        return call(fit.path, rng:normal(40, 60), rng:normal(40, 60), { lambda = matrix.logspace(-3, 3, 1e4) })
    end,
    ["a sweep"] = function() return call(study.sweep, { n = { 1, 2, 3 } }, function() repeat until false end) end,
    ["a sweep inside a sweep"] = function()
        return call(study.sweep, { n = { 1, 2 } }, function()
            study.sweep({ m = { 1 } }, function() repeat until false end)
        end)
    end,
    ["a map"] = function() return call(TURN.map, TURN, function() repeat until false end) end,
}

for _, family in ipairs { "diagonal", "rotation", "orthogonal", "lateral" } do
    endless[family .. " fits"] = identity_fit { lambda = 1e-3, family = family, restarts = 1e5 }
end

for jobs, name in ipairs { "", " with workers" } do
    endless["an atlas" .. name] = function() return call(critical.atlas, problem(6, 1e-3), { jobs = jobs }) end
    endless["a diagram" .. name] = function()
        return call(critical.diagram, problem(5, 1), { lambda = { 1e-4, 1 }, jobs = jobs })
    end
    endless["an ensemble" .. name] = function()
        return call(flow.ensemble, problem(2, 1), { steps = MANY, jobs = jobs })
    end
    endless["cross-validation" .. name] = function()
        return call(fit.cross_validate, rng:normal(20, 40), rng:normal(20, 40), { shuffles = 1e4, jobs = jobs })
    end
end

return endless
