-- The critical point that grows out of a logarithm of R. For a normal R at λ = 0⁺ it is that logarithm. Otherwise it is
-- followed from there: first as R becomes non-normal, and then as λ grows.
local check = require "costate.check"
local expm = require("costate.native.matfun").expm
local logm = require("costate.matfun").logm
local matrix = require "costate.matrix"
local minimum = require "costate.critical.minimum"
local native = require "costate.native.critical"
local point = require "costate.critical.point"
local random = require "costate.random"
local solve = require "costate.critical.solve"
local trace = require "costate.critical.trace"

---The normal matrix with the same eigenvalues and Schur vectors.
---@param L costate.Matrix
---@return costate.Matrix
local function normal_part(L)
    local T, Q = L:schur()
    local N = matrix.zeros(L.rows)
    for i = 1, L.rows do
        N[i][i] = T(i, i)
        if i > 1 and T(i, i - 1) ~= 0 then
            local rate = math.sqrt(math.abs(T(i, i - 1) * T(i - 1, i))) * (T(i, i - 1) > 0 and 1 or -1)
            N[i][i - 1], N[i - 1][i] = rate, -rate
        end
    end
    return Q * N * Q.T
end

---Newton's method, if it stays so near the logarithm that it cannot have reached another branch.
---@param net costate.Problem
---@param L costate.Matrix
---@param max_iterations integer
---@return costate.Point?
local function nearby(net, L, max_iterations)
    local found = native.solve(net, L / net.T, max_iterations)
    if not found then return nil end
    local _, distances = (net.T * found.C - L):svd()
    return distances(1) <= 1 and point.new(found, net) or nil
end

---Far from a normal R, the point that began at the logarithm can fold away. Then the nearest one stands in for it.
---@param where string
---@param limit costate.Problem
---@param L costate.Matrix
---@return costate.Point
local function nearest_solution(where, limit, L)
    local rng, best, least = random.new(1), nil, math.huge
    for attempt = 0, math.ceil(200 / limit.d ^ 2) do
        local found = minimum.descend(limit, (L + (attempt % 4) / limit.d * rng:normal(limit.d, limit.d)) / limit.T)
        local distance = found and (limit.T * found.C - L):norm() or math.huge
        if distance < least - 1e-9 then best, least = found, distance end
    end
    if not best then check.fail("%s: found no critical point near this logarithm of R; try critical.atlas", where) end
    return best
end

---@param where string
---@param limit costate.Problem at 0⁺
---@param L costate.Matrix
---@param max_iterations integer
---@return costate.Point
local function at_limit(where, limit, L, max_iterations)
    local found = nearby(limit, L, max_iterations)
    if found then return found end
    local N = normal_part(L)
    local function along(share) return limit:with { R = expm(N + share * (L - N)) } end
    local path = trace.trace(solve.from(where, along(0), N / limit.T),
        { along = along, range = { 0, 1 }, bifurcations = false, step = 0.5, max_steps = 500 })
    if path.ends[2] == "high" then return solve.from(where, limit, path.points[#path.points].C) end
    return nearest_solution(where, limit, L)
end

---@param where string
---@param net costate.Problem
---@param options table
---@return costate.Point
return function(where, net, options)
    local ok, L = pcall(logm, net.R, { branch = options.branch })
    if not ok then
        check.fail("%s: branch needs that real logarithm of R (%s); leave it out to get the minimum", where,
            tostring(L):match("logm: (.*)") or L)
    end
    local max_iterations = options.max_iterations or 30
    if net.lambda == 0 or net.lambda == "0+" then return at_limit(where, net, L, max_iterations) end
    local found = nearby(net, L, max_iterations)
    if found then return found end
    local start = at_limit(where, net:with { lambda = "0+" }, L, max_iterations)
    return solve.from(where, net, trace.carry(where, start, "lambda", net.lambda --[[@as number]]).C)
end
