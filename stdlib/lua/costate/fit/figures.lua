-- What `plot` draws of a fit, a path and a cross-validation.
local check = require "costate.check"
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local plot = require "costate.plot"
local reduce = require "costate.fit.reduce"
local result = require "costate.fit.result"
local text = require "costate.text"

local MOST_UNITS, MOST_STIMULI, MOST_POINTS, MOST_CURVES = 400, 300, 4000, 12
local SCORE_NAMES = { r2 = "R²", pearson = "Pearson's r", spearman = "Spearman's ρ" }

local figures = {}

---@param panels table
---@param title string
---@param given? costate.GridOptions
---@return costate.Figure
local function grid(panels, title, given)
    panels.title = title
    check.merge(panels, check.table("plot", "the options", given or {}))
    return plot.grid(panels)
end

---At most `most` positions, evenly spread over 1 … count.
---@param count integer
---@param most integer
---@return costate.Matrix
local function spread(count, most)
    return count <= most and matrix.range(1, count) or matrix.linspace(1, count, most):round()
end

---@param observed costate.Matrix
---@param predicted costate.Matrix
---@param options table of the fit
---@param title string
---@return costate.Figure
local function agreement(observed, predicted, options, title)
    local shown = spread(observed.rows, MOST_POINTS)
    local quantity = options.loss == "response" and "response" or "similarity"
    local ends = { math.min(observed:min(), predicted:min()), math.max(observed:max(), predicted:max()) }
    return plot.scatter {
        { x = ends, y = ends, line = true, color = "grey", dash = "dashed", width = 1 },
        { x = predicted:row(shown), y = observed:row(shown), color = "blue", size = 0.35 },
        title = title, xlabel = "predicted " .. quantity, ylabel = "observed " .. quantity,
    }
end

---The diagonal would take up the whole colour bar, so this draws the change from I.
---@param fit costate.Fit
---@return costate.Figure
local function connectivity(fit)
    local units, real = fit._model.units, fit.negative_eigenvalues == 0
    if fit.gains then return plot.scatter { y = fit.gains, title = "Gains", xlabel = "unit", ylabel = "gain" } end
    local first = matrix.eye(units, math.min(units, MOST_UNITS))
    local block = real and fit:apply(first):row(matrix.range(1, first.cols)) or fit:similarity(first)
    return plot.heatmap(block - matrix.eye(first.cols), {
        title = (real and "Z − I" or "W − I") .. (units > MOST_UNITS and (", first %d units"):format(MOST_UNITS) or ""),
        xlabel = "input unit", ylabel = "output unit", colors = "diverging",
    })
end

---@param S costate.Matrix
---@return costate.Matrix
local function spectrum(S) return S:eigh():flip(1) end

---@param fit costate.Fit
---@param given? costate.GridOptions
---@return costate.Figure
function figures.fit(fit, given)
    local options, pair = fit._model.options, fit._model.pairs[1]
    local function centred(A) return reduce.centred(A, options) end
    local shown = spread(pair.X.cols, MOST_STIMULI)
    local X, Y = pair.X:col(shown), centred(pair.Y:col(shown))
    local observed, predicted = native.inner(Y), fit:similarity(X)
    predicted = (predicted + predicted.T) / 2
    local upper = matrix.ones(X.cols):triu():flatten():gt(0)
    local weights = fit.eigenvalues:flip(1)
    return grid({
        connectivity(fit),
        options.loss == "response"
            and agreement(Y:flatten(), centred(fit:apply(X)):flatten(), options, "Fitted responses")
            or agreement(observed:flatten():row(upper), predicted:flatten():row(upper), options, "Fitted similarities"),
        plot.lines {
            { y = spectrum(native.inner(centred(X))), label = "input", color = "grey" },
            { y = spectrum(observed), label = "observed", color = "black", line = false, size = 0.6 },
            { y = spectrum(predicted), label = "predicted", color = "blue" },
            title = "Spectra of the similarities", xlabel = "rank", ylabel = "eigenvalue",
        },
        plot.lines {
            { x = { 1, weights.rows }, y = { 0, 0 }, color = "grey", width = 0.7 },
            { y = weights, color = "blue", marker = weights.rows <= MOST_UNITS and "circle" or nil, size = 0.4 },
            title = "Spectrum of W", xlabel = "rank", ylabel = "eigenvalue",
        },
    }, ("%s%s, λ = %s"):format(fit.method == "clipped" and "clipped " or "", result.title(options),
        text.number(fit.lambda, 3)), given)
end

---The records with a positive λ, lowest first: a logarithmic axis has no place for 0.
---@param records {lambda: number}[]
---@return table[]
local function along_lambda(records)
    local sorted = {}
    for _, record in ipairs(records) do sorted[#sorted + 1] = record.lambda > 0 and record or nil end
    table.sort(sorted, function(a, b) return a.lambda < b.lambda end)
    return sorted
end

---@param path costate.FitPath
---@param given? costate.GridOptions
---@return costate.Figure
function figures.path(path, given)
    local fits = along_lambda(path)
    if #fits == 0 then check.fail("plot: a path needs a positive lambda to be drawn; plot one of its fits") end
    local function positive(name) return function(fit) return fit[name] > 0 and fit[name] or 0 / 0 end end
    local terms = plot.lines { title = "Terms of the cost", xlabel = "λ", xscale = "log", yscale = "log" }
    for _, name in ipairs { "cost", "misfit", "penalty" } do
        terms:add { data = fits, x = "lambda", y = positive(name), label = name, marker = "circle", size = 0.5 }
    end
    local spectra = plot.lines { title = "Extreme eigenvalues of W", xlabel = "λ", xscale = "log" }
    local units = fits[1].eigenvalues.rows
    for _, k in ipairs(text.elide(units, MOST_CURVES)) do
        if k then
            spectra:add { data = fits, x = "lambda", y = function(fit) return fit.eigenvalues(k) end, width = 1,
                color = k > units / 2 and "red" or "blue",
                label = k == units and "highest" or k == 1 and "lowest" or nil }
        end
    end
    return grid({ terms, spectra }, result.title(fits[1]._model.options), given)
end

---@param validation costate.CrossValidation
---@return costate.Figure
local function inner_curve(validation)
    local curve = along_lambda(validation.curve)
    local figure = plot.lines {
        { data = curve, x = "lambda", y = "score", error = #validation.folds > 1 and "error" or nil, color = "blue",
            marker = "circle", size = 0.5 },
        title = "Inner folds", xlabel = "λ", ylabel = SCORE_NAMES[validation.score], xscale = "log",
    }
    for _, point in ipairs(curve) do
        if point.lambda == validation.lambda then
            figure:add { x = { point.lambda }, y = { point.score }, line = false, color = "red", marker = "open circle",
                size = 1.6, label = "chosen" }
        end
    end
    return figure
end

---@param validation costate.CrossValidation
---@return costate.Figure
local function held_out_scores(validation)
    local figure = plot.scatter { title = "Held-out stimuli", ylabel = "score", xlim = { 0.5, 3.5 },
        xticks = { "R²", "Pearson", "Spearman" } }
    local lines = { { "fit", validation }, { "Z = I", validation.baseline }, { "shuffled", validation.null } }
    for k, line in ipairs(lines) do
        local s = line[2]
        if s then
            figure:add { x = matrix.range(1, 3) + 0.15 * (k - 2), y = { s.r2, s.pearson, s.spearman },
                error = #validation.folds > 1 and { s.r2_error, s.pearson_error, s.spearman_error } or nil,
                color = ({ "blue", "orange", "grey" })[k], label = line[1] }
        end
    end
    return figure
end

---@param validation costate.CrossValidation
---@param given? costate.GridOptions
---@return costate.Figure
function figures.validation(validation, given)
    local options, observed, predicted = validation.fit._model.options, {}, {}
    for k, fold in ipairs(validation.folds) do observed[k], predicted[k] = fold.observed, fold.predicted end
    local panels = {
        held_out_scores(validation),
        agreement(matrix.vcat(observed), matrix.vcat(predicted), options, "Held-out predictions"),
    }
    if #validation.curve > 0 then table.insert(panels, 1, inner_curve(validation)) end
    return grid(panels, ("%s, cross-validated"):format(result.title(options)), given)
end

return figures
