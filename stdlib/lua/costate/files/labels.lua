-- Lists of labels, and their place in a file of variables: those of X are X_row_labels and X_col_labels.
local check = require "costate.check"

local labels = {}

---@type {option: "row_labels"|"col_labels", size: "rows"|"cols", noun: string}[]
labels.AXES = {
    { option = "row_labels", size = "rows", noun = "rows" },
    { option = "col_labels", size = "cols", noun = "columns" },
}

---@param name string of the matrix
---@param axis integer
---@return string
function labels.variable(name, axis)
    return name .. "_" .. labels.AXES[axis].option
end

---A list of strings, in which a number stands for its text.
---@type costate.Check
function labels.check(where, name, value)
    if type(value) ~= "table" or (#value == 0 and next(value) ~= nil) then
        check.mismatch(where, name, "a list of labels", value)
    end
    local list = {}
    for i = 1, #value do
        local label = value[i]
        if math.type(label) == "float" then label = require("costate.native.csv").number(label) end
        if math.type(label) == "integer" then label = tostring(label) end
        if type(label) ~= "string" or not utf8.len(label) or label:find("\0", 1, true) then
            check.mismatch(where, ("%s[%d]"):format(name, i), "UTF-8 text or a number", label)
        end
        list[i] = label
    end
    return list
end

return labels
