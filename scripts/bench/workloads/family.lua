-- family-NAME-SIZE: one start of a centred fit, as the peer makes one.
return function(inputs, job)
    local options = { family = job[1], lambda = 10, center = true, restarts = 1 }
    return function() return fit.identity(inputs.X, inputs.Y, options) end
end
