-- Every route that a step of training can take, against the update rule written out with matrices.
local support = require "tests.support"

-- The layer's map, and its derivative at Bᵀ along G, from a block triangular matrix.
local function layer_map(scheme, B)
    if scheme == "exact" then return expm(B) end
    local I = matrix.eye(B.rows)
    return scheme == "euler" and I + B or I + B + B ^ 2 / 2 + B ^ 3 / 6 + B ^ 4 / 24
end

local function derivative(scheme, B, G)
    local I, O = matrix.eye(B.rows), 0 * B
    local block = layer_map(scheme, matrix.block { { B.T, G }, { O, B.T } })
    return matrix.block { { I, O } } * block * matrix.block { { O }, { I } }
end

local function gradient(net, scheme, layers, X, Z)
    local h, states, result = net.T / #layers, { X }, {}
    for k, A in ipairs(layers) do states[k + 1] = layer_map(scheme, h * A) * states[k] end
    local Y = Z - states[#states]
    for k = #layers, 1, -1 do
        result[k] = net.lambda * layers[k] - derivative(scheme, h * layers[k], Y * states[k].T / X.cols)
        Y = layer_map(scheme, h * layers[k]).T * Y
    end
    return result
end

-- Trains for three steps on known batches, and returns the run with all that the rule needs.
local function three_steps(d, count, size, options)
    local rng, start, batches, calls = random.new(d), {}, {}, 0
    local net = flow.problem { R = matrix.eye(d), lambda = 0.3, T = 0.8 }
    for k = 1, count do start[k] = size * rng:normal(d, d) / d end
    for step = 0, 3 do batches[step] = { rng:normal(d, options.batch), rng:normal(d, options.batch) } end
    options.start, options.steps, options.samples = start, 3, options.batch
    options.rate = function(step) return 1e-3 * step end
    function options.sampler()
        calls = calls + 1
        return table.unpack(batches[calls - 1])
    end
    return flow.train(net, options), net, start, batches
end

describe("a step of training", function()
    for _, scheme in ipairs { "euler", "rk4", "exact" } do
        it("is the poster's rule at every width, depth and batch: " .. scheme, function()
            for _, shape in ipairs {
                { 1, 1, 1 }, { 1, 9, 1 }, { 2, 32, 1 }, { 2, 2, 1, 4 }, { 3, 13, 1 }, { 4, 7, 1 }, { 5, 3, 1 },
                { 8, 12, 1 }, { 8, 6, 1 }, { 7, 3, 1, 2 },
                { 8, 4, 1, 1e-5 }, { 8, 2, 1, 6 }, { 9, 5, 1 }, { 16, 2, 1 }, { 21, 3, 1 },
                { 65, 2, 1 }, { 2, 5, 7 }, { 9, 3, 2 }, { 9, 2, 2, 14 }, { 16, 4, 32 }, { 19, 2, 20 },
            } do
                local run, net, layers, batches = three_steps(shape[1], shape[2], shape[4] or 1,
                    { scheme = scheme, batch = shape[3] })
                local largest = 0
                for step = 1, 3 do
                    for k, g in ipairs(gradient(net, scheme, layers, table.unpack(batches[step]))) do
                        layers[k], largest = layers[k] - 1e-3 * step * g, math.max(largest, g:norm())
                    end
                end
                -- These steps promise each gradient to 1e-9, and the rates add up to 0.006.
                local short_series = scheme == "exact" and shape[3] == 1 and shape[1] > 4 and shape[1] <= 64
                for k, A in ipairs(layers) do
                    support.near(A, run.weights[k], 1e-13 * A:norm() + (short_series and 6e-12 * largest or 0))
                end
            end
        end)
    end

    it("has heavy-ball momentum", function()
        local run, net, layers, batches = three_steps(3, 1, 1, { batch = 2, momentum = 0.7 })
        local velocity = matrix.zeros(3)
        for step = 1, 3 do
            velocity = 0.7 * velocity + gradient(net, "exact", layers, table.unpack(batches[step]))[1]
            layers[1] = layers[1] - 1e-3 * step * velocity
        end
        support.close(layers[1], run.weights[1], 1e-14)
    end)

    it("has Adam's corrected moments", function()
        local run, net, layers, batches = three_steps(1, 1, 1, { batch = 2, optimizer = "adam" })
        local mean, variance = 0, 0
        for step = 1, 3 do
            local g = gradient(net, "exact", layers, table.unpack(batches[step]))[1](1)
            mean, variance = 0.9 * mean + 0.1 * g, 0.999 * variance + 0.001 * g * g
            layers[1] = layers[1]
                - 1e-3 * step * mean / (1 - 0.9 ^ step) / (math.sqrt(variance / (1 - 0.999 ^ step)) + 1e-8)
        end
        support.close(layers[1], run.weights[1], 1e-13)
    end)

    it("is the same on every set of kernels", function()
        local script = [[
            for _, o in ipairs { { 2, 1, "linear" }, { 7, 1, "linear" }, { 18, 1, "linear" }, { 9, 12, "linear" },
                { 3, 5, "tanh" }, { 3, 5, "softplus" } } do
                local net = flow.problem { R = expm(random.new(1):normal(o[1], o[1]) / o[1]), lambda = 0.1 }
                local run = flow.train(net, { batch = o[2], activation = o[3], layers = 11, steps = 50 })
                print(("%.17g"):format(run.cost))
            end]]
        local function costs(kernels)
            local run, list = support.costate({ "-e", script }, { env = { "COSTATE_KERNELS=" .. kernels } }), {}
            assert.equal("", run.errors)
            for word in run.output:gmatch "%S+" do table.insert(list, tonumber(word)) end
            return list
        end
        local portable = costs "portable"
        assert.equal(6, #portable)
        support.close(portable, costs "avx2", 1e-12)
        support.close(portable, costs "avx512", 1e-12)
    end)
end)
