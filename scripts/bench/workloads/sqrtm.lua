return function(inputs)
    local A = inputs.A
    return function() return sqrtm(A) end
end
