return function(inputs)
    local A, E = inputs.A, inputs.E
    return function() return expm_frechet(A, E) end
end
