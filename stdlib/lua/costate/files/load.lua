-- matrix.load, matrix.load_all and matrix.variables
local access = require "costate.access"
local check = require "costate.check"
local labels = require "costate.files.labels"
local loaded = require "costate.files.loaded"
local native = require "costate.native.load"
local text = require "costate.text"

local load = {}

local MOST_LISTED = 30

---@param check_item costate.Check
---@return costate.Check
local function list_of(check_item)
    return function(where, name, value)
        if type(value) ~= "table" or #value == 0 then check.mismatch(where, name, "a list with items", value) end
        local list = {}
        for i = 1, #value do list[i] = check_item(where, ("%s[%d]"):format(name, i), value[i]) end
        return list
    end
end

---@type costate.Check
local function column(where, name, value)
    if type(value) == "number" then return check.count(where, name, value) end
    if type(value) ~= "string" then check.mismatch(where, name, "a column's name or number", value) end
    return value
end

---@type costate.Check
local function keep_or_skip(where, name, value)
    return check.one_of("skip", "keep")(where, name, value) == "keep"
end

local character = check.that("one character, such as \";\"", function(value)
    return type(value) == "string" and value:find("^[%p \t]$") and not value:find('["+.-]')
end)

local TABLE_OPTIONS = {
    header = check.boolean,
    columns = list_of(column),
    delimiter = character,
    decimal = check.one_of(".", ","),
    totals = keep_or_skip,
    blank_rows = keep_or_skip,
    comment = function(where, name, value) return value and character(where, name, value) end,
    row_labels = function(where, name, value)
        return value == true or value and column(where, name, value)
    end,
    missing = function(where, name, value)
        return labels.check(where, name, type(value) == "table" and value or { value })
    end,
    skip = function(where, name, value)
        if type(value) ~= "table" then return value == 0 and 0 or check.count(where, name, value) end
        local lines = next(value) and list_of(check.count)(where, name, value) or {}
        table.sort(lines)
        return lines
    end,
}
local OPTIONS = {
    variable = check.string,
    max_bytes = check.positive,
    encoding = check.that("the name of an encoding", function(value)
        return type(value) == "string" and value:find("^[%w_.:-]+$")
    end),
}
check.merge(OPTIONS, TABLE_OPTIONS)

---A file that is open for reading.
---@class costate.Source
---@field where string
---@field path string as the user named it
---@field file any
---@field is_table boolean
---@field variables costate.Variable[]
---@field places table<string, integer> in that list
local Source = {}
Source.__index = Source

---@param format string
---@param ... any
function Source:fail(format, ...)
    check.fail("%s: %s: %s", self.where, self.path, text.printable(format:format(...)))
end

---Passes on the results of a native call, or raises its failure.
---@return any ...
function Source:checked(result, ...)
    if result then return result, ... end
    local cause, line = ...
    if line > 0 then check.fail("%s: %s, line %d: %s", self.where, self.path, line, text.printable(cause)) end
    self:fail("%s", cause)
end

function Source:__close()
    local _ <close> = self.file
end

---@param where string
---@param path string
---@param options table
---@return costate.Source
local function open(where, path, options)
    local source = setmetatable({ where = where, path = path }, Source)
    local allowed = access.path(where, path, "read")
    source.file, source.is_table = source:checked(native.open(allowed, options.encoding, options.max_bytes))
    return source
end

function Source:list()
    if self.is_table then self:fail("it is a table, which has no variables; use matrix.load") end
    self.variables, self.places = self:checked(self.file:list()), {}
    for i, variable in ipairs(self.variables) do
        self.places[variable.name] = i
        if variable.kind ~= "matrix" then variable.rows, variable.cols = nil, nil end
    end
end

---The place of the variable that holds a matrix's labels.
---@param variable costate.Variable
---@param axis integer
---@return integer?
function Source:labels_of(variable, axis)
    local place = variable.kind == "matrix" and self.places[labels.variable(variable.name, axis)]
    return place and self.variables[place].kind == "list of strings" and place or nil
end

---The variables, less those that are the labels of another, or are replaced by a later one of the same name.
---@return costate.Variable[]
function Source:contents()
    local contents, is_labels = {}, {}
    for _, variable in ipairs(self.variables) do
        for axis = 1, 2 do is_labels[self:labels_of(variable, axis) or 0] = true end
    end
    for i, variable in ipairs(self.variables) do
        if not is_labels[i] and self.places[variable.name] == i then table.insert(contents, variable) end
    end
    return contents
end

---@param variable costate.Variable
---@return string
local function describe(variable)
    return variable.rows and ("%dx%d"):format(variable.rows, variable.cols) or variable.kind
end

---@return string
function Source:summary()
    local items, contents = {}, self:contents()
    for i, place in ipairs(text.elide(#contents, MOST_LISTED)) do
        items[i] = place and ("%s (%s)"):format(contents[place].name, describe(contents[place])) or "..."
    end
    return table.concat(items, ", ")
end

---@param name string?
---@return costate.Variable
function Source:choose(name)
    local contents = self:contents()
    if #contents == 0 then self:fail("it holds no variables") end
    if contents[1].name == "" and #contents == 1 then
        if name then self:fail("it holds one array without a name, so the option variable does not apply") end
    elseif name and not self.places[name] then
        self:fail("it has no variable '%s'; it holds %s", name, self:summary())
    elseif not name and #contents > 1 then
        self:fail("it holds %d variables, so name one with {variable = ...}: %s", #contents, self:summary())
    end
    local variable = name and self.variables[self.places[name]] or contents[1]
    if variable.kind ~= "matrix" then
        self:fail("%s is not a real matrix, but %s %s", variable.name == "" and "it" or variable.name,
            variable.kind:find("^[aeio8]") and "an" or "a", variable.kind)
    end
    return variable
end

---@param variable costate.Variable
---@return costate.Matrix
---@return string[]?
---@return string[]?
function Source:read(variable)
    local A, lists = self:checked(self.file:read(self.places[variable.name])), {}
    for axis, about in ipairs(labels.AXES) do
        local place = self:labels_of(variable, axis)
        lists[axis] = place and self:checked(self.file:read(place))
        if place and #lists[axis] ~= A[about.size] then
            self:fail("%s has %d labels, but %s has %d %s", self.variables[place].name, #lists[axis], variable.name,
                A[about.size], about.noun)
        end
    end
    return A, lists[1], lists[2]
end

---@param path string
---@param given? costate.LoadOptions
function load.one(path, given)
    local options = check.options("matrix.load", given, OPTIONS)
    local source <close> = open("matrix.load", path, options)
    if source.is_table then
        if options.variable then source:fail("it is a table, so the option variable does not apply") end
        local A, row_labels, col_labels, warning = source:checked(source.file:table(options))
        if warning ~= "" then check.warn("matrix.load: %s: %s", path, text.printable(warning)) end
        return loaded.remember(A, row_labels, col_labels)
    end
    for name in pairs(options) do
        if TABLE_OPTIONS[name] then source:fail("it is not a text table, so the option %s does not apply", name) end
    end
    source:list()
    return loaded.remember(source:read(source:choose(options.variable)))
end

---@param path string
---@param given? table
function load.all(path, given)
    local options = check.options("matrix.load_all", given, { max_bytes = check.positive })
    local source <close> = open("matrix.load_all", path, options)
    source:list()
    local bytes, most_bytes = 0.0, source.file:limit()
    for _, variable in ipairs(source:contents()) do
        bytes = bytes + 8.0 * (variable.rows or 0) * (variable.cols or 0)
    end
    if bytes > most_bytes then
        source:fail("its matrices take %.3g bytes, past the limit of %.3g; if you trust it, raise max_bytes", bytes,
            most_bytes)
    end
    local matrices, row_labels, col_labels = {}, {}, {}
    for _, variable in ipairs(source:contents()) do
        local name = variable.name
        if name == "" then source:fail("it holds one array without a name; use matrix.load") end
        if variable.kind == "matrix" then matrices[name], row_labels[name], col_labels[name] = source:read(variable) end
    end
    return matrices, row_labels, col_labels
end

local Listing = { __name = "list of variables" }

---@param variables costate.Variable[]
---@return string
function Listing.__tostring(variables)
    local rows = {}
    for i, variable in ipairs(variables) do
        rows[i] = { text.printable(variable.name), text.printable(describe(variable)) }
    end
    return #rows > 0 and text.align(rows) or "no variables"
end

---@param path string
function load.variables(path)
    local source <close> = open("matrix.variables", path, {})
    source:list()
    return setmetatable(source:contents(), Listing)
end

return load
