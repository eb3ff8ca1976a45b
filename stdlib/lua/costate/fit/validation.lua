-- The result type of a cross-validation.
local class = require "costate.class"
local result = require "costate.fit.result"
local score = require "costate.fit.score"
local text = require "costate.text"

---One outer fold: the scores of its held-out stimuli, at the λ that its inner folds chose.
---@class costate.FitFold: costate.FitScore
---@field held_out integer[]
---@field lambda number
---@field baseline costate.FitScore
---@field observed costate.Matrix the scored entries, as a column
---@field predicted costate.Matrix

---Its own scores are those of the fit, on stimuli that had no part in fitting Z or in choosing λ.
---@class costate.CrossValidation: costate.FitScores
---@field baseline costate.FitScores of Z = I
---@field null? costate.FitScores of the same procedure with the stimuli of Y shuffled
---@field lambda number the best on the inner folds, over all the outer ones
---@field fit costate.Fit of all the stimuli at that λ, after preprocessing
---@field folds costate.FitFold[]
---@field curve {lambda: number, score: number, error: number}[] the inner score, lowest λ first; empty for a single λ
---@field score "r2"|"pearson"|"spearman" what chose λ
---@field edge? "lowest"|"highest" set if that λ is at an end of the grid
local Validation = {}

---@private
---@return string
function Validation:describe()
    local rows = { { "", "R²", "Pearson", "Spearman" } }
    for _, line in ipairs { { "fit", self }, { "Z = I", self.baseline }, { "shuffled", self.null } } do
        local row, scores = { line[1] }, line[2]
        for _, name in ipairs(scores and score.NAMES or {}) do
            local spread = #self.folds > 1 and (" ± %.3f"):format(scores[name .. "_error"]) or ""
            table.insert(row, ("%.3f%s"):format(scores[name], spread))
        end
        rows[#rows + 1] = scores and row or nil
    end
    return ("%s, cross-validated on %d folds: lambda = %s%s\n%s"):format(result.title(self.fit._model.options),
        #self.folds, text.number(self.lambda), self.edge and (", the %s tried"):format(self.edge) or "",
        text.align(rows))
end

---`plot(cv)` draws the inner score against λ, and the scores on held-out stimuli.
---@private
---@param options? costate.GridOptions
---@return costate.Figure
function Validation:figure(options) return require("costate.fit.figures").validation(self, options) end

return class.new("cross-validation", Validation, { null = class.optional, edge = class.optional })
