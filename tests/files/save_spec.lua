local access = require "costate.access"
local csv = require "costate.csv"
local support = require "tests.support"
local files = require "tests.files.support"
local fails = support.fails

describe("saving", function()
    local A = matrix { { 0.1, -0.0, 5e-324 }, { files.NAN, -math.huge, 1.7976931348623157e308 } }

    it("round-trips numbers and labels in every format, in repeatable bytes", function()
        local folder <close> = support.folder()
        for _, labels in ipairs {
            {},
            { row_labels = { "=1+1", "Total" }, col_labels = { 'a "b", c', "λ\n😀", "'@x" } },
            { row_labels = { "1", "2" } },
            { row_labels = { "#a", "NA" }, col_labels = { "1", "2", "3" } },
            { col_labels = { "0.5", "NA", "-3" } },
        } do
            for _, format in ipairs { "csv", "tsv", "txt", "npz", "mat", not next(labels) and "npy" or nil } do
                local path = folder("a." .. format)
                A:save(path, labels)
                local bytes, B, rows, cols = support.read(path), matrix.load(path)
                files.same(A, B, format == "csv" and bytes or format)
                assert.same(labels, { row_labels = rows, col_labels = cols }, format)
                B:save(path, labels)
                assert.equal(bytes, support.read(path))
            end
        end
    end)

    it("writes what NumPy and SciPy read exactly", function()
        local folder <close> = support.folder()
        local X = random.new(1):normal(600, 5)
        for i = 1, 600 do X[i][1] = X(i, 1) * 10.0 ^ (i - 300); X[i][2] = 2.0 ^ (3 * i - 1000) end
        local labels = { col_labels = { X = { "a", "λ", "c", "d", "e" } } }
        X:save(folder "a.npy")
        X:save(folder "a.csv")
        matrix.save_all(folder "a.npz", { X = X, k = 2 }, labels)
        matrix.save_all(folder "a.mat", { X = X, k = 2 }, labels)
        support.write(folder "raw", X:tobytes())
        assert.equal("True\n", files.python(folder, [[
X, z, m = np.fromfile("raw").reshape(5, -1).T, np.load("a.npz"), sio.loadmat("a.mat")
assert z["X_col_labels"][1] == m["X_col_labels"][0, 1][0] == "\u03bb" and z["k"] == m["k"] == 2
print(all((X == Y).all() for Y in (np.load("a.npy"), np.loadtxt("a.csv", delimiter=","), z["X"], m["X"])))]]))
        assert.same(labels.col_labels, select(3, matrix.load_all(folder "a.mat")))
    end)

    it("keeps a formula as text", function()
        local folder <close> = support.folder()
        matrix { 1 }:save(folder "a.csv", { col_labels = { "=cmd()" } })
        assert.equal('"\'=cmd()"\n1.0\n', support.read(folder "a.csv"))
        assert.equal('a,"b c"\n1,0.1\n"\'-x",\ntrue,1e-07\n',
            csv.encode({ "a", "b c" }, { { 1, 0.1 }, { "-x" }, { true, 1e-7 } }))
    end)

    it("refuses labels with which a table would load as another", function()
        local folder <close> = support.folder()
        local path, tall = support.write(folder "a.csv", "old"), {}
        for i = 1, 20 do tall[i] = i == 20 and "a\rb" or "a" end
        fails(function() A:save(path, { row_labels = { "", "b" } }) end, "would not load back", ".npz")
        fails(function() matrix { { 1.5, 2.5 } }:save(path, { row_labels = { "NA" } }) end, "would not load back")
        fails(function() matrix.ones(20, 5):save(path, { row_labels = tall }) end, "would not load back")
        fails(function() matrix.ones(5, 20):save(path, { col_labels = tall }) end, "would not load back")
        assert.equal("old", support.read(path))
        matrix.eye(2):save(path, { row_labels = { "sep=x", "b" } })
        assert.same({ "sep=x", "b" }, (select(2, matrix.load(path))))
    end)

    it("refuses what would be lost", function()
        fails(function() A:save("a.npy", { row_labels = { "a", "b" } }) end, "row_labels", "npz")
        fails(function() A:save("a.csv", { row_labels = { "a" } }) end, "1 labels", "2 rows")
        fails(function() A:save("a.xlsx") end, "must end in")
        fails(function() A:save("a.mat", { variable = "1x" }) end, "MATLAB")
    end)

    it("and loading ask the guard of a study", function()
        access.guard = function(_, _, mode) error("no " .. mode) end
        finally(function() access.guard = nil end)
        for _, name in ipairs { "load", "load_all", "variables" } do
            fails(function() matrix[name]("a.npz") end, "no read")
        end
        fails(function() A:save("a.npz") end, "no write")
        fails(function() matrix.save_all("a.npz", { A = A }) end, "no write")
    end)
end)

describe("matrix.align", function()
    it("keeps the shared labels in the first order", function()
        local X, Y, labels = matrix.align({ { 1, 2, 3 } }, { "a", "b", "c" }, { { 30, 10 } }, { "c", "a" })
        assert.same({ { { 1, 3 } }, { { 10, 30 } }, { "a", "c" } }, { X:totable(), Y:totable(), labels })
    end)

    it("refuses what is ambiguous", function()
        local I, ab = matrix.eye(2), { "a", "b" }
        fails(function() matrix.align(I, ab, I, ab) end, "by")
        fails(function() matrix.align(I, ab, I, { "a", "a" }, { by = "rows" }) end, "'a' twice")
        fails(function() matrix.align(I, ab, I, { "x", "y" }, { by = "rows" }) end, "no label is shared")
    end)
end)
