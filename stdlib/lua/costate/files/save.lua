-- Writes a CSV file with a header row and row labels.
local csv = require "costate.csv"

local save = {}

function save.one(A, path, options)
    options = options or {}
    local header, rows = { "" }, A:totable()
    for j = 1, A.cols do header[j + 1] = options.col_labels and options.col_labels[j] or j end
    for i, row in ipairs(rows) do table.insert(row, 1, options.row_labels and options.row_labels[i] or i) end
    csv.save("save", path, header, rows)
end

return save
