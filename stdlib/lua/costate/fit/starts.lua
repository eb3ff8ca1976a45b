-- Where the descents of a problem that is not convex begin. The first starts are informed, and the rest scattered.
local matrix = require "costate.matrix"
local reduce = require "costate.fit.reduce"

local starts = {}

---The gain that gives the outputs their observed size.
---@param model costate.FitModel
---@return number
local function matching_gain(model)
    local inputs, outputs = 0, 0
    for _, pair in ipairs(model.pairs) do
        inputs, outputs = inputs + reduce.squares(pair.X), outputs + reduce.squares(pair.Y)
    end
    return outputs > 0 and math.sqrt(outputs / inputs) or 1
end

---Σ Y Xᵀ + λI and Σ X Xᵀ + λI, for a response. With no centring, the best free Z is their quotient, and the best
---orthogonal one is the polar factor of the first.
---@param search costate.FitSearch
---@return costate.Matrix
---@return costate.Matrix
local function moments(search)
    local lambda = reduce.lambda(search.model, search.lambda)
    local cross = matrix.eye(search.problem.n) * (lambda + 1e-12 * reduce.squares(search.problem[1].inputs))
    local own = cross
    for _, pair in ipairs(search.problem) do
        cross, own = cross + pair.target * pair.inputs.T, own + pair.inputs * pair.inputs.T
    end
    return cross, own
end

---@param search costate.FitSearch
---@param number integer
---@param gain number
---@param rng costate.Random
---@return costate.Matrix
local function diagonal_start(search, number, gain, rng)
    local n, width = search.problem.n, search.high - search.low
    if number <= 2 then return matrix.ones(n, 1) * gain end
    if width < 10 * gain then return search.low + width * rng:uniform(n, 1) end
    return gain * (search.low >= 0 and rng:normal(n, 1):abs() or rng:normal(n, 1) + number % 3 / 2)
end

---An orthogonal family has two components, which the starts take in turn.
---@param search costate.FitSearch
---@param number integer
---@param noise costate.Matrix
---@return costate.Matrix
local function orthogonal_start(search, number, noise)
    local n = search.problem.n
    local aim = number > 4 and noise or matrix.eye(n) + 2 * noise
    local U, _, V = (search.problem.response and number <= 2 and moments(search) or aim):svd()
    local reflects = search.family == "orthogonal" and number % 2 == 0
    if (U:det() * V:det() < 0) ~= reflects then U:set(":", n, -U:col(n)) end
    return U * V.T
end

---@param search costate.FitSearch
---@param number integer
---@param noise costate.Matrix
---@return costate.Matrix
local function lateral_start(search, number, noise)
    if number == 2 and search.problem.response then
        local cross, own = moments(search)
        return own:solve(cross.T).T
    end
    return (matrix.eye(noise.rows) + noise * (number % 2 == 0 and 2 or 0.5)):inv()
end

---@param search costate.FitSearch
---@param number integer
---@param rng costate.Random
---@return costate.Matrix Z
---@return number? outside
function starts.make(search, number, rng)
    local n, family = search.problem.n, search.family
    local gain = number % 2 == 0 and matching_gain(search.model) or 1
    if family == "diagonal" then return diagonal_start(search, number, gain, rng) end
    -- Even the best guess is nudged, for it may be a saddle.
    local noise = rng:normal(n, n) * ((number == 1 and 1e-4 or 1 - 1.5 / number) / math.sqrt(n))
    if family == "lateral" then return lateral_start(search, number, noise) end
    if family == "orthogonal" then return orthogonal_start(search, number, noise) end
    if family == "rotation" then return orthogonal_start(search, number, noise), gain end
    return number == 1 and search.guess and search.guess + noise / 100 or gain * (matrix.eye(n) + noise)
end

return starts
