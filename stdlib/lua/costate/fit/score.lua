-- How well a fit predicts held-out stimuli.
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local reduce = require "costate.fit.reduce"

local score = {}

---How well a fit predicts held-out data.
---@class costate.FitScore
---@field r2 number 1 − Σ(observed − predicted)² / Σ(observed − their mean)²
---@field pearson number
---@field spearman number

score.NAMES = { "r2", "pearson", "spearman" }

---The entries that are scored, as one column: the similarities of training to held-out stimuli, or for a response
---the held-out responses. With no fit, Z is I.
---@param options table
---@param training costate.FitPair[]
---@param held_out costate.FitPair[]
---@param name "X"|"Y" X gives the prediction, and Y the observation
---@param fit? costate.Fit
---@return costate.Matrix
function score.block(options, training, held_out, name, fit)
    local function centred(A) return reduce.centred(A, options) end
    local blocks = {}
    for k, pair in ipairs(held_out) do
        local A, B = training[k][name], pair[name]
        if options.loss == "response" then
            blocks[k] = centred(fit and fit:apply(B) or B):flatten()
        else
            blocks[k] = (fit and fit:similarity(A, B) or native.inner(centred(A), centred(B))):flatten()
        end
    end
    return matrix.vcat(blocks)
end

---The block of each fit of one path. Training inputs lie within the fits' basis, and so do their outputs, so the
---similarities need only the coordinates there.
---@param options table
---@param training costate.FitPair[]
---@param held_out costate.FitPair[]
---@param fits costate.Fit[]
---@return costate.Matrix[]
function score.predict(options, training, held_out, fits)
    local problem, predicted, lefts, rights = fits[1]._problem, {}, {}, {}
    if options.loss == "response" or not problem.basis then
        for k, fit in ipairs(fits) do predicted[k] = score.block(options, training, held_out, "X", fit) end
        return predicted
    end
    for j, pair in ipairs(held_out) do
        lefts[j], rights[j] = training[j].X.T * problem.basis, native.inner(problem.basis, pair.X)
    end
    for k, fit in ipairs(fits) do
        local W, blocks = fit._W, {}
        if problem.ones then W = native.inner(fit._Z - problem.ones * native.inner(problem.ones, fit._Z)) end
        for j, left in ipairs(lefts) do blocks[j] = (left * (W * rights[j])):flatten() end
        predicted[k] = matrix.vcat(blocks)
    end
    return predicted
end

---Ranks, with their mean for ties: a stable sort counts those up from one end, and down from the other.
---@param column costate.Matrix
---@return costate.Matrix
local function ranks(column)
    return (column:argsort(1):argsort(1) + column.rows + 1 - (-column):argsort(1):argsort(1)) / 2
end

---A constant prediction has no correlation.
---@param a costate.Matrix
---@param b costate.Matrix
---@return number
local function pearson(a, b)
    return a:max() > a:min() and b:max() > b:min() and a:corr(b) --[[@as number]] or 0
end

---@param name string
---@param observed costate.Matrix which must not be constant
---@param predicted costate.Matrix
---@return number
function score.one(name, observed, predicted)
    if name == "r2" then return 1 - reduce.squares(observed - predicted) / reduce.squares(observed:center(1)) end
    return name == "pearson" and pearson(observed, predicted) or pearson(ranks(observed), ranks(predicted))
end

---@param observed costate.Matrix
---@param predicted costate.Matrix
---@return costate.FitScore
function score.all(observed, predicted)
    local scores = {}
    for _, name in ipairs(score.NAMES) do scores[name] = score.one(name, observed, predicted) end
    return scores
end

---@param values number[]
---@return number mean
---@return number standard_error NaN for a single value
function score.mean(values)
    local column = matrix(values)
    return column:mean() --[[@as number]], #values > 1 and column:std() / math.sqrt(#values) or 0 / 0
end

---Means over the folds, with their standard errors.
---@class costate.FitScores: costate.FitScore
---@field r2_error number
---@field pearson_error number
---@field spearman_error number

---@param list costate.FitScore[]
---@return costate.FitScores
function score.summary(list)
    local summary = {}
    for _, name in ipairs(score.NAMES) do
        local values = {}
        for k, scores in ipairs(list) do values[k] = scores[name] end
        summary[name], summary[name .. "_error"] = score.mean(values)
    end
    return summary
end

return score
