-- The rows of a sweep: a list that can be filtered, grouped, averaged, plotted and saved.
local cases = require "costate.study.cases"
local check = require "costate.check"
local class = require "costate.class"
local errors = require "costate.native.error"
local matrix = require "costate.matrix"
local suggest = require "costate.suggest"
local text = require "costate.text"
local value = require "costate.study.value"

local rows = {}

local MOST_PRINTED, NAN = 40, 0 / 0

---A list of tables, each with a case's parameters and results.
---@class costate.SweepRows
---@field [integer] table<string, any>
local Rows = {}
local metatable = class.new("list of rows", Rows)
local check_rows = check.instance(metatable, "study.sweep")

-- The names of each list's parameters. They are kept aside, so that `pairs` sees only rows.
local parameters_of = setmetatable({}, { __mode = "k" })

---@param list table[]
---@param parameters? string[]
---@return costate.SweepRows
function rows.new(list, parameters)
    parameters_of[list] = parameters
    return setmetatable(list, metatable)
end

---The names of the parameters, if the value is a list of rows.
---@param list any
---@return string[]?
function rows.parameters(list)
    return parameters_of[list]
end

---The rows as a header and cells, with the parameters first. What no cell can hold is named by its kind.
---@param list costate.SweepRows
---@param brief? boolean so too results, and matrices that would take more than 100 columns
---@return string[] header
---@return any[][] cells
function rows.tabulate(list, brief)
    local plain = {}
    for i, row in ipairs(list) do
        plain[i] = cases.copy(row)
        for name, item in next, row do
            if type(item) ~= "number" and type(item) ~= "string" then
                local kept, data = false, nil
                if not (brief and (value.result_type(item) or matrix.is(item) and item.rows * item.cols > 100)) then
                    kept, data = check.attempt(value.plain, "save", name, item)
                end
                if kept then plain[i][name] = data else plain[i][name] = errors.describe(item) end
            end
        end
    end
    return value.tabulate(plain, parameters_of[list])
end

---@param where string
---@param self any
---@param ... any
---@return string[] names
local function check_columns(where, self, ...)
    local known, names = value.field_names(check_rows(where, "self", self)), table.pack(...)
    for position = 1, #known > 0 and names.n or 0 do
        check.one_of(table.unpack(known))(where, "the column", names[position])
    end
    return { ... }
end

---One column, as a list.
---```lua
---local rows = study.sweep({ n = { 1, 2, 3 } }, function(case) return { square = case.n ^ 2 } end)
---print(matrix(rows:column("square")))
---```
---@param name string
---@return any[] values NaN where a row has none
function Rows:column(name)
    check_columns("column", self, name)
    local column = {}
    for i, row in ipairs(self) do
        column[i] = rawget(row, name)
        if column[i] == nil then column[i] = NAN end
    end
    return column
end

---The rows that have some values, or that pass a test.
---```lua
---local rows = study.sweep({ n = { 1, 2 }, m = { 3, 4 } }, function(case) return { sum = case.n + case.m } end)
---print(rows:where { n = 2 }, rows:where(function(row) return row.sum > 5 end))
---```
---@param test table<string, any>|fun(row: table): any
---@return costate.SweepRows
function Rows:where(test)
    local kept, wanted = {}, type(test) ~= "function" and check.table("where", "the test", test)
    check_columns("where", self, table.unpack(suggest.names(wanted or {})))
    for _, row in ipairs(self) do
        local passes = wanted or test(row)
        for name, item in next, wanted or {} do passes = passes and rawget(row, name) == item end
        if passes then kept[#kept + 1] = row end
    end
    return rows.new(kept, parameters_of[self])
end

---@param where string
---@param self costate.SweepRows
---@param ... string
---@return costate.SweepRows[]
local function group(where, self, ...)
    local names, groups, tree, NONE = check_columns(where, self, ...), {}, {}, {}
    for _, row in ipairs(self) do
        local node = tree
        for _, name in ipairs(names) do
            local key = rawget(row, name)
            if matrix.is(key) then key = key.rows .. key:tobytes() elseif key == nil or key ~= key then key = NONE end
            node[key] = node[key] or {}
            node = node[key]
        end
        if #node == 0 then groups[#groups + 1] = rows.new(node, parameters_of[self]) end
        node[#node + 1] = row
    end
    return groups
end

---Splits the rows by their values in some columns, in the order in which those first occur.
---```lua
---local rows = study.sweep({ n = { 1, 2 }, m = { 3, 4 } }, function(case) return { sum = case.n + case.m } end)
---for _, group in ipairs(rows:group("n")) do print(group[1].n, #group) end
---```
---@param ... string the columns
---@return costate.SweepRows[]
function Rows:group(...)
    return group("group", self, ...)
end

---@param item any
---@return number|costate.Matrix?
local function as_quantity(item)
    if type(item) == "boolean" then return item and 1 or 0 end
    return (type(item) == "number" or matrix.is(item)) and item or nil
end

---Adds the mean of one column to a summary, and for numbers their spread.
---@param summary table
---@param members costate.SweepRows
---@param name string
local function summarize(summary, members, name)
    local values = {}
    for _, row in ipairs(members) do
        local item = rawget(row, name)
        if item ~= nil and not as_quantity(item) then return end
        values[#values + 1] = as_quantity(item)
    end
    if #values == 0 then return end
    local sum, squares = values[1] * 1.0, 0
    for i = 2, #values do
        local item = values[i]
        if type(item) ~= type(sum) or matrix.is(item) and (item.rows ~= sum.rows or item.cols ~= sum.cols) then
            return
        end
        sum = sum + item
    end
    summary[name] = sum / #values
    if type(sum) ~= "number" then return end
    for _, item in ipairs(values) do squares = squares + (item - summary[name]) ^ 2 end
    summary[name .. "_std"] = math.sqrt(squares / (#values - 1))
    summary[name .. "_error"] = summary[name .. "_std"] / math.sqrt(#values)
end

---One row for each group, with the mean of each result: a number, a matrix, or a boolean as the share that is true.
---A number `x` also gets `x_std`, its sample standard deviation, and `x_error`, the standard error of its mean.
---`cases` counts the group's rows.
---```lua
---local rows = study.sweep({ n = { 1, 2 }, trial = { 1, 2, 3 } }, function(case, rng) return { x = rng:normal() } end)
---print(rows:mean("n"))
---```
---@param ... string the columns to group by; with none, all the rows are one group
---@return costate.SweepRows
function Rows:mean(...)
    local groups, names, means, skipped = group("mean", self, ...), { ... }, {}, {}
    for _, name in ipairs(parameters_of[self] or {}) do skipped[name] = true end
    for _, name in ipairs(names) do skipped[name] = true end
    for i, members in ipairs(groups) do
        local summary = { cases = #members }
        for _, name in ipairs(value.field_names(members)) do
            if not skipped[name] then summarize(summary, members, name) end
        end
        for _, name in ipairs(names) do summary[name] = rawget(members[1], name) end
        means[i] = summary
    end
    return rows.new(means, names)
end

---Writes the rows as CSV. A table or matrix in a row gets a column for each of its entries.
---```lua
---study.sweep({ n = { 1, 2, 3 } }, function(case) return { square = case.n ^ 2 } end):save("squares.csv")
---```
---@param path string
---@return string path
function Rows:save(path)
    if not check.path("save", "path", path):lower():find("%.csv$") then
        check.fail("save: %s must end in .csv", path)
    end
    require("costate.csv").save("save", path, rows.tabulate(check_rows("save", "self", self)))
    return path
end

---The columns that a figure shows unless it is told: the first result against the parameter with most values.
---@param self costate.SweepRows
---@return string? x
---@return string? y
local function usual_axes(self)
    local parameters, x, most = parameters_of[self] or {}, nil, 0
    for _, name in ipairs(parameters) do
        local is_repeat = name == "seed" or name == "trial"
        local count = type(self[1][name]) == "number" and (is_repeat and 1 or #self:group(name)) or 0
        if count > most then x, most = name, count end
    end
    local names = value.field_names(self, parameters)
    for position = #parameters + 1, #names do
        local name = names[position]
        if type(self[1][name]) == "number" and name ~= "cases" then return x, name end
    end
    return x
end

---`plot(rows, {x = "lambda", y = "cost", by = "width"})`: the mean of y at each x with its standard error, and a line
---for each value of `by`. Other options are those of plot.lines.
---@private
---@param given? table
---@return costate.Figure
function Rows:figure(given)
    if #self == 0 then check.fail("plot: there are no rows") end
    local options, x, y = cases.copy(check.table("plot", "the options", given or {})), usual_axes(self)
    local by = options.by
    x, y, options.x, options.y, options.by = options.x or x, options.y or y, nil, nil, nil
    if not (x and y) then check.fail('plot: name the columns to draw, as in plot(rows, {x = "lambda", y = "cost"})') end
    check_columns("plot", self, x, y)
    options.xlabel, options.ylabel = options.xlabel or x, options.ylabel or y
    local figure = require("costate.plot").lines(options)
    for _, line in ipairs(by and group("plot", self, by) or { self }) do
        local points = {}
        for i, members in ipairs(line:group(x)) do
            local summary = {}
            summarize(summary, members, y)
            points[i] = { x = check.number("plot", x, members[1][x]), y = summary[y] or NAN,
                error = #members > 1 and summary[y .. "_error"] or members[1][y .. "_error"] }
        end
        table.sort(points, function(a, b) return a.x < b.x end)
        local has_errors = false
        for _, point in ipairs(points) do
            has_errors, point.error = has_errors or point.error ~= nil, point.error or 0
        end
        figure:add {
            data = points, x = "x", y = "y", error = has_errors and "error" or nil,
            marker = #points <= 30 and "circle" or nil, label = by and cases.describe { [by] = line[1][by] },
        }
    end
    return figure
end

---@private
---@return string
function Rows:describe()
    local names = value.field_names(self, parameters_of[self])
    local lines = { table.move(names, 1, #names, 1, {}) }
    for _, position in ipairs(text.elide(#self, MOST_PRINTED)) do
        local cells = {}
        for j, name in ipairs(names) do
            local item = not position and "…" or rawget(self[position], name)
            local is_large = type(item) == "table" or type(item) == "userdata"
            cells[j] = item == nil and "" or is_large and errors.describe(item) or item
        end
        table.insert(lines, cells)
    end
    return ("%d row%s\n%s"):format(#self, #self == 1 and "" or "s", text.align(lines))
end

return rows
