-- Matrices with a known structure, for the specs of logm and sqrtm.
local build = {}

function build.rotation(angle)
    local c, s = math.cos(angle), math.sin(angle)
    return matrix { { c, -s }, { s, c } }
end

function build.jordan(n, value)
    local J = value * matrix.eye(n)
    for i = 2, n do J[i - 1][i] = 1 end
    return J
end

function build.blocks(...)
    local blocks, n, at = { ... }, 0, 0
    for k, block in ipairs(blocks) do
        blocks[k] = matrix(block)
        n = n + blocks[k].rows
    end
    local A = matrix.zeros(n, n)
    for _, block in ipairs(blocks) do
        for i = 1, block.rows do
            for j = 1, block.cols do A[at + i][at + j] = block(i, j) end
        end
        at = at + block.rows
    end
    return A
end

-- A random change of basis with the given condition number, as a function of a matrix.
function build.similarity(rng, n, condition)
    local U, V = rng:normal(n, n):svd(), rng:normal(n, n):svd()
    local digits = math.log(condition, 10)
    local S = U * matrix.diag(matrix.logspace(0, digits, n)) * V.T
    local inverse = V * matrix.diag(matrix.logspace(0, -digits, n)) * U.T
    return function(B) return S * B * inverse end
end

-- Calls visit with B, and with 24 matrices that are similar to it but for rounding.
function build.each_similar(B, visit)
    visit(B)
    for seed = 1, 12 do
        visit(build.similarity(random.new(seed), B.rows, 1)(B))
        visit(build.similarity(random.new(seed), B.rows, 10)(B))
    end
end

-- D A D⁻¹, where D falls by `ratio` from row to row.
function build.graded(A, ratio)
    local B = matrix.zeros(A.rows, A.cols)
    for i = 1, A.rows do
        for j = 1, A.cols do B[i][j] = A(i, j) * ratio ^ (j - i) end
    end
    return B
end

return build
