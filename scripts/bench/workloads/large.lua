-- large-METHOD-SIZE: the fit, and its Z applied to the inputs.
return function(inputs, workload)
    local method = fit[workload:match("^large%-(%a+)")]
    return function() return method(inputs.X, inputs.Y, { lambda = 0.01 }):apply(inputs.X) end
end
