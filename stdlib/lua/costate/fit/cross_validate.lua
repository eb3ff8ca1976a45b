-- Nested cross-validation over stimuli.
local check = require "costate.check"
local data = require "costate.fit.data"
local folds = require "costate.fit.folds"
local matrix = require "costate.matrix"
local parallel = require "costate.parallel"
local path = require "costate.fit.path"
local random = require "costate.random"
local score = require "costate.fit.score"
local solve = require "costate.fit.solve"
local validation = require "costate.fit.validation"

local WHERE, USUAL_FOLDS, USUAL_INNER_FOLDS, FEWEST_TRAINING = "fit.cross_validate", 5, 4, 2

local cross_validate = {}

---The other options are those of the method.
---@class costate.CrossValidationOptions: costate.PathOptions
---@field folds? integer|integer[][] how many (default 5), or the held-out stimuli of each
---@field groups? any[] a name or number for each stimulus; a group is held out whole
---@field inner_folds? integer within each training part, to choose λ (default 4)
---@field score? "r2"|"pearson"|"spearman" what chooses λ (default "r2")
---@field preprocess? costate.Preprocess|costate.Preprocess[] steps for X and for Y, learned from the training part (default: none)
---@field shuffles? integer runs of the null in each fold (default 1); 0 leaves it out
---@field seed? integer of the folds, shuffles and restarts (default 1)
---@field jobs? integer workers (default: every core)

---@param least integer
---@return costate.Check
local function at_least(least)
    return function(where, name, value)
        if check.integer(where, name, value) < least then check.mismatch(where, name, "at least " .. least, value) end
        return math.tointeger(value)
    end
end

local OPTIONS = {
    lambda = path.OPTIONS.lambda,
    method = path.OPTIONS.method,
    folds = function(where, name, value) return type(value) == "table" and value or at_least(2)(where, name, value) end,
    groups = check.any,
    inner_folds = at_least(2),
    score = check.one_of(table.unpack(score.NAMES)),
    preprocess = folds.check_preprocess,
    shuffles = at_least(0),
    seed = check.integer,
    jobs = check.count,
}

---One outer fold, of the true data or of a shuffle.
---@class costate.FitTrial
---@field pairs costate.FitPair[]
---@field training integer[]
---@field held_out integer[]
---@field inner integer[][] the held-out stimuli of each inner fold
---@field shuffled boolean
---@field curve? costate.Matrix the mean inner score at each λ

---@param pairs costate.FitPair[]
---@return integer[]
local function shared_stimuli(pairs)
    local count = pairs[1].X.cols
    for k, pair in ipairs(pairs) do
        if pair.X.cols ~= count then
            check.fail("%s: every pair must have the same stimuli, but X[1] has %d columns and X[%d] has %d",
                WHERE, count, k, pair.X.cols)
        end
    end
    local stimuli = {}
    for j = 1, count do stimuli[j] = j end
    return stimuli
end

---@param options table
---@param stimuli integer[]
---@param rng costate.Random
---@return integer[][] outer
---@return any[] groups for the inner folds
local function outer_folds(options, stimuli, rng)
    local groups = folds.groups(WHERE, options.groups, #stimuli)
    if type(options.folds) == "table" then
        local given = folds.read(WHERE, options.folds, groups)
        -- What the user holds out together stays together on the inside too, if that leaves a choice.
        for k, fold in ipairs(not options.groups and #given > 2 and given or {}) do
            for _, stimulus in ipairs(fold) do groups[stimulus] = -k end
        end
        return given, groups
    end
    local dealt = folds.deal(stimuli, groups, options.folds or USUAL_FOLDS, rng)
    if #dealt < (options.folds or 2) then
        check.fail("%s: %d folds need as many %s, but there are only %d",
            WHERE, options.folds or 2, options.groups and "groups" or "stimuli", #dealt)
    end
    return dealt, groups
end

---@param pairs costate.FitPair[]
---@param order costate.Matrix
---@return costate.FitPair[]
local function shuffle(pairs, order)
    local shuffled = {}
    for k, pair in ipairs(pairs) do shuffled[k] = { X = pair.X, Y = pair.Y:col(order) } end
    return shuffled
end

---@param pairs costate.FitPair[]
---@param options table
---@param stimuli integer[]
---@return costate.FitTrial[]
local function plan(pairs, options, stimuli)
    local rng, trials = random.new(options.seed or 1), {}
    local outer, groups = outer_folds(options, stimuli, rng:split(0))
    for k, held_out in ipairs(outer) do
        local training, stream = folds.rest(stimuli, held_out), rng:split(k)
        local nested = not options.lambda or #options.lambda > 1
        local inner = nested and folds.deal(training, groups, options.inner_folds or USUAL_INNER_FOLDS, stream) or {}
        local fewest = #training
        for _, fold in ipairs(inner) do fewest = math.min(fewest, #training - #fold) end
        if fewest < FEWEST_TRAINING then
            check.fail("%s: fold %d leaves %d stimuli to train on%s, and needs %d. Give more stimuli or groups%s",
                WHERE, k, fewest, nested and " in an inner fold" or "", FEWEST_TRAINING,
                nested and ", or a single lambda" or "")
        end
        for run = 0, options.shuffles or 1 do
            table.insert(trials, { pairs = run == 0 and pairs or shuffle(pairs, stream:permutation(#stimuli)),
                training = training, held_out = held_out, inner = inner, shuffled = run > 0 })
        end
    end
    return trials
end

---@class costate.FitPrediction
---@field observed costate.Matrix
---@field baseline costate.Matrix
---@field [integer] costate.Matrix the prediction at each λ

---@param pairs costate.FitPair[]
---@param options table
---@param stimuli integer[] those that are not held out are trained on
---@param held_out integer[]
---@param lambdas number[]
---@return costate.FitPrediction
local function predict(pairs, options, stimuli, held_out, lambdas)
    local training, tested = folds.split(WHERE, pairs, options.preprocess, folds.rest(stimuli, held_out), held_out)
    local prediction = {
        observed = score.block(options, training, tested, "Y"),
        baseline = score.block(options, training, tested, "X"),
    }
    if prediction.observed:max() == prediction.observed:min() then
        check.fail("%s: the observed values for the held-out stimuli %s are all equal, so they cannot be scored",
            WHERE, table.concat(held_out, ", "))
    end
    local fits = path.follow(WHERE, training, options, lambdas)
    return table.move(score.predict(options, training, tested, fits), 1, #fits, 1, prediction)
end

---Sets the curve of each trial.
---@param trials costate.FitTrial[]
---@param options table
---@param lambdas number[]
local function run_inner_folds(trials, options, lambdas)
    local tasks = {}
    for _, trial in ipairs(trials) do
        trial.curve = matrix.zeros(#lambdas, 1)
        for _, held_out in ipairs(trial.inner) do table.insert(tasks, { trial = trial, held_out = held_out }) end
    end
    local curves = parallel.map(#tasks, function(number)
        local trial, scores = tasks[number].trial, {}
        local prediction = predict(trial.pairs, options, trial.training, tasks[number].held_out, lambdas)
        for k, predicted in ipairs(prediction) do
            scores[k] = score.one(options.score, prediction.observed, predicted)
        end
        return matrix(scores)
    end, { label = WHERE, jobs = options.jobs })
    for number, task in ipairs(tasks) do task.trial.curve = task.trial.curve + curves[number] / #task.trial.inner end
end

---@param trials costate.FitTrial[]
---@param options table
---@param lambdas number[]
---@return costate.FitFold[]
local function run_outer_folds(trials, options, lambdas)
    return parallel.map(#trials, function(number)
        local trial = trials[number]
        local lambda = lambdas[trial.curve:argmax()]
        local prediction = predict(trial.pairs, options, trial.training, trial.held_out, { lambda })
        local fold = score.all(prediction.observed, prediction[1]) --[[@as table]]
        fold.held_out, fold.lambda = trial.held_out, lambda
        fold.baseline = score.all(prediction.observed, prediction.baseline)
        fold.observed, fold.predicted = prediction.observed, prediction[1]
        return fold
    end, { label = WHERE, jobs = options.jobs })
end

---@param trials costate.FitTrial[]
---@param outcomes costate.FitFold[]
---@param lambdas number[]
---@return table
local function summarize(trials, outcomes, lambdas)
    local real, baselines, nulls, curves = {}, {}, {}, {}
    for number, trial in ipairs(trials) do
        table.insert(trial.shuffled and nulls or real, outcomes[number])
        if not trial.shuffled then baselines[#real], curves[#real] = outcomes[number].baseline, trial.curve end
    end
    local summary, inner = score.summary(real) --[[@as table]], matrix.hcat(curves)
    summary.folds, summary.baseline, summary.curve = real, score.summary(baselines), {}
    summary.null = #nulls > 0 and score.summary(nulls) or nil
    for k, lambda in ipairs(#lambdas > 1 and lambdas or {}) do
        local mean, spread = score.mean(inner:row(k):tolist())
        summary.curve[k] = { lambda = lambda, score = mean, error = spread }
    end
    local best = inner:mean(2):argmax()
    summary.lambda = lambdas[best]
    summary.edge = #lambdas > 1 and (best == 1 and lambdas[1] > 0 and "lowest" or best == #lambdas and "highest") or nil
    return summary
end

---Scores a fit on held-out stimuli, beside Z = I and a shuffled null. Inner folds choose λ, so the scores come from
---stimuli that chose nothing. It warns if the best λ is at an end of the grid.
---```lua
---local rng = random.new(1)
---local X = rng:normal(10, 30)
---local Y = matrix.diag(rng:uniform(10, 1)) * X + 0.3 * rng:normal(10, 30)
---print(fit.cross_validate(X, Y, { method = "gram", lambda = matrix.logspace(-1, 5, 7) }))
---```
---@param X costate.FitData inputs, units × stimuli
---@param Y costate.FitData outputs, with the same columns
---@param options? costate.CrossValidationOptions
---@return costate.CrossValidation
function cross_validate.cross_validate(X, Y, options)
    local given = data.options(WHERE, nil, options, OPTIONS)
    given.score, given.preprocess = given.score or "r2", given.preprocess or {}
    local pairs = data.pairs(WHERE, X, Y, given)
    local stimuli = shared_stimuli(pairs)
    given.lambda = given.lambda and matrix(given.lambda):unique():tolist()
    local trials = plan(pairs, given, stimuli)
    local whole = folds.split(WHERE, pairs, given.preprocess, stimuli)
    local lambdas = given.lambda or path.usual_lambdas(whole, given)

    run_inner_folds(trials, given, lambdas)
    local summary = summarize(trials, run_outer_folds(trials, given, lambdas), lambdas)
    given.preprocess = nil -- the fit keeps its options, and a result with a function in it could not be stored
    summary.score, summary.fit = given.score, path.follow(WHERE, whole, given, { summary.lambda })[1]
    solve.warn_if_unbounded(summary.fit)
    if summary.edge then
        check.warn("%s: the best lambda, %g, is the %s one tried; the optimum may lie beyond the grid",
            WHERE, summary.lambda, summary.edge)
    end
    return setmetatable(summary, validation)
end

return cross_validate
