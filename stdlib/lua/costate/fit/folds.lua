-- Splitting stimuli into folds, and preprocessing that is learned from the training part alone.
local check = require "costate.check"
local matrix = require "costate.matrix"
local native_matrix = require "costate.native.matrix"

local folds = {}

---@param where string
---@param name string
---@param value any
---@return any[]
local function as_list(where, name, value)
    return matrix.is(value) and value:tolist() or check.table(where, name, value)
end

---The group of each stimulus, which is itself if no groups are given.
---@param where string
---@param groups any
---@param stimuli integer
---@return any[]
function folds.groups(where, groups, stimuli)
    local list = as_list(where, "groups", groups or matrix.range(1, stimuli))
    if #list ~= stimuli then
        check.fail("%s: groups needs a name for each of the %d stimuli, but has %d", where, stimuli, #list)
    end
    for j = 1, stimuli do
        if type(list[j]) ~= "string" then check.number(where, ("groups[%d]"):format(j), list[j]) end
    end
    return list
end

---Deals whole groups into at most `count` folds of like size.
---@param stimuli integer[]
---@param groups any[]
---@param count integer
---@param rng costate.Random
---@return integer[][]
function folds.deal(stimuli, groups, count, rng)
    local members, by_name = {}, {}
    for _, k in ipairs(rng:permutation(#stimuli):tolist()) do
        local name = groups[stimuli[k]]
        if not by_name[name] then
            by_name[name] = { place = #members }
            table.insert(members, by_name[name])
        end
        table.insert(by_name[name], stimuli[k])
    end
    table.sort(members, function(a, b) return #a > #b or #a == #b and a.place < b.place end)
    local dealt = {}
    for k, group in ipairs(members) do
        if k <= count then dealt[k] = {} end
        local smallest = dealt[1]
        for _, fold in ipairs(dealt) do smallest = #fold < #smallest and fold or smallest end
        table.move(group, 1, #group, #smallest + 1, smallest)
    end
    for _, fold in ipairs(dealt) do table.sort(fold) end
    return dealt
end

---Checks folds that the user lists.
---@param where string
---@param given any[]
---@param groups any[]
---@return integer[][]
function folds.read(where, given, groups)
    local read, fold_of = {}, {}
    if #given == 0 then check.mismatch(where, "folds", "a number, or a list of lists of stimuli", given) end
    for k, fold in ipairs(given) do
        local name = ("folds[%d]"):format(k)
        read[k] = {}
        for i, stimulus in ipairs(as_list(where, name, fold)) do
            stimulus = check.count(where, ("%s[%d]"):format(name, i), stimulus)
            if stimulus > #groups then
                check.fail("%s: %s has stimulus %d, of only %d", where, name, stimulus, #groups)
            end
            if fold_of[stimulus] then
                check.fail("%s: stimulus %d is in folds[%d] and again in %s", where, stimulus, fold_of[stimulus], name)
            end
            read[k][i], fold_of[stimulus] = stimulus, k
        end
        if #read[k] == 0 then check.fail("%s: %s is empty", where, name) end
    end
    local first = {}
    for stimulus, group in ipairs(groups) do
        first[group] = first[group] or stimulus
        if fold_of[first[group]] ~= fold_of[stimulus] then
            check.fail("%s: stimuli %d and %d are in one group, but the folds part them", where, first[group], stimulus)
        end
    end
    return read
end

---@param stimuli integer[]
---@param held_out integer[]
---@return integer[]
function folds.rest(stimuli, held_out)
    local out, rest = {}, {}
    for _, stimulus in ipairs(held_out) do out[stimulus] = true end
    for _, stimulus in ipairs(stimuli) do rest[#rest + 1] = not out[stimulus] and stimulus or nil end
    return rest
end

---Takes a training matrix, and returns the function that is applied to it and to the held-out stimuli.
---@alias costate.Preprocessor fun(training: costate.Matrix, name: "X"|"Y"): fun(A: costate.Matrix): costate.Matrix

---A step that prepares X and Y, learned from the training part of each fold.
---@alias costate.Preprocess
---| "center" # removes each stimulus's mean over units
---| "demean" # removes each unit's mean over stimuli
---| "standardize" # also divides each unit by its standard deviation
---| "normalize" # scales the matrix so that its stimuli have unit length on average
---| costate.Preprocessor

---@type table<string, costate.Preprocessor>
local STEPS = {
    center = function() return function(A) return A:center(1) end end,
    demean = function(training)
        local means = training:mean(2)
        return function(A) return A - means end
    end,
    standardize = function(training)
        local means, spreads = training:mean(2), training:std(2)
        -- A unit that is constant in training keeps its scale.
        spreads = spreads:gt(1e-12 * means:abs()):where(spreads, 1)
        return function(A) return (A - means):divide(spreads) end
    end,
    normalize = function(training)
        local norm = training:norm()
        local factor = norm > 0 and math.sqrt(training.cols) / norm or 1
        return function(A) return A * factor end
    end,
}

local check_step = check.one_of("center", "demean", "standardize", "normalize")

---A step, or a list of steps.
---@type costate.Check
function folds.check_preprocess(where, name, value)
    local steps = {}
    for k, step in ipairs(type(value) == "table" and value or { value }) do
        steps[k] = type(step) == "function" and step or STEPS[check_step(where, name, step)]
    end
    return steps
end

---@param where string
---@param steps costate.Preprocessor[]
---@param name "X"|"Y"
---@param parts costate.Matrix[] the training part, and any others; they are replaced
local function preprocess(where, steps, name, parts)
    for _, step in ipairs(steps) do
        local apply = check.callable(where, "what preprocess returns", step(parts[1], name))
        for k, part in ipairs(parts) do
            local what = "the preprocessed " .. name
            local done = native_matrix.convert(where, what, apply(part))
            parts[k] = check.matrix(where, what, done, k > 1 and parts[1].rows or done.rows, part.cols)
        end
    end
end

---The training and held-out parts of every pair, preprocessed.
---@param where string
---@param pairs costate.FitPair[]
---@param steps costate.Preprocessor[]
---@param training integer[]
---@param held_out? integer[]
---@return costate.FitPair[] training
---@return costate.FitPair[] held_out
function folds.split(where, pairs, steps, training, held_out)
    local trained, tested = {}, {}
    for k, pair in ipairs(pairs) do
        trained[k], tested[k] = {}, {}
        for _, name in ipairs { "X", "Y" } do
            local parts = { pair[name]:col(training), held_out and pair[name]:col(held_out) }
            preprocess(where, steps, name, parts)
            trained[k][name], tested[k][name] = parts[1], parts[2]
        end
    end
    return trained, tested
end

return folds
