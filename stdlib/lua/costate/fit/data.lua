-- The data and the options of a fit, checked.
local check = require "costate.check"
local labels = require "costate.fit.labels"
local matrix = require "costate.matrix"
local native_matrix = require "costate.native.matrix"

local data = {}

-- The solvers form eighth powers of the data.
local LARGEST_NORM = 1e30

---Units × stimuli: a matrix, or a list of them with one for each pair.
---@alias costate.FitData costate.MatrixLike|costate.MatrixLike[]

---@class costate.FitPair
---@field X costate.Matrix
---@field Y costate.Matrix

---@param value any
---@return boolean
local function is_list(value)
    if type(value) ~= "table" then return false end
    return matrix.is(value[1]) or type(value[1]) == "table" and type(value[1][1]) == "table"
end

---@param where string
---@param named_matrix costate.NamedMatrix
local function check_entries(where, named_matrix)
    local A, name = named_matrix.matrix, named_matrix.name
    if A.rows == 0 or A.cols == 0 then check.mismatch(where, name, "a matrix of units × stimuli with entries", A) end
    local total = A:sum()
    local faults = total - total ~= 0 and A:isfinite():eq(0)
    if not (faults and faults:any()) then
        local norm = A:norm()
        if norm == 0 or norm > 1 / LARGEST_NORM and norm < LARGEST_NORM then return end
        check.fail("%s: the norm of %s must be from %g to %g, but is %g; rescale it", where, name, 1 / LARGEST_NORM,
            LARGEST_NORM, norm)
    end
    ---@cast faults costate.Matrix
    local row, col = faults:argmax()
    ---@cast col integer
    check.fail("%s: %s has %s at row %s, column %s; %d of its entries are missing or infinite. Fill them in, or drop "
        .. "those units or stimuli", where, name, A(row, col) == A(row, col) and "Inf" or "a missing value (NaN)",
        labels.place(named_matrix.rows, row), labels.place(named_matrix.cols, col), faults:count())
end

---@param where string
---@param x costate.NamedMatrix
---@param y costate.NamedMatrix
function data.check_pair(where, x, y)
    labels.check_stimuli(where, x, y)
    check_entries(where, x)
    check_entries(where, y)
    if x.matrix.cols ~= y.matrix.cols then
        check.fail("%s: %s and %s must have the same stimuli in their columns, but %s has %d columns and %s has %d%s",
            where, x.name, y.name, x.name, x.matrix.cols, y.name, y.matrix.cols,
            x.matrix.rows == y.matrix.rows and ". If the stimuli are in the rows, transpose both" or "")
    end
end

---@param where string
---@param X costate.FitData
---@param Y costate.FitData
---@param options table
---@return costate.FitPair[]
function data.pairs(where, X, Y, options)
    local several = is_list(X)
    local inputs, outputs = several and X or { X }, is_list(Y) and Y or { Y }
    if #inputs ~= #outputs then
        check.fail("%s: X and Y must hold as many matrices, but X has %d and Y has %d", where, #inputs, #outputs)
    end
    local list = {}
    for k = 1, #inputs do
        local suffix = several and ("[%d]"):format(k) or ""
        local x_name, y_name = "X" .. suffix, "Y" .. suffix
        local input = labels.named(x_name, native_matrix.convert(where, x_name, inputs[k]))
        local output = labels.named(y_name, native_matrix.convert(where, y_name, outputs[k]))
        data.check_pair(where, input, output)
        local x, y = input.matrix, output.matrix
        if k > 1 and x.rows ~= list[1].X.rows then
            check.fail("%s: every X must have the same units, but X[1] has %d rows and %s has %d",
                where, list[1].X.rows, x_name, x.rows)
        end
        if options.loss == "response" and x.rows ~= y.rows then
            check.fail('%s: loss = "response" compares unit with unit, but %s has %d rows and %s has %d',
                where, x_name, x.rows, y_name, y.rows)
        end
        if k > 1 then labels.check_units(where, labels.named("X[1]", list[1].X), input) end
        if options.loss == "response" then labels.check_units(where, input, output) end
        list[k] = { X = x, Y = y }
    end
    return list
end

---@type costate.Check
local function check_bounds(where, name, value)
    local low, high = check.table(where, name, value)[1], value[2]
    if #value ~= 2 or type(low) ~= "number" or type(high) ~= "number" or low ~= low or high ~= high or low >= high then
        check.fail("%s: %s must be {low, high} with low < high; either may be infinite, as math.huge", where, name)
    end
    return { low, high }
end

local SCALE = check.one_of("sum", "mean")

---The options of each method, apart from λ.
---@type table<string, table<string, costate.Check>>
data.OPTIONS = {
    closed_form = { scale = SCALE },
    gram = { scale = SCALE, factor = check.one_of("zca", "pca", "cholesky") },
    identity = {
        scale = SCALE,
        family = check.one_of("free", "diagonal", "symmetric", "psd", "rotation", "orthogonal", "lateral"),
        center = check.boolean,
        loss = check.one_of("covariance", "response"),
        bounds = check_bounds,
        restarts = check.count,
        seed = check.integer,
        max_iterations = check.count,
    },
}

data.check_method = check.one_of("identity", "gram", "closed_form")

---The options of a method and of its caller, with the defaults filled in.
---@param where string
---@param method? string by default the option of that name
---@param given any
---@param extra table<string, costate.Check>
---@return table
function data.options(where, method, given, extra)
    method = method or type(given) == "table" and given.method and data.check_method(where, "method", given.method)
        or "identity"
    local checks = check.merge({}, data.OPTIONS[method], extra)
    for name in pairs(data.OPTIONS.identity) do
        if type(given) == "table" and given[name] ~= nil and not checks[name] then
            check.fail("%s: %s is an option of fit.identity, and does not apply to fit.%s", where, name, method)
        end
    end
    local options = check.options(where, given, checks)
    options.method, options.family, options.loss = method, options.family or "free", options.loss or "covariance"
    if options.bounds and options.family ~= "diagonal" then
        check.fail('%s: bounds apply to family = "diagonal" only, but the family is "%s"', where, options.family)
    end
    return options
end

---A list of values of λ, in the order given.
---@type costate.Check
function data.check_lambdas(where, name, value)
    local values = native_matrix.convert(where, name, value)
    if math.min(values.rows, values.cols) ~= 1 then check.mismatch(where, name, "a list or a vector", values) end
    local list = values:tolist()
    for k, lambda in ipairs(list) do check.nonnegative(where, ("%s[%d]"):format(name, k), lambda) end
    return list
end

return data
