-- train-D-SCHEME. A nonlinear network has its activation in place of "train".
return function(inputs, job)
    local net = flow.problem { R = inputs.R, lambda = 0.05 }
    local options = {
        scheme = job[2] or "euler", activation = job.family ~= "train" and job.family or nil, layers = 32, rate = 0.01,
        batch = math.tointeger(inputs.batch(1)), steps = math.tointeger(inputs.steps(1)), start = matrix.zeros(job[1]),
    }
    return function() flow.train(net, options) end
end
