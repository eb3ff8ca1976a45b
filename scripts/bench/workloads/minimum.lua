-- The minimum, with no guess.
return function(inputs)
    local net = flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = 0.05 }
    return function() critical.minimum(net) end
end
