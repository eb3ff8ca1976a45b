return function(inputs)
    local A = inputs.A
    return function() return logm(A) end
end
