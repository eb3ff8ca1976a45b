-- stability-D: the index and the lowest eigenvalues at a minimum of width D.
return function(_, workload)
    local d, rng = math.tointeger(workload:match("%d+")) --[[@as integer]], random.new(1)
    local log, Q = rng:normal(d, d) * (0.8 / math.sqrt(d)), rng:normal(d, d):svd()
    local net = flow.problem { R = expm(log), Sigma = Q * matrix.diag(matrix.logspace(0, -1, d)) * Q.T, lambda = 0.05 }
    local p = critical.solve(net, { guess = 0.7 * log })
    return function() assert(p:stability({ count = 3 }).index == 0) end
end
