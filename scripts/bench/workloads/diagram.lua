-- Every branch of a quarter turn, over two decades of λ.
return function()
    local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
    return function() critical.diagram(net, { lambda = { 0.01, 1 } }) end
end
