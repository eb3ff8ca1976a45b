return function(inputs)
    local net = flow.problem { X = inputs.X, Z = inputs.Z, lambda = 0.05 }
    local network = flow.train(net, { activation = "tanh", start = inputs.A, steps = 0 })
    return function() network:stability() end
end
