-- Nested cross-validation on one core: 5 × 4 folds and 17 values of λ. The identity fit also runs the shuffled null.
return function(inputs, job)
    local options = job[1] == "identity" and { center = true, jobs = 1 }
        or { method = "closed_form", lambda = matrix.logspace(-4, 4, 17), shuffles = 0, jobs = 1 }
    return function() return fit.cross_validate(inputs.X, inputs.Y, options) end
end
