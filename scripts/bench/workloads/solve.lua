-- Making the problem is timed too.
return function(inputs)
    return function()
        local net = flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = 0.05 }
        assert(critical.solve(net, { guess = inputs.guess }).residual < 1e-11)
    end
end
