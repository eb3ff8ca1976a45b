-- Data for the specs of fits, and their costs written out in full.
local support = require "tests.support"

local fits = {}

-- A matrix with the given singular values.
function fits.with_spectrum(rng, rows, cols, values)
    local U = rng:normal(rows, values.rows):qr()
    return U * matrix.diag(values) * rng:normal(cols, values.rows):qr().T
end

local function each_pair(X, Y, term)
    if matrix.is(X) then return term(X, Y) end
    local sum = 0
    for k in ipairs(X) do sum = sum + term(X[k], Y[k]) end
    return sum
end

function fits.gram_cost(X, Y, W, lambda)
    return each_pair(X, Y, function(x, y) return (y.T * y - x.T * W * x):norm() ^ 2 / 2 end)
        + lambda / 2 * (W - matrix.eye(W.rows)):norm() ^ 2
end

function fits.identity_cost(X, Y, Z, options)
    return each_pair(X, Y, function(x, y)
        local P = Z * x
        if options.center then P, y = P:center(1), y:center(1) end
        return (options.loss == "response" and y - P or y.T * y - P.T * P):norm() ^ 2 / 2
    end) + options.lambda / 2 * (Z - matrix.eye(Z.rows)):norm() ^ 2
end

-- A copy of the options, with more.
function fits.with(options, more)
    local all = {}
    for _, source in ipairs { options, more } do
        for key, value in pairs(source) do all[key] = value end
    end
    return all
end

-- The path of an olfactory file.
function fits.olfactory(name) return ("%s/data/chae2019/%s"):format(support.shared, name) end

return fits
