-- large-METHOD-SIZE: the fit, and its Z applied to the inputs.
return function(inputs, job)
    local method = fit[job[1]]
    return function() return method(inputs.X, inputs.Y, { lambda = 0.01 }):apply(inputs.X) end
end
