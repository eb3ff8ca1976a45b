-- The time includes the stability of every point, which the peer leaves out. Each call uses a new seed.
return function(inputs, job)
    local file <close> = assert(io.open(job.root .. "/tests/cases/critical.json"))
    for _, case in ipairs(require("dkjson").decode(file:read("a")).atlas) do
        if table.concat(job, "-") == case.name then
            local seed = 0
            return function()
                seed = seed + 1
                local net = flow.problem { R = inputs.R, Sigma = inputs.Sigma, lambda = case.lambda }
                assert(#critical.atlas(net, { max_cost = case.max_cost, seed = seed }).points == #case.points)
            end
        end
    end
end
