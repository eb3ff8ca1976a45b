-- The index and the lowest eigenvalues at a minimum.
return function(inputs)
    local net = flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = 0.05 }
    local p = critical.solve(net, { guess = inputs.guess })
    return function() assert(p:stability({ count = 3 }).index == 0) end
end
