local draw = require "tests.properties.draw"
local property = require "tests.properties.property"
local support = require "tests.support"

local SIZES = { 0, 1, 1, 1, 2, 2, 2, 3, 3, 5, 7, 13, 17, 33, 257 }
local NUMBERS = { 0.0, -0.0, 1.0, 2.0, 1234.0, 1.234, 2020.0, 0.1, 5e-324, -2.2250738585072009e-308, 1e22, 1e23, 2 ^ 53,
    1.7976931348623157e308, math.huge, -math.huge, 0 / 0 }
local PIECES = { "a", "B c", "1", "2.5", "-3", "1e5", "NA", "NaN", "Inf", "TRUE", "Total", "sep=", ",", ";", "|",
    "\t", " ", "\n", "\r\n", "\r", '"', "'", "#", "%", "=", "+", "@", "\\", "(ms)", "λ", "é", "😀", "\u{FEFF}",
    "\u{A0}" }

local DELIMITERS = { csv = ",", tsv = "\t", txt = " " }

local KINDS = {
    function(rng) return draw.one_of(rng, NUMBERS) end,
    function(rng) return (("d"):unpack(("I4I4"):pack(rng:integer(0, 2 ^ 32 - 1), rng:integer(0, 2 ^ 32 - 1)))) end,
    function(rng) return rng:integer(0, 3) end,
    function(rng) return rng:uniform() < 0.7 and 0 / 0 or rng:normal() end,
}

local function random_matrix(rng, n)
    local other, kind = rng:integer(n == 0 and 0 or 1, 6), draw.one_of(rng, KINDS)
    local A = draw.filled(n, other, function() return kind(rng) end)
    return rng:uniform() < 0.5 and A or A.T
end

local function random_labels(rng, count)
    if count == 0 or rng:uniform() < 0.4 then return nil end
    local labels = {}
    for k = 1, count do
        labels[k] = ""
        local pieces = rng:uniform() < 0.05 and 0 or rng:integer(1, 3)
        for _ = 1, pieces do labels[k] = labels[k] .. draw.one_of(rng, PIECES) end
    end
    return labels
end

-- Every bit of a number counts, but a NaN's payload does not.
local function bits(A)
    local words = { A.rows, A.cols }
    for j = 1, A.cols do
        for i = 1, A.rows do table.insert(words, A(i, j) ~= A(i, j) and "nan" or ("%a"):format(A(i, j))) end
    end
    return words
end

local function same_list(name, expected, actual)
    assert((expected == nil) == (actual == nil), name .. (expected and " are lost" or " come from nowhere"))
    for k = 1, expected and math.max(#expected, #actual) or 0 do
        if expected[k] ~= actual[k] then
            error((("%s, at %d: saved %q, loaded %q"):format(name, k, expected[k], actual[k]):gsub("\n", "n")))
        end
    end
end

-- A table that could be read in two ways is refused, until the options say how it was written.
local function load(path, saved)
    local loaded, A, rows, cols = pcall(matrix.load, path)
    if loaded then return A, rows, cols end
    assert(saved.row_labels or saved.col_labels, A)
    return matrix.load(path, {
        header = saved.col_labels ~= nil, row_labels = saved.row_labels ~= nil,
        delimiter = DELIMITERS[path:match "%a+$"], decimal = ".",
    })
end

describe("saving and loading", function()
    local folder
    setup(function() folder = support.folder() end)
    teardown(function() local _ <close> = folder end)

    for _, format in ipairs { "csv", "tsv", "txt", "npy", "npz", "mat" } do
        local is_table = DELIMITERS[format] ~= nil

        property("keep every number and label in " .. format, SIZES, function(rng, n)
            for _ = 1, is_table and n < 10 and 8 or 1 do
                local A, path, options = random_matrix(rng, n), folder("a." .. format), {}
                if format ~= "npy" then
                    options = { row_labels = random_labels(rng, A.rows), col_labels = random_labels(rng, A.cols) }
                end
                options.compress = format == "npz" and rng:uniform() < 0.5 or nil
                local saved, message = pcall(A.save, A, path, options)
                if saved then
                    local B, rows, cols = load(path, options)
                    same_list("the shape and entries", bits(A), bits(B))
                    same_list("row labels", options.row_labels, rows)
                    same_list("column labels", options.col_labels, cols)
                else
                    assert(is_table and (n == 0 or message:find "label"), message)
                end
            end
        end)
    end

    for _, format in ipairs { "npz", "mat" } do
        property("keep several variables apart in " .. format, { 1, 2, 3, 7 }, function(rng, count)
            local all, labels, path = {}, {}, folder("all." .. format)
            for k = 1, count do
                local name = "X" .. ("_1"):rep(k - 1)
                all[name] = random_matrix(rng, rng:integer(0, 5))
                labels[name] = random_labels(rng, all[name].rows)
            end
            matrix.save_all(path, all, { row_labels = labels })
            local loaded, rows = matrix.load_all(path)
            for name, A in pairs(all) do
                same_list(name, bits(A), bits(loaded[name]))
                same_list("labels of " .. name, labels[name], rows[name])
            end
        end)
    end
end)
