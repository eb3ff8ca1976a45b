-- Single critical points.
local check = require "costate.check"
local native = require "costate.native.critical"
local native_problem = require "costate.native.problem"
local point = require "costate.critical.point"
local problem = require "costate.flow.problem"

local solve = {}

local USUAL_ITERATIONS = 200

---@param where string
---@param net any
---@return costate.Problem
function solve.check_problem(where, net)
    problem.check(where, "net", net)
    if net.lambda == 0 or net.lambda == "0+" then
        local sign = native_problem.determinant_sign(net.R)
        if sign <= 0 then
            check.fail("%s: lambda = %s needs det R > 0, but %s. A network's map always has a positive determinant, "
                .. "so no weights reach R; use a positive lambda", where, net.lambda,
                sign == 0 and "R is singular" or "det R is negative")
        end
    end
    return net
end

---Newton's method from a guess.
---@param where string
---@param net costate.Problem
---@param guess costate.Matrix
---@param max_iterations? integer
---@return costate.Point
function solve.from(where, net, guess, max_iterations)
    local found, iterations, residual = native.solve(net, guess, max_iterations or USUAL_ITERATIONS)
    if found then return point.new(found, net) end
    if residual == math.huge then check.fail("%s: the guess is too large: its exponential overflows", where) end
    check.fail("%s: did not converge from this guess: the residual is %.2g after %d iterations. There may be no "
        .. "critical point near it at this lambda. Try another guess, a smaller lambda, or critical.atlas",
        where, residual, iterations)
    return found
end

---Give a guess, a branch, or neither for the minimum.
---@class costate.SolveOptions
---@field guess? costate.MatrixLike a C to start from
---@field branch? integer|integer[] the point that grows out of this logarithm of R, as in `logm`
---@field max_iterations? integer of Newton's method (default 200)

local OPTIONS = { guess = check.any, branch = check.any, max_iterations = check.count }

---A critical point: a solution C of λC = Fᵀ(R − F)Σ, where F = e^{T(C − Cᵀ)} e^{TCᵀ}.
---```lua
---local R = matrix { { 0, -1 }, { 1, 0 } }
---print(critical.solve(flow.problem { R = R, lambda = 0.05 }, { guess = math.pi / 2 * R }))
---```
---@param net costate.Problem
---@param options? costate.SolveOptions
---@return costate.Point
function solve.solve(net, options)
    local where = "critical.solve"
    solve.check_problem(where, net)
    options = check.options(where, options, OPTIONS)
    if options.guess and options.branch then check.fail("%s: give a guess or a branch, not both", where) end
    if options.branch then return require("costate.critical.logarithm")(where, net, options) end
    if options.guess == nil then return require("costate.critical.minimum").checked(where, net, {}) end
    local guess = check.matrix(where, "guess", options.guess, net.d, net.d)
    return solve.from(where, net, guess, options.max_iterations)
end

return solve
