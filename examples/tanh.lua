-- A tanh network learns a swirl, which turns each point by an angle that falls with its radius. No linear map does.
--   costate tanh.lua [FIGURE.png]
local function swirl(X)
    local Z = X:copy()
    for k = 1, X.cols do
        local x, y = X(1, k), X(2, k)
        local angle = 1.5 * math.exp(-(x * x + y * y) / 2)
        Z[1][k], Z[2][k] = x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)
    end
    return Z
end

local X = 4 * random.new(1):uniform(2, 200) - 2
local net = flow.problem { X = X, Z = swirl(X), lambda = 1e-4, T = 6 }
local runs = {
    linear = flow.train(net, { batch = "full" }),
    tanh = flow.train(net,
        { activation = "tanh", bias = true, layers = 24, spread = 1, optimizer = "lbfgs", steps = 800 }),
}

-- Spokes through the origin, whose points were not in the training set.
local panels, radii = {}, matrix.linspace(-1.8, 1.8, 73).T
for k, name in ipairs { "linear", "tanh" } do
    local squares = 0
    panels[k] = plot.lines {
        title = k == 1 and "(a) Linear network" or "(b) tanh network", xlabel = "z₁", ylabel = "z₂",
        equal = true, xlim = { -2.6, 2.6 }, ylim = { -2.6, 2.6 }, legend = "top left", width = 3.6, height = 3.6,
    }
    for spoke = 1, 4 do
        local inputs = matrix { math.cos(spoke * math.pi / 4), math.sin(spoke * math.pi / 4) } * radii
        local target, output = swirl(inputs), runs[name]:predict(inputs)
        local wanted, got = target:totable(), output:totable()
        local first = spoke == 1 or nil
        panels[k]:add { x = wanted[1], y = wanted[2], color = "#c8c8c8", width = 4, label = first and "target" }
        panels[k]:add { x = got[1], y = got[2], color = "blue", label = first and "output" }
        squares = squares + (output - target):norm() ^ 2 / (4 * radii.cols)
    end
    -- 800 steps stop short of the optimum, at a place that depends on rounding.
    study.record(name .. " error", math.sqrt(squares), { absolute = 2e-3 })
    print(("%s: error %.4f on new inputs"):format(name, math.sqrt(squares)))
end
print("wrote " .. plot.grid(panels):save(arg[1] or "tanh.png"))
