-- The whole W is formed, as the peer forms it.
return function(inputs)
    return function() return fit.closed_form(inputs.X, inputs.Y, { lambda = 0.01 }).W end
end
