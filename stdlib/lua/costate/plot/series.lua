-- One line or set of markers, from the many forms in which users hold their numbers.
local check = require "costate.check"
local matrix = require "costate.matrix"
local native_matrix = require "costate.native.matrix"
local style = require "costate.plot.style"

local series = {}

---The numbers of a series: a vector, a list, the name of a field of `data`, or a function.
---@alias costate.Values costate.Matrix|number[]|string|function

---One line or set of markers. It may also be written `{xs, ys, label = …}`. NaN and Inf leave a gap.
---@class costate.Series
---@field x? costate.Values a vector or list (default 1, 2, …); with `data`, a field's name or a function of a record
---@field y? costate.Values the same, or a function of x, or a matrix with a series in each column
---@field data? table[] records to take x and y from, such as the points of a branch
---@field error? costate.Values half the height of error bars
---@field label? string|string[] for the legend; a list names the columns of y
---@field color? integer|string a place in the palette, "#rrggbb", or blue, red, green, purple, orange, sky, yellow, black, grey or white
---@field dash? "solid"|"dashed"|"dotted"|"dashdot" (default "solid")
---@field width? number of the line (default 1.5)
---@field marker? string circle, square, triangle or diamond, each also as "open …"; plus or cross
---@field size? number of the markers (default 1)
---@field line? boolean whether to join the points (default: true in plot.lines, false in plot.scatter)

series.OPTIONS = {
    x = check.any,
    y = check.any,
    data = check.that("a list of records",
        function(data) return type(data) == "table" and type(data[1]) ~= "string" end),
    error = check.any,
    label = check.any,
    color = style.check_color,
    dash = style.check_dash,
    width = check.positive,
    marker = style.check_marker,
    size = check.positive,
    line = check.boolean,
}

---@param where string
---@param name string
---@param values any
---@param records? table[]
---@return costate.Matrix
local function read_values(where, name, values, records)
    if records and (type(values) == "string" or type(values) == "function") then
        local pick, list = values, {}
        for i, record in ipairs(records) do
            if type(pick) == "function" then
                list[i] = pick(record)
            else
                list[i] = check.table(where, "record " .. i, record)[pick]
            end
            if type(list[i]) ~= "number" then
                check.mismatch(where, ("%s of record %d"):format(name, i), "a number", list[i])
            end
        end
        values = list
    end
    local columns = native_matrix.convert(where, name, values)
    if columns.cols == 0 then return matrix.zeros(0, 1) end
    return columns
end

---@param where string
---@param name string
---@param values costate.Matrix
---@return costate.Matrix column
local function as_column(where, name, values)
    if values.rows == 1 then return values.T end
    if values.cols ~= 1 then check.mismatch(where, name, "a row or a column", values) end
    return values
end

---@class costate.PlottedSeries
---@field x costate.Matrix
---@field y costate.Matrix
---@field error? costate.Matrix
---@field [string] any its style

---Normal forms: x, y and error are copied as columns, and each column of y is a series of its own.
---@param where string
---@param given table
---@return costate.PlottedSeries[]
function series.read(where, given)
    local options = check.options(where, given, series.OPTIONS, check.any)
    if #options > 2 or (#options > 0 and (options.y or (options.x and options[2]))) then
        check.fail("%s: write a series as {xs, ys} or as {x = xs, y = ys}", where)
    end
    local x, y = options.x or (options[2] and options[1]), options.y or options[#options]
    x = x and as_column(where, "x", read_values(where, "x", x, options.data))
    if x and type(y) == "function" and not options.data then
        y = read_values(where, "y", y, x:tolist())
    else
        y = read_values(where, "y", y, options.data)
    end
    if y.rows == 1 and not (x and x.rows == 1) then y = y.T end
    x = x or matrix.linspace(1, y.rows, y.rows)
    if x.rows ~= y.rows then check.fail("%s: x has %d values, but y is %dx%d", where, x.rows, y.rows, y.cols) end
    local bars = options.error and as_column(where, "error", read_values(where, "error", options.error, options.data))
    if bars and bars.rows ~= y.rows then
        check.fail("%s: error has %d values, but y has %d", where, bars.rows, y.rows)
    end

    local labels = type(options.label) == "table" and options.label or { options.label }
    if #labels > 1 and #labels ~= y.cols then
        check.fail("%s: there are %d labels for %d series", where, #labels, y.cols)
    end
    local list, xs = {}, x:copy()
    for k = 1, y.cols do
        list[k] = {
            x = xs, y = y:col(k), error = bars and bars:copy(),
            label = labels[k] and style.check_text(where, "label", labels[k]),
            color = options.color, dash = options.dash, width = options.width, marker = options.marker,
            size = options.size, line = options.line,
        }
    end
    return list
end

return series
