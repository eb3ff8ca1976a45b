-- Random inputs for the properties.
local draw = {}

-- The spacing of doubles at 1, in which tolerances are stated.
draw.EPSILON = 2 ^ -52

-- Every size from low to high, and then the others.
function draw.sizes(low, high, ...)
    local sizes = {}
    for n = low, high do table.insert(sizes, n) end
    return table.move({ ... }, 1, select("#", ...), #sizes + 1, sizes)
end

function draw.one_of(rng, list) return list[rng:integer(1, #list)] end

-- A number whose logarithm is uniform.
function draw.magnitude(rng, low, high)
    return math.exp(math.log(low) + (math.log(high) - math.log(low)) * rng:uniform())
end

-- A matrix whose entries are f(i, j).
function draw.filled(rows, cols, f)
    local A = matrix.zeros(rows, cols)
    for j = 1, cols do
        for i = 1, rows do A:set(i, j, f(i, j)) end
    end
    return A
end

local function spectrum(count, condition) return matrix.diag(matrix.logspace(0, -math.log(condition, 10), count)) end

-- Singular values from 1 down to 1 / condition.
function draw.conditioned(rng, rows, cols, condition)
    local rank = math.min(rows, cols)
    return rng:orthogonal(rows, rank) * spectrum(rank, condition) * rng:orthogonal(cols, rank).T
end

-- Q A Qᵀ for a symmetric A, and exactly symmetric itself.
function draw.turned_symmetric(Q, A)
    local B = Q * A * Q.T
    return (B + B.T) / 2
end

-- Eigenvalues from 1 down to 1 / condition.
function draw.covariance(rng, n, condition)
    return draw.turned_symmetric(rng:orthogonal(n, n), spectrum(n, condition))
end

local STRUCTURES = {
    function(G) return G end,
    function(G) return G + G.T end,
    function(G) return G - G.T + 0.01 * G:diagonal():diag() end,
    function(G) return G:triu() end,
    function(G) return G:tril() end,
    function(G, rng) return G:times(rng:uniform(G.rows, G.rows):lt(0.2)) + 0.1 * G:diagonal():diag() end,
    function(G, rng) -- nearly nilpotent, and so far from normal
        local Q = rng:orthogonal(G.rows, G.rows)
        return Q * (G:triu() - 0.99 * G:diagonal():diag()) * Q.T
    end,
}

-- A square matrix with this 2-norm, and one of the structures that the algorithms tell apart.
function draw.square(rng, n, norm)
    local A = draw.one_of(rng, STRUCTURES)(rng:normal(n, n), rng)
    return norm / A:norm(2) * A
end

return draw
