-- The samples on which a network is judged, and the sources from which it is trained.
local check = require "costate.check"
local matrix = require "costate.matrix"
local model = require "costate.flow.model"
local random = require "costate.random"

local samples = {}

---The cost of the data is the mean of ½|X_T − Z|² over the columns, plus the floor.
---@class costate.Samples
---@field X costate.Matrix
---@field Z costate.Matrix
---@field floor? number

---Draws a batch: the inputs X, with up to `count` columns, and the targets Z unless they are R X + ξ.
---@alias costate.Sampler fun(rng: costate.Random, count: integer): costate.MatrixLike, costate.MatrixLike?

---@param S costate.Matrix symmetric positive definite
---@return costate.Matrix
local function square_root(S)
    local values, V = S:eigh()
    local roots = values:tolist()
    for i, value in ipairs(roots) do roots[i] = math.sqrt(math.max(value, 0)) end
    return V * matrix.diag(roots) * V.T
end

---@param net costate.Problem
---@return costate.Matrix? factor the square root of Σ, or nil for I
local function input_factor(net)
    if net.X then -- Σ has the square of their condition number
        local U, values = net.X:svd()
        return U:times(values.T / math.sqrt(net.X.cols)) * U.T
    end
    return net.Sigma ~= matrix.eye(net.d) and square_root(net.Sigma) or nil
end

---@param net costate.Problem
---@return number
function samples.noise_cost(net)
    return net.d * net.noise ^ 2 / 2
end

---Columns whose second moment is exactly I, and whose mean is zero if that can matter.
---@param where string
---@param of costate.Model
---@return costate.Matrix
local function standard_inputs(where, of)
    local axes = math.sqrt(of.d) * matrix.eye(of.d)
    if of.activation == "linear" then return of.bias and matrix.block { { axes, -axes } } or axes end
    if of.samples <= of.d then check.mismatch(where, "samples", "more than the width, " .. of.d, of.samples) end
    local X = random.new(0):normal(of.d, of.samples)
    X = X - X * matrix.ones(of.samples, 1) * matrix.ones(1, of.samples) / of.samples
    return square_root(X * X.T / of.samples):inv() * X
end

---The samples that stand for the whole problem. A linear network feels only the moments of its inputs, so a few
---columns give its exact expectation.
---@param where string
---@param net costate.Problem
---@param of costate.Model
---@return costate.Samples
function samples.whole(where, net, of)
    if net.X and not model.is_linear(of) then return { X = net.X, Z = net.Z } end
    local X, factor = standard_inputs(where, of), input_factor(net)
    if factor then X = factor * X end
    return { X = X, Z = net.R * X, floor = samples.noise_cost(net) }
end

---@param blocks costate.Matrix[]
---@return costate.Matrix
local function side_by_side(blocks)
    return #blocks == 1 and blocks[1] or matrix.block { blocks }
end

---Calls the user's sampler until there are `total` columns, asking for at most `batch` at a time.
---@param where string
---@param net costate.Problem
---@param sampler costate.Sampler
---@param rng costate.Random
---@param total integer
---@param batch integer
---@return costate.Samples
function samples.gather(where, net, sampler, rng, total, batch)
    local inputs, targets, gathered = {}, {}, 0
    while gathered < total do
        local wanted = batch - gathered % batch
        local X, Z = sampler(rng, wanted)
        local checked, rows, cols = check.matrix(where, "the sampler's X", X)
        if rows ~= net.d or cols == 0 or cols > wanted then
            check.fail("%s: the sampler was asked for %d samples of width %d, one in each column, but its X is %dx%d",
                where, wanted, net.d, rows, cols)
        end
        if Z == nil then
            Z = net.R * checked
            if net.noise > 0 then Z = Z + net.noise * rng:normal(rows, cols) end
        end
        -- Copies, because a sampler may fill the same matrices again.
        inputs[#inputs + 1] = checked:copy()
        targets[#targets + 1] = check.matrix(where, "the sampler's Z", Z, rows, cols):copy()
        gathered = gathered + cols
    end
    return { X = side_by_side(inputs), Z = side_by_side(targets) }
end

---A function from a number of steps to the native source that feeds them.
---@param where string
---@param net costate.Problem
---@param options {batch: integer|"full", sampler: costate.Sampler?}
---@param whole costate.Samples
---@param rng costate.Random
---@return fun(steps: integer): table
function samples.feed(where, net, options, whole, rng)
    local batch = options.batch
    local source
    if batch == "full" then
        source = { kind = "whole", X = whole.X, Z = whole.Z, floor = whole.floor }
    elseif options.sampler then
        return function(steps)
            local drawn = samples.gather(where, net, options.sampler, rng, steps * batch, batch --[[@as integer]])
            return { kind = "in order", X = drawn.X, Z = drawn.Z }
        end
    elseif net.X then
        source = { kind = "resample", X = net.X, Z = net.Z, random = rng }
    else
        source = { kind = "normal", R = net.R, factor = input_factor(net), noise = net.noise, random = rng }
    end
    return function() return source end
end

return samples
