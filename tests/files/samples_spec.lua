-- Files that other programs wrote, with the values that those programs read from them.
local support = require "tests.support"
local files = require "tests.files.support"

local function check_entries(folder)
    local count = 0
    for _, entry in ipairs(support.read_json(folder .. "/expected.json", files.NAN)) do
        local variable = entry.variable == entry.variable and entry.variable or nil
        local A = matrix.load(folder .. "/" .. entry.file, { variable = variable })
        files.same(entry.expected, A, entry.file .. " " .. tostring(variable))
        count = count + 1
    end
    return count
end

describe("sample files", function()
    it("of NumPy, SciPy, pandas, R and Octave load exactly", function()
        assert.equal(36, check_entries(files.samples))
    end)

    it("give their labels", function()
        local function labels(name) return { select(2, matrix.load(files.samples .. "/" .. name)) } end
        assert.same({ { "0", "1", "2" }, { "t", "x, m", "y", "z" } }, labels "pandas-index.csv")
        assert.same({ { "0", "1", "2" }, { "0", "1", "2", "3" } }, labels "pandas-numeric-header.csv")
        assert.same({ nil, { "t", "x, m", "y", "z" } }, labels "pandas-semicolon.csv")
        assert.same({ { "1", "2" }, { "a", "b", "c" } }, labels "r-write-csv.csv")
        assert.same({ nil, { "t", "x", "y", "z" } }, labels "np-savetxt-header.txt")
        assert.same({}, labels "pandas-bom-crlf.csv")
    end)

    if not support.shared then return pending("third-party samples need COSTATE_SHARED") end

    it("of MATLAB, from version 4 to 7.3, load exactly", function()
        assert.is_true(check_entries(support.shared .. "/formats") > 70)
    end)

    it("of real responses load with their labels, and align", function()
        local X, units, odours = matrix.load(support.shared .. "/data/chae2019/input_glomeruli.csv")
        local Y, _, same_odours = matrix.load(support.shared .. "/data/chae2019/output_tufted.csv")
        assert.same({ 116, 44, "G_1_right_00", "coffee" }, { X.rows, X.cols, units[1], odours[1] })
        assert.same({ -0.00050537001, 0.4171677 }, { X(1, 1), Y(1, 1) })
        assert.same(odours, select(3, matrix.align(X, odours, Y, same_odours)))
    end)
end)
