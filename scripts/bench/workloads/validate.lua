-- Nested cross-validation with its defaults: 5 × 4 folds, 17 values of λ, and the shuffled null.
return function(inputs)
    return function() return fit.cross_validate(inputs.X, inputs.Y, { center = true, jobs = 1 }) end
end
