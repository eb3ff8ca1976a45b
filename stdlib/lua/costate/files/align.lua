-- matrix.align
local check = require "costate.check"
local labels = require "costate.files.labels"
local native = require "costate.native.matrix"

local WHERE = "matrix.align"
local OPTIONS = { by = check.one_of("rows", "columns") }

---@param name string
---@param list string[]
---@return table<string, integer>
local function positions(name, list)
    local found = {}
    for i, label in ipairs(list) do
        if found[label] then
            check.fail("%s: %s has '%s' twice, at %d and %d", WHERE, name, label, found[label], i)
        end
        found[label] = i
    end
    return found
end

return function(A, a_labels, B, b_labels, options)
    A, B = native.convert(WHERE, "A", A), native.convert(WHERE, "B", B)
    a_labels, b_labels = labels.check(WHERE, "a_labels", a_labels), labels.check(WHERE, "b_labels", b_labels)
    local by = check.options(WHERE, options, OPTIONS).by
    local by_rows = by ~= "columns" and A.rows == #a_labels and B.rows == #b_labels
    local by_columns = by ~= "rows" and A.cols == #a_labels and B.cols == #b_labels
    if by_rows and by_columns then
        check.fail('%s: the labels fit both the rows and the columns; pass {by = "rows"} or {by = "columns"}', WHERE)
    elseif not by_rows and not by_columns then
        check.fail("%s: %d and %d labels do not fit the %s of a %dx%d and a %dx%d matrix", WHERE, #a_labels,
            #b_labels, by or "rows or the columns", A.rows, A.cols, B.rows, B.cols)
    end

    positions("a_labels", a_labels)
    local in_b, shared, from_a, from_b = positions("b_labels", b_labels), {}, {}, {}
    for i, label in ipairs(a_labels) do
        if in_b[label] then
            shared[#shared + 1], from_a[#shared + 1], from_b[#shared + 1] = label, i, in_b[label]
        end
    end
    if #shared == 0 then
        check.fail("%s: no label is shared; the first ones are '%s' and '%s'", WHERE, a_labels[1], b_labels[1])
    end
    if by_rows then return A:row(from_a), B:row(from_b), shared end
    return A:col(from_a), B:col(from_b), shared
end
