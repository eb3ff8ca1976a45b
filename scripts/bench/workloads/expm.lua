return function(inputs)
    local A = inputs.A
    return function() return expm(A) end
end
