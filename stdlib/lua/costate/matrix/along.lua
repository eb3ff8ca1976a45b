-- The `dim` and options that reductions and other operations along a dimension share.
local check = require "costate.check"
local native = require "costate.native.matrix"
local row = require "costate.native.row"

---1 works down each column, and 2 along each row.
---@alias costate.Dim 1|2

---@class costate.ReduceOptions
---@field dim? costate.Dim in place of the argument
---@field skip_missing? boolean leave out NaN, which by default makes the result NaN

---@class costate.SpreadOptions: costate.ReduceOptions
---@field ddof? number the divisor is the count less this: 1 by default, as in MATLAB and R; NumPy's is 0

local along = {}

local NONE, is_matrix = {}, native.is

---@type costate.Check
function along.dim(where, name, value)
    if value ~= 1 and value ~= 2 then
        check.mismatch(where, name, "1 (down each column) or 2 (along each row)", value)
    end
    return value
end

---@type costate.Check
local function refuse_axis(where)
    check.fail("%s: unknown option 'axis'; NumPy's axis = 0 is dim = 1, and axis = 1 is dim = 2", where)
end

---The checks of some options, with `dim`.
---@param checks table<string, costate.Check>
---@return table<string, costate.Check>
function along.options(checks)
    checks.dim = along.dim
    return setmetatable(checks, { __index = { axis = refuse_axis } })
end

along.PLAIN = along.options {}
along.MISSING = along.options { skip_missing = check.boolean }
along.SPREAD = along.options { skip_missing = check.boolean, ddof = check.nonnegative }

---Reads `(dim)`, `(dim, options)` or `(options)`.
---@param where string
---@param checks table<string, costate.Check>
---@param dim any
---@param options any
---@return costate.Dim? dim
---@return table options
function along.read(where, checks, dim, options)
    if options == nil then
        if dim == nil or dim == 1 or dim == 2 then return dim, NONE end
        if type(dim) == "table" then dim, options = nil, dim end
    end
    options = check.options(where, options, checks)
    if dim == nil then return options.dim, options end
    if options.dim then check.fail("%s: dim is given twice", where) end
    return along.dim(where, "dim", dim), options
end

---The argument as a matrix.
---@param where string
---@param A any
---@return costate.Matrix
function along.matrix(where, A)
    if is_matrix(A) then return A end
    local stood_for = row.value(A) -- a mask's row stays a mask
    return is_matrix(stood_for) and stood_for or native.convert(where, "A", A)
end

---Like `read`, but only a vector may leave the dimension out: for a matrix, other programs disagree on the default.
---@param where string
---@param checks table<string, costate.Check>
---@param A any
---@param dim any
---@param options any
---@return costate.Matrix A
---@return costate.Dim dim
---@return table options
function along.lines(where, checks, A, dim, options)
    if not is_matrix(A) then A = along.matrix(where, A) end
    if options == nil and (dim == 1 or dim == 2) then return A, dim, NONE end
    dim, options = along.read(where, checks, dim, options)
    dim = dim or (A.cols == 1 or A.rows + A.cols == 0) and 1 or A.rows == 1 and 2 or nil
    if dim then return A, dim, options end
    check.fail("%s: a %dx%d matrix needs dim: 1 to work down each column, or 2 along each row", where, A.rows, A.cols)
end

return along
