return function(inputs)
    return function() assert(fit.identity(inputs.X, inputs.Y, { lambda = 0.01 }).gap < 1e-14) end
end
