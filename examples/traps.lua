-- Training on a quarter turn can be caught in a spurious minimum, and leaves a saddle along an unstable direction.
--   costate traps.lua [FIGURE.png]
local R = matrix { { 0, -1 }, { 1, 0 } }
local net = flow.problem { R = R, lambda = 0.05 }

-- Which minimum does SGD find from wide random starts, and how often?
local ensemble = flow.ensemble(net, {
    runs = 60, steps = 20000, layers = 64,
    starts = function(rng) return 4 * rng:normal() * R + 0.3 * rng:normal(2, 2) end,
})
print(ensemble)

-- A nudge along an eigenvector with eigenvalue μ grows by the factor 1 − ημ at each step.
local saddle, RATE, NUDGE = critical.solve(net, { branch = -1 }), 0.2, 1e-5
local stability, distances = saddle:stability(), {}
local mu, direction = stability.eigenvalues(1), stability.directions[1]
local escape = flow.train(net, {
    start = function(t) return saddle:weights(t) + NUDGE * direction(t) end,
    batch = "full", layers = 128, rate = RATE, steps = 4000, every = 100,
    callback = function(now)
        local squares = 0
        for _, A in ipairs(now.weights) do squares = squares + (A - saddle.C):norm() ^ 2 / now.layers end
        table.insert(distances, { step = now.step, distance = math.sqrt(squares) })
    end,
})
local reached = critical.nearest(net, escape)
print(("growth rate %.5f, predicted %.5f"):format(
    ((distances[11].distance / distances[10].distance) ^ (1 / 100) - 1) / RATE, -mu))
print(("from a saddle of cost %.6f to a point of cost %.6f and index %d"):format(
    saddle.cost, reached.cost, reached.index))

local caught = plot(ensemble, { title = "(a) SGD from 60 starts", xlim = { 0, 10000 }, legend = "top right" })
local leaving = plot.lines {
    title = "(b) Leaving the saddle n = −1", xlabel = "step", ylabel = "distance from the saddle",
    yscale = "log", ylim = { NUDGE, 100 },
    { data = distances, x = "step", y = "distance", line = false, marker = "open circle", label = "gradient descent" },
    { x = { 0, 2800 }, y = function(k) return NUDGE * (1 - RATE * mu) ^ k end, label = "lowest eigenvalue" },
}
print("wrote " .. plot.grid { caught, leaving }:save(arg[1] or "traps.png"))
