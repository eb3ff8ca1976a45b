local fits = require "tests.fit.support"
local support = require "tests.support"

describe("fits with independent answers", function()
    for _, case in ipairs(support.cases "fit") do
        local X, Y = matrix(case.X), matrix(case.Y)
        for _, expected in ipairs(case.results) do
            it(("%s at lambda = %g"):format(case.name, expected.lambda), function()
                local options = { lambda = expected.lambda }
                local closed = fit.closed_form(X, Y, options)
                local gram, identity = fit.gram(X, Y, options), fit.identity(X, Y, options)
                support.close(expected.closed_form.cost, closed.cost, 1e-10)
                support.close(expected.closed_form.W, closed.W, 1e-10)
                assert.equal(expected.closed_form.negative_eigenvalues, closed.negative_eigenvalues)
                support.close(expected.gram.cost, gram.cost, 1e-8)
                support.near(expected.gram.W, gram.W, 1e-6)
                support.close(expected.identity.cost, identity.cost, 1e-8)
                support.near(expected.identity.Z, identity.Z, 1e-6)
                for _, found in ipairs { closed, gram, identity } do
                    assert.is_true(found.gap < 1e-14 and found.residual < 1e-6)
                end
                if not expected.centred then return end
                options.center = true
                local centred = fit.identity(X, Y, options)
                support.close(expected.centred.cost, centred.cost, 1e-8)
                support.close(expected.centred.cost, fits.identity_cost(X, Y, centred.Z, options), 1e-8)
            end)
        end
    end
end)
