-- The index and the lowest eigenvalues at a minimum.
return function(inputs)
    local p = critical.solve(flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = 0.05 }, { guess = inputs.guess })
    return function() assert(p:stability({ count = 3 }).index == 0) end
end
