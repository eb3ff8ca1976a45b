-- The post's author's sweep: 50 resamplings, each fitted at 21 values of λ. It runs on one core.
return function(inputs)
    local options = { center = true, scale = "mean", lambda = matrix.logspace(-4, 4, 21) }
    return function()
        for seed = 1, 50 do
            local rng = random.new(seed)
            local function resample(A) return A + 0.02 * rng:normal(A.rows, A.cols) end
            fit.path(resample(inputs.X), resample(inputs.Y), options)
        end
    end
end
