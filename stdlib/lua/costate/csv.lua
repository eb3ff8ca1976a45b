-- Tables of results as CSV.
local access = require "costate.access"
local check = require "costate.check"
local native = require "costate.native.csv"
local system = require "costate.native.system"

local csv = {}

---@alias costate.Cell number|string|boolean|nil

---@param value any
---@return string? cell nil for a value that no cell can hold
local function encode_cell(value)
    if math.type(value) == "float" then return native.number(value) end
    if type(value) == "string" then return value:find("^[%a_][%w_.]*$") and value or native.text(value) end
    if type(value) == "number" or type(value) == "boolean" then return tostring(value) end
    return value == nil and "" or nil
end

---@param where string
---@param header string[]
---@param rows costate.Cell[][]
---@return string
local function encode(where, header, rows)
    local lines, cells = {}, {}
    for i = 0, #rows do
        local row = i == 0 and header or rows[i]
        if #row > #header then
            check.fail("%s: row %d has %d values, but there are %d columns", where, i, #row, #header)
        end
        for j = 1, #header do
            cells[j] = encode_cell(row[j]) or check.mismatch(where, ("'%s' in row %d"):format(header[j], i),
                "a number, a string or a boolean", row[j])
        end
        -- Readers skip an empty line, which would lose the row.
        local line = table.concat(cells, ",")
        lines[i + 1] = line == "" and '""' or line
    end
    return table.concat(lines, "\n") .. "\n"
end

---The text of a CSV file. Numbers read back exactly, strings stay text in a spreadsheet, and nil is an empty cell.
---@param header string[]
---@param rows costate.Cell[][]
---@return string
function csv.encode(header, rows)
    return encode("csv", header, rows)
end

---Writes that text to a file that the user has named, whole or not at all.
---@param where string the public function, for messages
---@param path string
---@param header string[]
---@param rows costate.Cell[][]
function csv.save(where, path, header, rows)
    local text = encode(where, header, rows)
    local saved, cause = system.replace_file(access.path(where, path, "write"), text)
    if not saved then check.fail("%s: cannot write %s: %s", where, path, cause) end
end

return csv
