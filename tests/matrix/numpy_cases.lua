-- Pairs of expressions, costate's and NumPy's, on the inputs of numpy_answers.py. Each group lists its shapes.
local each = {
    { "A + B", "A + B" }, { "c - A", "c - A" }, { "A - r", "A - r" }, { "c + r", "c + r" }, { "2 - M", "2 - M" },
    { "-A / 3", "-A / 3" }, { "A:times(r)", "A * r" }, { "c:divide(A)", "c / A" }, { "A % P", "A % P" },
    { "P:power(B)", "P ** B" }, { "A:power(2)", "A ** 2" }, { "A:power(3)", "A ** 3" }, { "A:hypot(c)", "hypot(A, c)" },
    { "A:atan2(B)", "arctan2(A, B)" }, { "M:maximum(r)", "maximum(M, r)" }, { "B:minimum(M)", "minimum(B, M)" },
    { "M:clip(-1, 0.5)", "clip(M, -1, 0.5)" }, { "K:lt(0)", "K < 0" }, { "K:le(0) & M:gt(r)", "(K <= 0) & (M > r)" },
    { "K:ge(1) | ~K:ne(0)", "(K >= 1) | (K == 0)" }, { "K:eq(1) ~ A:gt(0)", "(K == 1) ^ (A > 0)" },
    { "M:isnan()", "isnan(M)" }, { "M:isfinite()", "isfinite(M)" }, { "P:divide(K:abs()):isinf()", "K == 0" },
    { "matrix.where(A:gt(0), c, r)", "where(A > 0, c, r)" }, { "K:sign()", "sign(K)" }, { "P:sqrt()", "sqrt(P)" },
    { "(K + A:round()):floor()", "floor(K + around(A))" }, { "K:ceil()", "ceil(K)" }, { "A:round(2)", "around(A, 2)" },
    { "K:round()", "sign(K) * floor(abs(K) + 0.5)" }, { "M:sigmoid()", "special.expit(M)" },
    { "A:erf()", "special.erf(A)" }, { "A:erfc()", "special.erfc(A)" }, { "(P + 1):acosh()", "arccosh(P + 1)" },
    { "P:map(math.log)", "log(P)" }, { "A.T", "A.T" }, { "A:reshape(-1, A.rows)", "A.reshape(-1, len(A), order='F')" },
    { "A:reshape(A.cols, -1, {order = 'rows'})", "A.reshape(-1, len(A))" }, { "A:flip(1)", "A[::-1]" },
    { "A:roll(-2, 2)", "roll(A, -2, 1)" }, { "A:triu(1)", "triu(A, 1)" }, { "A:tril(-1)", "tril(A, -1)" },
    { "A:diagonal(1)", "diagonal(A, 1)" }, { "matrix.diag(r, -1)", "diag(r[0], -1)" },
    { "A:tile(2, 3)", "tile(A, (2, 3))" }, { "A:kron{{1, 2, 3}, {4, 5, 6}}", "kron(A, [[1, 2, 3], [4, 5, 6]])" },
    { "matrix.hcat(A, c, B)", "hstack([A, c, B])" }, { "matrix.vcat{A, r}", "vstack([A, r])" },
    { "matrix.blockdiag(A, 2, r)", "sl.block_diag(A, 2, r)" },
    { "matrix.block{{A, c}, {r, 1}}", "block([[A, c], [r, 1]])" }, { "A('2:', ':-2')", "A[1:, :-1]" },
    { "A({-1, 1, 1}, r:gt(0))", "A[[-1, 0, 0]][:, r[0] > 0]" }, { "A[B:gt(0)]:flatten()", "A.T[B.T > 0]" },
    { "A:copy():set(c:gt(0), ':', r)", "where(c > 0, r, A)" }, { "A:without(-1, 2)", "A[:, :-1]" },
    { "A:diff(1)", "diff(A, axis=0)" }, { "A:diff(2)", "diff(A, axis=1)" }, { "K:unique()", "unique(K)" },
    { "A * A.T", "A @ A.T" }, { "A * B.T", "A @ B.T" }, { "r:dot(r.T)", "r @ r.T" },
    { "A:quantile{0.1, 0.5, 1}", "quantile(A, [0.1, 0.5, 1])" }, { "K:quantile(0.3)", "quantile(K, 0.3)" },
    { "A:quantile({0, 0.7}, 2)", "quantile(A, [0, 0.7], 1).T" }, { "A:norm(3, 1)", "la.norm(A, 3, 0, True)" },
}
for name in ("abs exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh"):gmatch("%S+") do
    table.insert(each, { "P:" .. name .. "()", name .. "(P)" })
end
for name in ("sin cos tan sinh tanh"):gmatch("%S+") do
    table.insert(each, { "P:a" .. name .. "()", "arc" .. name .. "(P)" })
end

-- DIM and AXIS stand for each dimension in turn.
local function by_dimension(cases, templates)
    for _, template in ipairs(templates) do
        for dim = 1, 2 do
            table.insert(cases, { (template[1]:gsub("DIM", dim)), (template[2]:gsub("AXIS", dim - 1)) })
        end
    end
    return cases
end

for name in ("sum prod mean min max median"):gmatch("%S+") do
    for _, X in ipairs { "K", "M" } do
        table.insert(each, { ("%s:%s()"):format(X, name), ("%s(%s)"):format(name, X) })
        by_dimension(each, { { ("%s:%s(DIM)"):format(X, name), ("%s(%s, AXIS, keepdims=True)"):format(name, X) } })
    end
    by_dimension(each, {
        { ("M:%s(DIM, {skip_missing = true})"):format(name), ("nan%s(M, AXIS, keepdims=True)"):format(name) },
    })
end
by_dimension(each, {
    { "K:argmin(DIM)", "argmin(K, AXIS, keepdims=True) + 1" },
    { "A:argmax(DIM)", "argmax(A, AXIS, keepdims=True) + 1" },
    { "K:count(DIM)", "count_nonzero(K, AXIS, keepdims=True)" },
    { "A:gt(2):any(DIM)", "any(A > 2, AXIS, keepdims=True)" },
    { "A:lt(2):all(DIM)", "all(A < 2, AXIS, keepdims=True)" },
    { "M:var(DIM, {ddof = 0})", "var(M, AXIS, keepdims=True)" },
    { "M:std{dim = DIM, ddof = 0, skip_missing = true}", "nanstd(M, AXIS, keepdims=True)" },
    { "M:center(DIM, {skip_missing = true})", "M - nanmean(M, AXIS, keepdims=True)" },
    { "A:norm{dim = DIM}", "la.norm(A, 2, AXIS, True)" },
    { "A:norm('inf', DIM)", "la.norm(A, inf, AXIS, True)" },
    { "M:sort(DIM)", "sort(M, AXIS)" },
    { "K:sort(DIM, {descending = true})", "-sort(-K, AXIS)" },
    { "M:argsort(DIM)", "argsort(M, AXIS, 'stable') + 1" },
    { "K:argsort(DIM, {descending = true})", "argsort(-K, AXIS, 'stable') + 1" },
    { "A:cumsum(DIM)", "cumsum(A, AXIS)" },
    { "K:cumprod(DIM)", "cumprod(K, AXIS)" },
})

local samples = by_dimension({
    { "A:std()", "std(A, ddof=1)" }, { "A:cov()", "cov(A)" }, { "A:cov(1)", "cov(A.T)" }, { "M:cov()", "cov(M)" },
    { "A:cov{ddof = 0}", "cov(A, ddof=0)" }, { "A:cov(B)", "cov(A, B)[:len(A), len(A):]" },
    { "A:corr()", "corrcoef(A)" }, { "A:corr(c, 1)", "corrcoef(A.T, c.T)[:-1, -1]" },
    { "r:corr(A[1].T)", "corrcoef(r, A[0])[0, 1]" },
    { "A:flatten():argmin()", "argmin(A.T) + 1" }, { "M:flatten():argmax{skip_missing = true}", "nanargmax(M.T) + 1" },
    { "matrix.hcat(K:find())", "argwhere(K.T)[:, ::-1] + 1" },
    { "A:flatten():sort()", "sort(A.ravel())" }, { "K:flatten():argsort()", "argsort(K.T.ravel(), kind='stable') + 1" },
    { "A:norm(1)", "la.norm(A, 1)" }, { "A:norm('inf')", "la.norm(A, inf)" },
}, { { "A:zscore(DIM)", "stats.zscore(A, AXIS, ddof=1)" } })

local algebra = {
    { "S:solve(A)", "la.solve(S, A)" }, { "S:solve(c)", "la.solve(S, c)" }, { "S:inv()", "la.inv(S)" },
    { "{S:logdet()}", "la.slogdet(S)[::-1]" }, { "A:lstsq(c)", "la.lstsq(A, c, rcond=None)[0]" },
    { "(c * r):lstsq(B)", "la.pinv(c @ r, 1e-10) @ B" }, { "A:pinv()", "la.pinv(A)" },
    { "(c * r):pinv()", "la.pinv(c @ r, 1e-10)" }, { "A:svdvals()", "sl.svdvals(A)" },
    { "(A * A.T):rank()", "la.matrix_rank(A @ A.T)" }, { "A:cond()", "la.cond(A)" }, { "S:cond(1)", "la.cond(S, 1)" },
    { "A:norm(2)", "la.norm(A, 2)" }, { "A:norm('nuc')", "la.norm(A, 'nuc')" },
    { "(S * S.T):cholesky()", "la.cholesky(S @ S.T)" }, { "(S + S.T):eigvalsh()", "la.eigvalsh(S + S.T)" },
    { "(A * A.T):eigh(S * S.T)", "sl.eigh(A @ A.T, S @ S.T)[0]" }, { "S:eigvals()", "sort(la.eigvals(S).real)" },
    { "select(2, S:eigvals()):sort()", "sort(la.eigvals(S).imag)" }, { "A:polar()", "sl.polar(A)[0]" },
    { "select(2, A:polar())", "sl.polar(A)[1]" }, { "A:lu()", "sl.lu(A)[1]" }, { "select(2, A:lu())", "sl.lu(A)[2]" },
    { "select(2, A:qr()):abs()", "abs(la.qr(A)[1])" }, { "S:sylvester(T, A)", "sl.solve_sylvester(S, T, A)" },
    { "S:lyapunov(A * B.T)", "sl.solve_continuous_lyapunov(S, A @ B.T)" },
}

local wide = { { 2, 2 }, { 3, 41 }, { 8, 8 }, { 17, 5 }, { 33, 70 }, { 130, 67 }, { 2, 600 }, { 531, 19 } }
return {
    { cases = each, tolerance = 1e-14, shapes = { { 1, 1 }, { 1, 9 }, { 7, 1 }, table.unpack(wide) } },
    { cases = samples, tolerance = 1e-13, shapes = wide },
    { cases = algebra, tolerance = 1e-11,
        shapes = { { 1, 1 }, { 2, 3 }, { 4, 4 }, { 9, 7 }, { 20, 21 }, { 47, 30 }, { 69, 2 }, { 96, 96 },
            { 110, 120 } } },
}
