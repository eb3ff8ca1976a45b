return function(inputs)
    local A, B = inputs.A, inputs.B
    local net = flow.problem { R = matrix.eye(A.rows), lambda = 0.05 }
    local function weights(t) return A + math.sin(3 * t) * B end
    return function() flow.propagate(net, weights, { x0 = inputs.x, tolerance = 1e-13 }) end
end
