-- The tables of a results folder: whole as CSV, and their ends in the report.
local csv = require "costate.csv"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local text = require "costate.text"
local value = require "costate.study.value"

local tables = {}

local MOST_ROWS, MOST_COLUMNS = 24, 16
local NOT_FINITE = { NaN = true, Infinity = true, ["-Infinity"] = true } -- as JSON holds them

---@class vm.Preview
---@field header? any[]
---@field cells any[][]
---@field rows integer in the whole table

---@param header? string[]
---@param cells any[][]
---@return vm.Preview
function tables.preview(header, cells)
    local columns, shown = text.elide(#(header or cells[1]), MOST_COLUMNS), {}
    local function cut(line)
        local kept = {}
        for j, column in ipairs(columns) do
            if line and column then kept[j] = line[column] else kept[j] = "…" end
        end
        return kept
    end
    for i, row in ipairs(text.elide(#cells, MOST_ROWS)) do shown[i] = cut(row and cells[row]) end
    return { header = header and cut(header), cells = shown, rows = #cells }
end

---@param results string the folder
---@param title string
---@param header string[]
---@param cells any[][]
---@return string name of the file in that folder
function tables.save(results, title, header, cells)
    local stem = require("vm.study.json").unicode(title:sub(1, 100)):gsub("[^%w\128-\255_-]+", "-")
    local name, number = ("tables/%s.csv"):format(stem), 1
    while folders.kind(results .. "/" .. name) do
        number = number + 1
        name = ("tables/%s-%d.csv"):format(stem, number)
    end
    disk.write(results .. "/" .. name, csv.encode(header, cells))
    return name
end

---Whether plain data is a list of rows with named values.
---@param plain any
---@return boolean
function tables.is_rows(plain)
    if type(plain) ~= "table" or #plain == 0 then return false end
    for _, row in ipairs(plain) do
        if type(row) ~= "table" or value.is_list(row) then return false end
    end
    return true
end

---Whether plain data is a list of lists of numbers, all as long.
---@param plain any
---@return boolean
function tables.is_matrix(plain)
    if type(plain) ~= "table" or type(plain[1]) ~= "table" or #plain[1] == 0 then return false end
    for _, row in ipairs(plain) do
        if type(row) ~= "table" or #row ~= #plain[1] then return false end
        for _, entry in ipairs(row) do
            if type(entry) ~= "number" and not NOT_FINITE[entry] then return false end
        end
    end
    return true
end

return tables
