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

local DESCENTS = 4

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

---The logarithms of R that are one turn away from this branch, in one plane or in all.
---@param R costate.Matrix
---@param branch integer|integer[]
---@return costate.Matrix[]
local function neighbouring_logarithms(R, branch)
    local found = {}
    local function add(planes, change, changed)
        local turns = {}
        for k = 1, planes do
            turns[k] = (type(branch) == "table" and branch[k] or branch) + ((changed or k) == k and change or 0)
        end
        local fits, L = pcall(logm, R, { branch = turns })
        if fits then table.insert(found, L) end
        return fits
    end
    -- logm refuses a list that does not fit the planes of R.
    for planes = 1, type(branch) == "table" and #branch or R.rows // 2 do
        if add(planes, 1) and add(planes, -1) then
            for changed = 1, planes do
                add(planes, 1, changed)
                add(planes, -1, changed)
            end
        end
    end
    return found
end

---Far from a normal R, the point that began at the logarithm can fold away. The nearest one then stands in for it,
---unless that is nearer to another logarithm.
---@param limit costate.Problem
---@param L costate.Matrix
---@param branch integer|integer[]
---@return costate.Point?
local function stand_in(limit, L, branch)
    local others, rng, best, least = neighbouring_logarithms(limit.R, branch), random.new(1), nil, math.huge
    local function consider(found)
        local distance = found and (limit.T * found.C - L):norm() or math.huge
        if distance >= least - 1e-9 then return end
        for _, other in ipairs(others) do
            if (limit.T * found.C - other):norm() <= distance then return end
        end
        best, least = found, distance
    end
    -- Only Newton's method reaches saddles, but a descent converges from farther away.
    for attempt = 0, math.ceil(4000 / limit.d ^ 2) do
        local guess = (L + (attempt % 8) / limit.d * rng:normal(limit.d, limit.d)) / limit.T
        consider((native.solve(limit, guess, 40)))
        if attempt < DESCENTS then consider(minimum.descend(limit, guess)) end
    end
    return best and point.new(best, limit)
end

---@param where string
---@param limit costate.Problem at 0⁺
---@param L costate.Matrix
---@param branch integer|integer[]
---@param max_iterations integer
---@return costate.Point
local function at_limit(where, limit, L, branch, max_iterations)
    local found = nearby(limit, L, max_iterations)
    if found then return found end
    local N = normal_part(L)
    local function along(share) return limit:with { R = expm(N + share * (L - N)) } end
    local path = trace.trace(solve.from(where, along(0), N / limit.T),
        { along = along, range = { 0, 1 }, bifurcations = false, step = 0.5, max_steps = 500 })
    if path.ends[2] == "high" then return solve.from(where, limit, path.points[#path.points].C) end
    return stand_in(limit, L, branch) or check.fail("%s: R is so far from normal that this branch folds away, and no "
        .. "point that was found is nearer to its logarithm than to another; try a guess, or critical.atlas", where)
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
    if net.lambda == 0 or net.lambda == "0+" then return at_limit(where, net, L, options.branch, max_iterations) end
    local found = nearby(net, L, max_iterations)
    if found then return found end
    local start = at_limit(where, net:with { lambda = "0+" }, L, options.branch, max_iterations)
    return solve.from(where, net, trace.carry(where, start, "lambda", net.lambda --[[@as number]]).C)
end
