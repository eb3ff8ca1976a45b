-- "Did you mean" for misspelt names.

---Edits that turn one word into the other; swapping two neighbours counts as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
    local rows = {}
    for i = 0, #a do
        local row = { [0] = i }
        rows[i] = row
        for j = 1, #b do
            if i == 0 then
                row[j] = j
            else
                local change = a:byte(i) == b:byte(j) and 0 or 1
                row[j] = math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + change)
                if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
                    row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
                end
            end
        end
    end
    return rows[#a][#b]
end

local suggest = {}

local LONGEST_WORD = 64

-- What NumPy, SciPy, scikit-learn and MATLAB call things here.
local SYNONYMS = {
    shape = "size", transpose = "T", ravel = "flatten", identity = "eye", arange = "range", multiply = "times",
    hstack = "hcat", vstack = "vcat", concatenate = "vcat", chol = "cholesky", repmat = "tile", randn = "normal",
    rand = "uniform", default_rng = "new", tol = "tolerance", maxiter = "max_iterations", max_iter = "max_iterations",
    lr = "rate", learning_rate = "rate", epochs = "steps", alpha = "lambda", x0 = "guess", random_state = "seed",
    savefig = "save", imshow = "heatmap", plot = "lines", colour = "color", cmap = "colors", linestyle = "dash",
}

---The public string keys of some tables, sorted.
---@param ... table
---@return string[]
function suggest.names(...)
    local names, seen = {}, {}
    for _, source in ipairs { ... } do
        for key in next, source do
            if type(key) == "string" and not key:find("^_") and not seen[key] then
                seen[key] = true
                table.insert(names, key)
            end
        end
    end
    table.sort(names)
    return names
end

---The name closest to a word, if any is close.
---@param word string
---@param names string[]
---@return string?
function suggest.nearest(word, names)
    if #word > LONGEST_WORD then return nil end
    for _, name in ipairs(names) do
        if name == SYNONYMS[word] then return name end
    end
    word = word:lower()
    local best, least = nil, math.min(#word - 0.5, #word // 3 + 1.75)
    for _, name in ipairs(names) do
        local lower = name:lower()
        local edits = distance(word, lower) + 0.0
        local nested = math.min(#word, #name) >= 3 and (lower:find(word, 1, true) or word:find(lower, 1, true))
        if nested then edits = math.min(edits, 1.5) end
        if edits < least then best, least = name, edits end
    end
    return best
end

---The end of an error message: the nearest name, or else all of them.
---@param word any
---@param names string[]
---@return string
function suggest.hint(word, names)
    local nearest = type(word) == "string" and suggest.nearest(word, names)
    if nearest then return ("did you mean '%s'?"):format(nearest) end
    return #names > 0 and "choose from " .. table.concat(names, ", ") or "there are none"
end

return suggest
