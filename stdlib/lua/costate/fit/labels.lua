-- Checks that the labels of loaded matrices agree.
local check = require "costate.check"
local loaded = require "costate.files.loaded"

local labels = {}

---A matrix, with what to call it and its lines in an error.
---@class costate.NamedMatrix
---@field name string
---@field matrix costate.Matrix
---@field rows? string[]
---@field cols? string[]

---@param name string
---@param A costate.Matrix
---@return costate.NamedMatrix
function labels.named(name, A)
    local known = loaded.of(A)
    return { name = name, matrix = A, rows = known.rows, cols = known.cols }
end

---A row or column's number, with its label if it has one.
---@param list? string[]
---@param position integer
---@return string
function labels.place(list, position)
    return list and ("%d (%q)"):format(position, list[position]) or tostring(position)
end

---@param where string
---@param x costate.NamedMatrix
---@param y costate.NamedMatrix
function labels.check_stimuli(where, x, y)
    if not (x.cols and y.cols) then return end
    for j = 1, math.max(#x.cols, #y.cols) do
        if x.cols[j] ~= y.cols[j] then
            local function label(list) return list[j] and ("%q"):format(list[j]) or "missing" end
            check.fail("%s: the stimuli do not match: column %d is %s in %s, but %s in %s (of %d and %d columns). "
                .. "matrix.align keeps those that both have, in one order; a matrix's copy has no labels",
                where, j, label(x.cols), x.name, label(y.cols), y.name, #x.cols, #y.cols)
        end
    end
end

---Rows that are matched by position may have different names, but not one name in two places.
---@param where string
---@param x costate.NamedMatrix
---@param y costate.NamedMatrix
function labels.check_units(where, x, y)
    if not (x.rows and y.rows) then return end
    local row_of = {}
    for i, label in ipairs(x.rows) do row_of[label] = i end
    for i, label in ipairs(y.rows) do
        if label ~= x.rows[i] and row_of[label] then
            check.fail("%s: the units do not match: %q is row %d of %s, but row %d of %s. matrix.align orders them",
                where, label, row_of[label], x.name, i, y.name)
        end
    end
end

return labels
