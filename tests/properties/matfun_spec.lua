local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"
local close, near, EPSILON = support.close, support.near, draw.EPSILON

local SIZES = draw.sizes(1, 18, 20, 21, 24, 25, 33, 48, 49, 65)

-- Taylor's series, with products alone.
local function series(A)
    local squarings = math.max(0, math.ceil(math.log(A:norm(2), 2)))
    local term = matrix.eye(A.rows)
    local sum = term
    for k = 1, 20 do
        term = term * A / (k * 2 ^ squarings)
        sum = sum + term
    end
    for _ = 1, squarings do sum = sum * sum end
    return sum
end

-- The logarithmic norm bounds e^{tA}, and so the derivative of expm.
local function growth(A) return math.exp(((A + A.T) / 2):eigvalsh():max()) end

-- What relative changes of rounding size in A and in the result can do to e^A.
local function expm_error(A) return 10 * EPSILON * A.rows * (1 + A:norm(2)) * growth(A) end

describe("expm", function()
    property("is the sum of its series", SIZES, function(rng, n)
        for _, norms in ipairs { { 1e-200, 1e-3 }, { 1e-3, 1 }, { 1, 30 } } do
            local A = draw.square(rng, n, draw.magnitude(rng, table.unpack(norms)))
            near(series(A), expm(A), expm_error(A))
        end
    end)

    property("commutes with transposes, changes of basis and shifts", SIZES, function(rng, n)
        local A, Q = draw.square(rng, n, draw.magnitude(rng, 1e-2, 200)), rng:orthogonal(n, n)
        local F, shift = expm(A), 600 * rng:uniform() - 300
        near(F.T, expm(A.T), expm_error(A))
        near(Q * F * Q.T, expm(Q * A * Q.T), 2 * expm_error(A))
        local shifted = A + shift * matrix.eye(n)
        near(F, expm(shifted) / math.exp(shift), expm_error(A) + expm_error(shifted) / math.exp(shift))
    end)

    property("does not depend on units", SIZES, function(rng, n)
        local A = draw.square(rng, n, draw.magnitude(rng, 0.1, 5))
        local units = draw.filled(n, 1, function() return 2.0 ^ rng:integer(-30, 30) end)
        local ratios = units:divide(units.T)
        near(expm(A), expm(A:times(ratios)):divide(ratios), 100 * expm_error(A))
    end)

    property("turns a skew matrix of any norm into a rotation", SIZES, function(rng, n)
        local G = draw.magnitude(rng, 1e-3, 1e6) * rng:normal(n, n)
        local Q = expm(G - G.T)
        near(matrix.eye(n), Q.T * Q, expm_error(G - G.T))
    end)
end)

describe("expm_frechet", function()
    property("is the corner of a block triangular exponential", SIZES, function(rng, n)
        local A, E = draw.square(rng, n, draw.magnitude(rng, 1e-6, 30)), draw.square(rng, n, 1)
        local scale = draw.magnitude(rng, 1e-200, 1e200)
        local L, F = expm_frechet(A, scale * E)
        near(series(matrix.block { { A, E }, { 0 * A, A } })("1:" .. n, n + 1 .. ":"), L / scale, expm_error(A))
        near(series(A), F, expm_error(A))
    end)

    property("has the derivative at Aᵀ for its adjoint, and takes a commutator to one", SIZES, function(rng, n)
        local A, E, G = draw.square(rng, n, draw.magnitude(rng, 1e-2, 200)), draw.square(rng, n, 1), rng:normal(n, n)
        local L, F = expm_frechet(A, E)
        near(L:times(G):sum(), expm_frechet(A.T, G):times(E):sum(), G:norm() * expm_error(A))
        near(F * E - E * F, expm_frechet(A, A * E - E * A), 2 * (1 + A:norm(2)) * expm_error(A))
    end)
end)

describe("logm", function()
    property("undoes expm, at any scale", SIZES, function(rng, n)
        local norm = draw.magnitude(rng, 1e-8, 2.5)
        local A, shift = draw.square(rng, n, norm), draw.one_of(rng, { 0, 1200 * rng:uniform() - 600 })
        near(A + shift * matrix.eye(n), logm(math.exp(shift) * expm(A)),
            20 * EPSILON * n * (math.exp(2 * norm) + math.abs(shift)))
    end)

    property("is undone by expm on every branch", SIZES, function(rng, n)
        local G = draw.conditioned(rng, n, n, draw.magnitude(rng, 1, 100))
        local A = G * G
        local _, imaginary = A:eigvals()
        local L = logm(A, { branch = imaginary:any() and rng:integer(-2, 2) or 0 })
        local condition = expm_frechet(L, draw.square(rng, n, 1)):norm() + A:norm()
        near(A, expm(L), 100 * EPSILON * n * (1 + L:norm()) ^ 2 * condition)
    end)

    property("of an ill-conditioned covariance is symmetric, and acts on the eigenvalues", SIZES, function(rng, n)
        local condition, Q = draw.magnitude(rng, 1, 1e12), rng:orthogonal(n, n)
        local logarithms = -math.log(condition) * rng:uniform(n, 1)
        local L = logm(draw.turned_symmetric(Q, logarithms:exp():diag()))
        assert(L == L.T, "not symmetric")
        near(Q * logarithms:diag() * Q.T, L, 20 * EPSILON * n * condition)
    end)

    property("of a rotation is skew, half turns included", SIZES, function(rng, n)
        local blocks = { n % 2 == 1 and matrix.eye(1) or nil }
        for _ = 1, n // 2 do
            local angle = draw.one_of(rng, { 0, math.pi, math.pi - draw.magnitude(rng, 1e-16, 1), 3 * rng:uniform() })
            table.insert(blocks, matrix { { math.cos(angle), -math.sin(angle) }, { math.sin(angle), math.cos(angle) } })
        end
        local Q = rng:orthogonal(n, n)
        local A = Q * matrix.blockdiag(table.unpack(blocks)) * Q.T
        local L = logm(A)
        near(-L.T, L, 100 * EPSILON * n)
        near(A, expm(L), 1e-13 * n) -- eigenvalues this close count as equal
    end)
end)

describe("sqrtm", function()
    property("undoes a square, at any scale", SIZES, function(rng, n)
        local margin = draw.magnitude(rng, 1e-4, 1)
        local X = draw.magnitude(rng, 1e-140, 1e140) * (matrix.eye(n) + draw.square(rng, n, 1 - margin))
        close(X, sqrtm(X * X), 20 * EPSILON * n / margin)
    end)

    property("has parts whose square is any matrix", SIZES, function(rng, n)
        local A = draw.conditioned(rng, n, n, draw.magnitude(rng, 1, 1e10))
        local X, Y = sqrtm(A, { complex = true })
        local allowed = 20 * EPSILON * n * (X:norm() + Y:norm()) ^ 2
        near(A, X * X - Y * Y, allowed)
        near(0 * A, X * Y + Y * X, allowed)
    end)

    property("of a semidefinite matrix of any rank is symmetric and semidefinite", SIZES, function(rng, n)
        local G = draw.conditioned(rng, n, rng:integer(1, n), draw.magnitude(rng, 1, 1e9))
        local X = sqrtm(G * G.T)
        assert(X == X.T, "not symmetric")
        assert(X:eigvalsh()(1) >= -10 * EPSILON * n, "not semidefinite")
        near(G * G.T, X * X, 1e-13 * n) -- eigenvalues this small count as zero
    end)
end)
