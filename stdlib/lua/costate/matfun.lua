-- The matrix functions that take options.
local check = require "costate.check"
local native = require "costate.native.matfun" --[[@as table]]

local matfun = {}

local LARGEST_BRANCH = 1000000

---@type costate.Check
local function check_turns(where, name, value)
    local turns = check.integer(where, name, value)
    if turns < -LARGEST_BRANCH or turns > LARGEST_BRANCH then
        check.mismatch(where, name, ("between %d and %d"):format(-LARGEST_BRANCH, LARGEST_BRANCH), value)
    end
    return turns
end

---@type costate.Check
local function check_branch(where, name, value)
    if type(value) == "number" then return check_turns(where, name, value) end
    if type(value) ~= "table" then check.mismatch(where, name, "a whole number or a list of them", value) end
    local list = {}
    for _ in pairs(value) do
        list[#list + 1] = check_turns(where, ("%s[%d]"):format(name, #list + 1), value[#list + 1])
    end
    return list
end

---@class costate.LogmOptions
---@field branch? integer|integer[] extra whole turns, for every rotation plane or for each in order (default 0)

---The real matrix logarithm: the principal one, with paired negative eigenvalues turned by π. A matrix that is
---singular or has no real logarithm is an error. A rotation plane is a complex pair of eigenvalues, or a pair of
---equal real ones, and branch n turns it by its angle plus 2πn. Planes are ordered by angle, from π down to 0, and
---then by modulus, largest first.
---```lua
---local R = matrix { { 0, -1 }, { 1, 0 } }
---print(logm(R), logm(R, { branch = -1 }))
---```
---@param A costate.MatrixLike
---@param options? costate.LogmOptions
---@return costate.Matrix
function matfun.logm(A, options)
    if options == nil then return native.logm(A) end
    return native.logm(A, check.options("logm", options, { branch = check_branch }).branch)
end

---@class costate.SqrtmOptions
---@field complex? boolean return the real and imaginary parts of the principal root (default false)

---The real matrix square root: the principal one, with paired negative eigenvalues turned by π/2. A semidefinite
---matrix has one even if it is singular. An unpaired negative eigenvalue is an error unless `complex` is set, and a
---nilpotent part always is.
---```lua
---print(sqrtm { { 5, 4 }, { 4, 5 } })
---print(sqrtm(matrix.diag { 4, -9 }, { complex = true }))
---```
---@param A costate.MatrixLike
---@param options? costate.SqrtmOptions
---@return costate.Matrix root or its real part
---@return costate.Matrix? imaginary only with `complex`
function matfun.sqrtm(A, options)
    if options == nil then return native.sqrtm(A) end
    return native.sqrtm(A, check.options("sqrtm", options, { complex = check.boolean }).complex)
end

return matfun
