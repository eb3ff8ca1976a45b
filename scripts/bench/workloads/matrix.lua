-- matrix-OPERATION-N: one statement of the matrix library on N × N matrices.
local STATEMENTS = {
    get = "return A(2, 2)",
    nested = "return A[2][2]",
    put = "A[2][2] = 1",
    row = 'return A(2, ":")',
    slice = 'return A("2:", ":-2")',
    assign = 'return A:set(":", 2, v)',
    take = "return A:col(order)",
    mask = "return A[A:gt(0)]",
    transpose = "return A.T",
    hcat = "return matrix.hcat(A, B)",
    kron = "return A:kron(B)",
    add = "return A + B",
    expression = "return 2 * A * B - A.T / 3",
    broadcast = "return A - v",
    exp = "return A:exp()",
    log = "return S:log()",
    tanh = "return A:tanh()",
    sum = "return A:sum()",
    colmean = "return A:mean(1)",
    rowstd = "return A:std(2)",
    max = "return A:max(2)",
    argmin = "return A:argmin()",
    cumsum = "return A:cumsum(1)",
    sort = "return flat:sort()",
    argsort = "return flat:argsort()",
    median = "return A:median()",
    cov = "return A:cov()",
    norm = "return A:norm()",
    normal = "return rng:normal(n, n)",
    uniform = "return rng:uniform(n, n)",
    solve = "return A:solve(v)",
    inv = "return A:inv()",
    det = "return A:logdet()",
    cholesky = "return S:cholesky()",
    lu = "return A:lu()",
    qr = "return A:qr()",
    lstsq = "return A:lstsq(v)",
    pinv = "return A:pinv()",
    svd = "return A:svd()",
    eigh = "return S:eigh()",
    eig = "return A:eig()",
    schur = "return A:schur()",
    polar = "return A:polar()",
    sylvester = "return A:sylvester(S, B)",
}

return function(inputs, workload)
    local source = "local A, B, S, v, order, flat, n, rng = ... return function() %s end"
    local A = inputs.A
    return assert(load(source:format(STATEMENTS[workload:match("%-(%a+)")])))(
        A, inputs.B, inputs.S, inputs.v.T, inputs.order + 1, A:flatten(), A.rows, random.new(1))
end
