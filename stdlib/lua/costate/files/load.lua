-- Reads a CSV file with a header row and row labels.
local access = require "costate.access"
local native = require "costate.native.matrix"

local load = {}

function load.one(path)
    local rows, row_labels, col_labels = {}, {}, nil
    for line in io.lines(access.path("matrix.load", path, "read")) do
        local cells = {}
        for cell in (line .. ","):gmatch("(.-),") do table.insert(cells, cell) end
        local label = table.remove(cells, 1)
        if col_labels then
            for j, cell in ipairs(cells) do cells[j] = tonumber(cell) or cell end
            table.insert(rows, cells)
            table.insert(row_labels, label)
        end
        col_labels = col_labels or cells
    end
    return native.convert("matrix.load", path, rows), row_labels, col_labels
end

return load
