-- train-D and train-D-SCHEME: the sizes of `train` in peers.py.
local SIZES = { [2] = { 1, 20000 }, [8] = { 1, 10000 }, [16] = { 32, 500 }, [64] = { 256, 20 } }

return function(inputs, workload)
    local d = inputs.R.rows
    local net = flow.problem { R = inputs.R, lambda = 0.05 }
    local options = {
        scheme = workload:match "^%a+%-%d+%-(%w+)" or "euler", activation = workload:match "^tanh",
        batch = SIZES[d][1], steps = SIZES[d][2], layers = 32, rate = 0.01, start = matrix.zeros(d),
    }
    return function() flow.train(net, options) end
end
