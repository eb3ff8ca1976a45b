-- Fits over many values of λ.
local class = require "costate.class"
local data = require "costate.fit.data"
local matrix = require "costate.matrix"
local progress = require "costate.progress"
local reduce = require "costate.fit.reduce"
local result = require "costate.fit.result"
local solve = require "costate.fit.solve"
local text = require "costate.text"

local path = {}

---A list of fits, in the order of the values of λ.
---@class costate.FitPath
---@field [integer] costate.Fit
---@field lambda costate.Matrix a column
---@field cost costate.Matrix a column
---@field misfit costate.Matrix a column
---@field penalty costate.Matrix a column
local Path = {}

local columns = {}
for _, name in ipairs { "lambda", "cost", "misfit", "penalty" } do
    columns[name] = function(self)
        local values = {}
        for k, fit in ipairs(self) do values[k] = fit[name] end
        return matrix(values)
    end
end

local metatable = class.new("path of fits", Path, columns)

---@private
---@return string
function Path:describe()
    local certified = self[1].minima == nil
    local rows = { { "lambda", "cost", "misfit", "penalty", certified and "gap" or "minima" } }
    for _, k in ipairs(text.elide(#self, 30)) do
        if k then
            local fit = self[k]
            local verdict = fit.minima or fit.gap and ("%.0e"):format(fit.gap) or ""
            table.insert(rows, { fit.lambda, fit.cost, fit.misfit, fit.penalty, verdict })
        else
            table.insert(rows, { "…" })
        end
    end
    return ("%s at %d values of lambda\n%s"):format(result.title(self[1]._model.options), #self, text.align(rows))
end

---`plot(path)` draws the terms of the cost, and the extreme eigenvalues of W, against λ.
---@private
---@param options? costate.GridOptions
---@return costate.Figure
function Path:figure(options) return require("costate.fit.figures").path(self, options) end

---Half decades, from a λ that leaves Z near I down to one that hardly holds it.
---@param pairs costate.FitPair[]
---@param options table
---@return number[]
function path.usual_lambdas(pairs, options)
    local pull = 0
    for _, pair in ipairs(pairs) do
        local X, Y = reduce.largest_power(pair.X), reduce.largest_power(reduce.centred(pair.Y, options))
        pull = pull + (options.loss == "response" and math.sqrt(X * math.max(X, Y)) or X * math.max(X, Y))
    end
    local weight, penalty_weight = reduce.weights(pairs, options)
    local top = pull > 0 and math.ceil(math.log(pull * weight / penalty_weight, 10)) + 1 or 0
    return matrix.logspace(top - 8, top, 17):tolist()
end

---One reduction, and then each λ from the largest down, starting from the fit before it.
---@param where string
---@param pairs costate.FitPair[]
---@param options table
---@param lambdas number[]
---@return costate.Fit[]
function path.follow(where, pairs, options, lambdas)
    local model = reduce.model(where, pairs, options)
    local solver, fits, previous = solve.solver(model), {}, nil
    local bar <close> = progress.new(where)
    for done, k in ipairs(matrix(lambdas):argsort(1, { descending = true }):tolist()) do
        previous = solver(model, lambdas[k], previous)
        fits[math.tointeger(k)] = previous
        if bar.update then bar.update(done, #lambdas) end
    end
    return fits
end

---The other options are those of the method.
---@class costate.PathOptions: costate.IdentityOptions, costate.GramOptions
---@field lambda? costate.MatrixLike a list or vector (default: 17 half decades that suit the data's scale)
---@field method? "identity"|"gram"|"closed_form" the fit to make (default "identity")

path.OPTIONS = { lambda = data.check_lambdas, method = data.check_method }

---The fits at many values of λ, from one SVD and with warm starts.
---```lua
---local rng = random.new(1)
---local fits = fit.path(rng:normal(12, 10), rng:normal(3, 10), { lambda = matrix.logspace(-2, 2, 5) })
---print(fits, fits[1].Z)
---```
---@param X costate.FitData inputs, units × stimuli
---@param Y costate.FitData outputs, with the same columns
---@param options? costate.PathOptions
---@return costate.FitPath
function path.path(X, Y, options)
    local where = "fit.path"
    local given = data.options(where, nil, options, path.OPTIONS)
    local pairs = data.pairs(where, X, Y, given)
    local fits = path.follow(where, pairs, given, given.lambda or path.usual_lambdas(pairs, given))
    for _, fit in ipairs(fits) do solve.warn_if_unbounded(fit) end
    return setmetatable(fits, metatable)
end

return path
