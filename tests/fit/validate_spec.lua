local fits = require "tests.fit.support"
local score = require "costate.fit.score"
local support = require "tests.support"

local rng = random.new(1)
local X = rng:normal(20, 18)
local Y = X:times(2 * rng:uniform(20, 1)) + 0.8 * rng:normal(20, 18)
local GRID = { 1e-1, 1e1, 1e3, 1e5 }

describe("fit.path", function()
    it("gives the single fits, in the order asked", function()
        local lambdas = { 1, 1e-6, 0, 1e4, 0.5, 1e-3 }
        for _, options in ipairs {
            { method = "closed_form" }, { method = "gram" }, {}, { center = true }, { loss = "response" },
        } do
            local outputs = options.loss and Y or Y:row "1:5"
            local path = fit.path(X, outputs, fits.with(options, { lambda = lambdas }))
            support.near(lambdas, path.lambda, 0)
            for k, lambda in ipairs(lambdas) do
                local single = fits.with(options, { lambda = lambda })
                single.method = nil
                local expected = fit[options.method or "identity"](X, outputs, single)
                support.near(expected.cost, path.cost(k), 1e-9 * expected.cost + 1e-18)
                if lambda > 0 then support.near(expected.W, path[k].W, 1e-6) end
            end
        end
    end)

    it("saves iterations by its warm starts", function()
        local warm, cold = 0, 0
        for _, found in ipairs(fit.path(X, Y)) do
            warm, cold = warm + found.iterations, cold + fit.identity(X, Y, { lambda = found.lambda }).iterations
        end
        assert.is_true(warm < 0.8 * cold)
    end)

    it("spans the range of the penalty by default, at any scale, and prints and draws", function()
        local path = fit.path(X * 1e3, Y * 1e3, { scale = "mean" })
        assert.is_true(path[1].misfit < 1e-6 * path[#path].misfit and path[#path].penalty < 1e-3 * path[1].penalty)
        assert.matches("identity fit at 17 values of lambda", tostring(path))
        assert.matches("Terms of the cost", plot(path):render "svg")
    end)
end)

describe("a score", function()
    it("follows its definition, with mean ranks for ties", function()
        local scores = score.all(matrix { 1, 2, 2, 7 }, matrix { 2, 1, 3, 6 })
        support.near(1 - 4 / 22, scores.r2, 1e-15)
        support.near(16 / math.sqrt(22 * 14), scores.pearson, 1e-15)
        support.near(3 / math.sqrt(4.5 * 5), scores.spearman, 1e-15)
    end)
end)

describe("fit.cross_validate", function()
    local FOLDS = { { 1, 2, 3, 4, 5, 6 }, { 7, 8, 9, 10, 11, 12 }, { 13, 14, 15, 16, 17, 18 } }
    local OPTIONS = { lambda = GRID, folds = FOLDS, center = true, preprocess = "standardize" }
    local validation = fit.cross_validate(X, Y, OPTIONS)

    local function by_hand(training, held_out, lambda)
        local function split(A)
            local seen = A:col(training)
            return seen:zscore(2), (A:col(held_out) - seen:mean(2)):divide(seen:std(2))
        end
        local X1, X2 = split(X)
        local Y1, Y2 = split(Y)
        local Z = lambda and fit.identity(X1, Y1, { lambda = lambda, center = true }).Z or matrix.eye(20)
        local observed, predicted = Y1:center(1).T * Y2, (Z * X1):center(1).T * Z * X2
        return 1 - (observed - predicted):norm() ^ 2 / (observed - observed:mean()):norm() ^ 2
    end

    it("scores the training × held-out block, at the lambda of the inner folds", function()
        local scores = {}
        for k, fold in ipairs(validation.folds) do
            local first, second = FOLDS[k % 3 + 1], FOLDS[(k + 1) % 3 + 1]
            local inner = matrix(GRID):map(function(lambda)
                return by_hand(first, second, lambda) + by_hand(second, first, lambda)
            end)
            assert.equal(GRID[inner:argmax()], fold.lambda)
            scores[k] = by_hand(matrix.vcat(first, second), FOLDS[k], fold.lambda)
            support.near(scores[k], fold.r2, 1e-7)
            support.near(by_hand(matrix.vcat(first, second), FOLDS[k]), fold.baseline.r2, 1e-12)
        end
        support.near(matrix(scores):mean(), validation.r2, 1e-7)
        support.near(matrix(scores):std() / math.sqrt(3), validation.r2_error, 1e-7)
    end)

    it("lets held-out outputs change neither lambda nor the prediction", function()
        local changed = Y:copy():set(":", FOLDS[1], 50 * rng:normal(20, 6))
        local options = fits.with(OPTIONS, { lambda = { 0, 10, 1e3, 1e5, 1e30 }, shuffles = 0 })
        local run, same = fit.cross_validate(X, changed, options), fit.cross_validate(X, Y, options)
        assert.equal(same.folds[1].lambda, run.folds[1].lambda)
        support.near(same.folds[1].predicted, run.folds[1].predicted, 0)
        assert.is_nil(run.null)
    end)

    it("finds planted gains, above the baseline and the null", function()
        local gains = X:times(2 * rng:uniform(20, 1))
        local run = fit.cross_validate(X, gains, { family = "diagonal", restarts = 1, lambda = 0.01, shuffles = 2 })
        assert.is_true(run.r2 > 0.99 and run.spearman > 0.99 and run.baseline.r2 < 0.8)
        assert.is_true(math.abs(run.null.pearson) < 0.15)
        local responses = fit.cross_validate(X, gains, { family = "diagonal", loss = "response", lambda = 1e-6 })
        support.near(1, responses.r2, 1e-9)
    end)

    it("holds out each stimulus once, and groups whole, whatever the number of workers", function()
        local groups = {}
        for j = 1, 18 do groups[j] = "g" .. j % 7 end
        local options = { lambda = 10, groups = groups, folds = 3, method = "gram" }
        local run, fold_of, count = fit.cross_validate({ X, X + 1 }, { Y, Y }, options), {}, 0
        for k, fold in ipairs(run.folds) do
            for _, j in ipairs(fold.held_out) do
                assert.equal(fold_of[groups[j]] or k, k)
                fold_of[groups[j]], count = k, count + 1
            end
        end
        assert.equal(18, count)
        options.jobs = 1
        support.near(run.null.r2, fit.cross_validate({ X, X + 1 }, { Y, Y }, options).null.r2, 1e-12)
    end)

    it("learns a user's preprocessing from the training part", function()
        local sizes = {}
        fit.cross_validate(X, Y, { lambda = 1, folds = { { 1, 2, 3 } }, jobs = 1, shuffles = 0,
            preprocess = function(training, name)
                table.insert(sizes, name .. training.cols)
                return function(A) return A end
            end })
        assert.same({ "X18", "Y18", "X15", "Y15" }, sizes) -- the first two are for the final fit
    end)

    it("warns when the best lambda is at the edge of the grid", function()
        local run = support.costate { "-e", [[
            local X = random.new(1):normal(5, 20)
            print(fit.cross_validate(X, 2 * X, { lambda = { 1, 100, 1e4 } }).edge)]] }
        assert.equal("lowest\n", run.output)
        assert.matches("the best lambda, 1, is the lowest one tried", run.errors)
        assert.is_nil(validation.edge)
    end)

    it("prints and draws", function()
        assert.matches("Spearman\n +fit .*Z = I .*shuffled ", tostring(validation))
        assert.matches("Inner folds", plot(validation):render "svg")
    end)

    it("refuses folds that cannot work", function()
        local function fails(options, ...)
            support.fails(function() return fit.cross_validate(X, Y, options) end, ...)
        end
        fails({ folds = 19 }, "19 folds need as many stimuli")
        fails({ folds = 1 }, "folds must be at least 2")
        fails({ folds = { { 1, 2 }, { 2, 3 } } }, "stimulus 2 is in folds[1] and again in folds[2]")
        fails({ folds = { { 19 } } }, "stimulus 19")
        fails({ groups = { 1, 2 } }, "each of the 18 stimuli")
        fails({ groups = matrix.range(1, 18):gt(9) * 1 }, "inner fold")
        fails({ groups = matrix.ones(18, 1), folds = FOLDS }, "in one group")
        fails({ preprocess = "standardise" }, "standardize")
        fails({ lambda = { 1, -1 } }, "lambda[2]")
    end)
end)
