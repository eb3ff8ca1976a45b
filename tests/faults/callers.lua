-- A call for each function that a user can hand to costate. That function calls `hook` first.
local R = matrix { { 0, -1 }, { 1, 0 } }
local net = flow.problem { R = R, lambda = 0.5 }
local X, Y = random.new(1):normal(3, 12), random.new(2):normal(3, 12)

local function after(hook, callback)
    return function(...)
        hook()
        return callback(...)
    end
end

local function weights(t) return t * R end

local function train(options)
    options.layers, options.steps = 2, options.batch ~= "full" and 3 or nil
    return flow.train(net, options).weights
end

local function ensemble(jobs)
    return function(hook)
        local options = { runs = 2, jobs = jobs, layers = 2, steps = 2, rate = after(hook, function() return 0.01 end) }
        return tostring(flow.ensemble(net, options))
    end
end

local function cross_validate(preprocess)
    local options = { method = "gram", lambda = { 1 }, folds = 2, inner_folds = 2, jobs = 1, preprocess = preprocess }
    return fit.cross_validate(X, Y, options).r2
end

local function identity(A) return A end

return {
    map = function(hook) return X:map(after(hook, math.abs)) end,
    ["weights of a cost"] = function(hook) return net:cost(after(hook, weights)) end,
    ["weights of layers"] = function(hook) return net:cost(after(hook, weights), { layers = 3 }) end,
    ["weights of a gradient"] = function(hook) return net:gradient(after(hook, weights))(0.5) end,
    ["weights of a transition"] = function(hook) return (flow.transition(net, after(hook, weights))) end,
    ["weights of a trajectory"] = function(hook)
        return flow.propagate(net, after(hook, weights), { x0 = { 1, 0 }, times = { 0, 1 } }).Y
    end,
    ["weights near a point"] = function(hook) return critical.nearest(net, after(hook, weights)).C end,
    ["a start"] = function(hook) return train { start = after(hook, weights) } end,
    ["a rate"] = function(hook) return train { rate = after(hook, function() return 0.01 end) } end,
    ["a sampler"] = function(hook)
        return train { sampler = after(hook, function(rng, count) return rng:normal(2, count) end) }
    end,
    ["a callback of SGD"] = function(hook) return train { callback = hook } end,
    ["a callback of L-BFGS"] = function(hook) return train { callback = hook, batch = "full" } end,
    ["the starts of an ensemble"] = function(hook)
        local starts = after(hook, function(rng) return rng:normal(2, 2) end)
        return tostring(flow.ensemble(net, { runs = 2, jobs = 1, layers = 2, steps = 2, starts = starts }))
    end,
    ["a rate in an ensemble"] = ensemble(1),
    ["a rate in workers"] = ensemble(2),
    ["a family of problems"] = function(hook)
        local along = after(hook, function(scale) return net:with { R = scale * R } end)
        return critical.trace(critical.solve(net), { along = along, start = 1, range = { 1, 1.1 } }):at(1.05)[1].C
    end,
    ["a preprocessor"] = function(hook) return cross_validate(after(hook, function() return identity end)) end,
    ["what a preprocessor returns"] = function(hook)
        return cross_validate(function() return after(hook, identity) end)
    end,
    ["a plotted function"] = function(hook)
        return tostring(plot.lines { x = { 1, 2, 3 }, y = after(hook, math.sin) })
    end,
    ["a plotted field"] = function(hook)
        local branch = critical.trace(critical.solve(net), { lambda = { 0.4, 0.6 } })
        return tostring(plot(branch, { y = after(hook, function(point) return point.cost end) }))
    end,
    ["a case of a sweep"] = function(hook)
        return study.sweep({ n = { 1 } }, after(hook, function(case) return case.n end)):column("value")
    end,
    ["a test of rows"] = function(hook)
        local rows = study.sweep({ n = { 1, 2 } }, function() return {} end, { jobs = 1 })
        return rows:where(after(hook, function() return true end)):column("n")
    end,
}
