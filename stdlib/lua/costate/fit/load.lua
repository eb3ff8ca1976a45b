-- The two files of a fit, with their stimuli checked against each other.
local check = require "costate.check"
local data = require "costate.fit.data"
local matrix = require "costate.matrix"

local load = {}

---Reads inputs and outputs with `matrix.load`. Columns that differ in number or by label, and missing values, are
---errors that say where. A fit checks loaded matrices too, but one computed from them has no labels: so load this
---way before preparing the data.
---```lua
---local labels = { col_labels = { "mint", "rose", "pine" } }
---random.new(1):normal(5, 3):save("inputs.csv", labels)
---random.new(2):normal(4, 3):save("outputs.csv", labels)
---local X, Y, stimuli = fit.load("inputs.csv", "outputs.csv")
---print(fit.gram(X, Y, { lambda = 0.1 }), table.concat(stimuli, " "))
---```
---@param inputs string the path of X
---@param outputs string the path of Y
---@param options? costate.LoadOptions for both files
---@return costate.Matrix X
---@return costate.Matrix Y
---@return string[]? stimuli the labels of the columns
function load.load(inputs, outputs, options)
    local where, files = "fit.load", {}
    for k, path in ipairs { check.path(where, "inputs", inputs), check.path(where, "outputs", outputs) } do
        local A, rows, cols = matrix.load(path, options)
        files[k] = { name = path, matrix = A, rows = rows, cols = cols }
    end
    data.check_pair(where, files[1], files[2])
    return files[1].matrix, files[2].matrix, files[1].cols or files[2].cols
end

return load
