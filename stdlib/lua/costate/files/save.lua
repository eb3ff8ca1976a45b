-- A:save and matrix.save_all
local access = require "costate.access"
local check = require "costate.check"
local labels = require "costate.files.labels"
local native = require "costate.native.save"
local native_matrix = require "costate.native.matrix"

local save = {}

local DELIMITERS = { csv = ",", tsv = "\t", txt = " " }
local TABLE_OPTIONS = { row_labels = true, col_labels = true, delimiter = true, decimal = true }
local OPTIONS_OF = {
    csv = TABLE_OPTIONS,
    tsv = TABLE_OPTIONS,
    txt = TABLE_OPTIONS,
    npy = {},
    npz = { row_labels = true, col_labels = true, variable = true, compress = true },
    mat = { row_labels = true, col_labels = true, variable = true },
}
local LONGEST_NAME = { npz = 255, mat = 63 }

local ONE_OPTIONS = {
    row_labels = labels.check,
    col_labels = labels.check,
    variable = check.string,
    format = check.one_of("csv", "tsv", "txt", "npy", "npz", "mat"),
    delimiter = check.one_of(",", ";", "\t", "|", " "),
    decimal = check.one_of(".", ","),
    compress = check.boolean,
}
local ALL_OPTIONS = {
    row_labels = check.table,
    col_labels = check.table,
    format = check.one_of("npz", "mat"),
    compress = check.boolean,
}

---@param where string
---@param path string
---@param options table
---@return string
local function choose_format(where, path, options)
    local format = options.format or (check.path(where, "path", path):match("%.(%w+)$") or ""):lower()
    if not OPTIONS_OF[format] then
        check.fail("%s: %s must end in .csv, .tsv, .txt, .npy, .npz or .mat, or have the option format", where, path)
    end
    for name in pairs(options) do
        if name ~= "format" and not OPTIONS_OF[format][name] then
            check.fail("%s: the option %s does not apply to the %s format%s", where, name, format,
                OPTIONS_OF.npz[name] and "; use npz" or "")
        end
    end
    return format
end

---Appends a matrix and its labels, as the native module takes them.
---@param where string
---@param items table[]
---@param name string
---@param A costate.Matrix
---@param lists table by option
local function add(where, items, name, A, lists)
    table.insert(items, { name = name, value = A })
    for axis, about in ipairs(labels.AXES) do
        local list = lists[about.option]
        if list and #list ~= A[about.size] then
            check.fail("%s: %s has %d labels, but %s has %d %s", where, about.option, #list, name, A[about.size],
                about.noun)
        end
        if list then table.insert(items, { name = labels.variable(name, axis), value = list, axis = axis }) end
    end
end

---@param where string
---@param format string
---@param items table[]
local function check_names(where, format, items)
    local seen = {}
    for _, item in ipairs(items) do
        local name = item.name
        if seen[name] then check.fail("%s: %s names both a matrix and the labels of another", where, name) end
        seen[name] = true
        if #name > LONGEST_NAME[format] then
            check.fail("%s: the name %s is past the limit of %d bytes", where, name, LONGEST_NAME[format])
        elseif format == "mat" and not name:find("^[A-Za-z][A-Za-z0-9_]*$") then
            check.fail("%s: a name in MATLAB is a letter, then letters, digits or _, but '%s' is not", where, name)
        elseif not name:find("^[^\0-\31/\\]+$") or not utf8.len(name) then
            check.fail("%s: a name must be text without slashes, but is '%s'", where, name)
        end
    end
    if #items > 0xffff then check.fail("%s: a file holds at most 65535 variables", where) end
end

---@param where string
---@param path string
---@param format string
---@param items table[]
---@param options table
local function write(where, path, format, items, options)
    if LONGEST_NAME[format] then check_names(where, format, items) end
    local kind = DELIMITERS[format] and "table" or format
    local saved, cause = native.write(access.path(where, path, "write"), kind, items, options)
    if not saved then check.fail("%s: cannot write %s: %s", where, path, cause) end
end

---Refuses what a table could not give back, and sets the delimiter.
---@param A costate.Matrix
---@param format string
---@param options table
local function prepare_table(A, format, options)
    if A.rows == 0 or A.cols == 0 then
        check.fail("save: a table cannot hold a %dx%d matrix; use .npy, .npz or .mat", A.rows, A.cols)
    end
    for j, label in ipairs(options.col_labels or {}) do
        if not label:find("%S") then check.fail("save: col_labels[%d] is blank, which a table cannot hold", j) end
    end
    local has_commas = options.decimal == ","
    options.delimiter = options.delimiter or format == "csv" and has_commas and ";" or DELIMITERS[format]
    if has_commas and options.delimiter == "," then
        check.fail("save: the delimiter and the decimal mark cannot both be a comma")
    end
end

---@param value costate.MatrixLike
---@param path string
---@param given? costate.SaveOptions
function save.one(value, path, given)
    local A, options = native_matrix.convert("save", "A", value), check.options("save", given, ONE_OPTIONS)
    local format, items = choose_format("save", path, options), {}
    add("save", items, options.variable or "A", A, options)
    if DELIMITERS[format] then prepare_table(A, format, options) end
    write("save", path, format, items, options)
end

---@param path string
---@param variables table<string, costate.MatrixLike>
---@param given? costate.SaveAllOptions
function save.all(path, variables, given)
    local where = "matrix.save_all"
    local options = check.options(where, given, ALL_OPTIONS)
    local format, names, items = choose_format(where, path, options), {}, {}
    if not LONGEST_NAME[format] then check.fail("%s: only .npz and .mat files hold several matrices", where) end
    for name in pairs(check.table(where, "variables", variables)) do
        if type(name) ~= "string" then check.fail("%s: every matrix needs a name, as in {X = X}", where) end
        table.insert(names, name)
    end
    if #names == 0 then check.fail("%s: there are no matrices to save", where) end
    table.sort(names)

    local lists = {}
    for _, about in ipairs(labels.AXES) do
        for name, list in pairs(options[about.option] or {}) do
            if variables[name] == nil then
                check.fail("%s: %s must hold lists by the names of the matrices, but has the key %s", where,
                    about.option, name)
            end
            lists[name] = lists[name] or {}
            lists[name][about.option] = labels.check(where, about.option .. "." .. name, list)
        end
    end
    for _, name in ipairs(names) do
        add(where, items, name, native_matrix.convert(where, name, variables[name]), lists[name] or {})
    end
    write(where, path, format, items, options)
end

return save
