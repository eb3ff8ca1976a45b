-- A small call of each feature. Each returns numbers, strings, matrices or lists of them.
local rng = random.new(1)
local A, B, wide = rng:normal(5, 5), rng:normal(5, 5), rng:normal(3, 6)
local medium, large, positive = rng:normal(12, 12) / 8, rng:normal(33, 33) / 8, A * A.T + matrix.eye(5)
local X, Y, other_X = rng:normal(4, 6), rng:normal(4, 6), rng:normal(4, 6)
local TURN, SHEAR = { { 0, -1 }, { 1, 0 } }, { { 1, 2 }, { 0, 1 } }

local function problem(R, lambda) return flow.problem { R = R, lambda = lambda } end

local function each(list, field)
    local values = {}
    for index, item in ipairs(list) do values[index] = item[field] end
    return values
end

local function atlas(jobs)
    local options = { max_norm = 3, effort = 0.01, jobs = jobs }
    return function() return each(critical.atlas(problem(TURN, 1), options).points, "cost") end
end

local rows

local workloads = {
    operators = function()
        local C = (A * B + 2 * A.T - B / 3) ^ 3
        C[1][2] = C(2, 1)
        return { C, A ^ -2, C:row { 1, 3 }, C:col(C:sum(1):gt(0)), matrix(C:totable()), tostring(C), C:map(math.abs) }
    end,
    shapes = function()
        return { matrix.block { { A, B } }, A:kron(B), A:tile(2, 2), A:without({ 2 }, 1), A:gt(0):where(A, 0) }
    end,
    statistics = function()
        return { A:cov(), A:corr(), A:zscore(2), A:median(1), A:quantile { 0.1, 0.7 }, A:sort(2), A:argsort(1),
            A:unique(), A:var(2, { skip_missing = true }), large:std(2), large:cumsum(2) }
    end,
    solves = function()
        return { A:solve(B), A:inv(), A:det(), large:inv(), large:solve(large.T), large:logdet(), wide:pinv(),
            wide.T:lstsq(X.T), A:sylvester(positive, B), positive:lyapunov(B), A:cond(), wide:norm(2), wide:rank() }
    end,
    decompositions = function()
        return { { wide:svd() }, { wide:qr() }, { A:lu() }, positive:cholesky(), { positive:eigh() }, { A:eig() },
            { (B + B.T):eigh(positive) }, { A:schur() }, { A:polar() }, wide:null(), wide:orth() }
    end,
    random = function()
        local stream = random.new(2):split(3)
        return { stream:orthogonal(4), stream:permutation(9), stream:choice(9, 3), stream:shuffle { 1, 2, 3 },
            stream:multivariate_normal(A:col(1), positive, 3) }
    end,
    expm = function()
        return { expm(9 * A), expm(large), expm(A:triu()), { expm_frechet(A, B) }, { expm_frechet(large, large) } }
    end,
    logm = function()
        return { logm(expm(A)), logm(expm(large)), logm(positive), logm(-matrix.eye(2)), logm(TURN, { branch = 1 }) }
    end,
    sqrtm = function()
        return { sqrtm(expm(A)), sqrtm(expm(large)), sqrtm(positive), { sqrtm(A, { complex = true }) } }
    end,

    flow = function()
        local net = problem(SHEAR, 0.1)
        local function weights(t) return t * net.R end
        return { net:cost(weights), net:gradient { net.R, net.R.T }, flow.propagate(net, weights, { x0 = { 1, 0 } }).Y,
            tostring(flow.integrate(net, net.R)) }
    end,
    ["full-batch training"] = function()
        local run = flow.train(problem(SHEAR, 0.5), { layers = 3, batch = "full" }):polish()
        return { run.cost, run:stability().eigenvalues, run:predict { 1, 1 } }
    end,
    ensemble = function()
        return tostring(flow.ensemble(problem(TURN, 0.5), { runs = 2, layers = 2, batch = "full", jobs = 2 }))
    end,

    solve = function()
        local point = critical.solve(problem(SHEAR, 0.05))
        return { point.C, point:weights(0.5), point:stability().eigenvalues }
    end,
    ["a large solve"] = function() return critical.solve(problem(expm(medium), 0.1), { guess = medium }).C end,
    minimum = function()
        local net = problem(SHEAR, 0.5)
        return { critical.minimum(net, { starts = 2 }).cost, critical.nearest(net, net.R / 2).cost }
    end,
    trace = function()
        local branch = critical.trace(critical.solve(problem(TURN, 0.1), { branch = -1 }), { lambda = { 0.05, 0.2 } })
        return { each(branch.folds, "lambda"), each(branch.bifurcations, "lambda"), each(branch:at(0.11), "cost") }
    end,
    atlas = atlas(1),
    ["an atlas with workers"] = atlas(2),
    diagram = function()
        local diagram = critical.diagram(problem(2, 1), { lambda = { 0.5, 1 }, jobs = 1 })
        return each(diagram:at(0.7), "cost")
    end,

    ["convex fits"] = function()
        return { fit.closed_form(X, Y, { lambda = 1 }).W, fit.gram(X, Y, { lambda = 1 }).Z,
            fit.gram({ X, other_X }, { Y, Y }, { lambda = 1 }).cost, fit.path(X, Y, { lambda = { 1, 10 } }).cost }
    end,
    ["cross-validation"] = function()
        local options = { method = "gram", lambda = { 1 }, folds = 2, inner_folds = 2, preprocess = "center", jobs = 2 }
        return fit.cross_validate(matrix.hcat(X, other_X), matrix.hcat(Y, X), options).r2
    end,

    plots = function()
        return plot.grid { plot.lines { y = { 1, 4, 9 }, label = "squares" }, plot.heatmap(A) }:render("svg")
    end,
    sweeps = function()
        local function work(case, stream) return { x = case.n * stream:normal(2, 2) } end
        return study.sweep({ n = { 1 } }, work, { seed = 1, jobs = 2 }):column("x")
    end,
    ["saved rows"] = function()
        rows = rows or study.sweep({ n = { 1 } }, function() return { A = A, p = critical.solve(problem(2, 1)) } end)
        rows[1].p.index = nil -- or it would be computed only once
        rows:save("rows.csv")
        local file <close> = assert(io.open("rows.csv"))
        return file:read("a")
    end,
}

for _, options in ipairs {
    { scheme = "exact" }, { scheme = "euler", optimizer = "adam", batch = 9 },
    { scheme = "rk4", activation = "tanh", bias = true },
} do
    options.layers, options.steps = 3, 4
    workloads[options.scheme .. " training"] = function() return flow.train(problem(SHEAR, 0.1), options).weights end
end

for _, family in ipairs { "free", "symmetric", "psd", "diagonal", "rotation", "orthogonal", "lateral" } do
    workloads[family .. " fits"] = function()
        local restarts = family ~= "free" and family ~= "symmetric" and family ~= "psd" and 1 or nil
        return { fit.identity(X, Y, { lambda = 9, family = family, restarts = restarts }).cost,
            fit.identity(X, Y, { lambda = 9, family = family, restarts = restarts, loss = "response" }).cost }
    end
end

for _, format in ipairs { "csv", "npy", "npz", "mat" } do
    workloads[format .. " files"] = function()
        wide:save("wide." .. format, { row_labels = format ~= "npy" and { "a", "b", "c" } or nil })
        return { matrix.load("wide." .. format) }
    end
end

local samples = select(2, ...):match("^(.*)/faults/") .. "/files/samples/"
workloads["other programs' files"] = function()
    local function names(file) return each(matrix.variables(samples .. file), "name") end
    return { names "octave-default.mat", names "octave-v7.mat", names "np-compressed.npz",
        { matrix.load(samples .. "pandas-bom-crlf.csv") }, (matrix.load(samples .. "np-c-order.npy")) }
end

return workloads
