-- minimum-D: the minimum of width D, with no guess.
return function(_, workload)
    local d, rng = math.tointeger(workload:match("%d+")) --[[@as integer]], random.new(1)
    local log, Q = rng:normal(d, d) * (0.8 / math.sqrt(d)), rng:normal(d, d):svd()
    local net = flow.problem { R = expm(log), Sigma = Q * matrix.diag(matrix.logspace(0, -1, d)) * Q.T, lambda = 0.05 }
    return function() critical.minimum(net) end
end
