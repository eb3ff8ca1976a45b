local support = require "tests.support"
local files = require "tests.files.support"
local fails, refuses = support.fails, files.refuses

describe("files of variables", function()
    it("load in every real dtype, order, byte order and version of .npy", function()
        local folder <close> = support.folder()
        local names = files.python(folder, [[
for kind in "f2 f4 f8 g i1 i2 i4 i8 u1 u2 u4 u8".split():
    for order in "CF":
        for end, version in zip("<><", (1, 2, 3)):
            name = f"{kind}{order}{version}.npy"
            A = np.array([(1, 2, 3), (4, 5, 127)], end + kind, order=order)
            with open(name, "wb") as file:
                np.lib.format.write_array(file, A, (version, 0))
            print(name)
np.save("tall", np.arange(210000.).reshape(-1, 3)); np.save("wide", np.arange(210000).reshape(3, -1))]])
        for name in names:gmatch("%S+") do
            files.same({ { 1, 2, 3 }, { 4, 5, 127 } }, matrix.load(folder(name)), name)
        end
        local tall, wide = matrix.load(folder "tall.npy"), matrix.load(folder "wide.npy")
        assert.same({ 209998, 209998, 70000 }, { tall(70000, 2), wide(3, 69999), wide(2, 1) })
    end)

    it("list what they hold, and get past what is no matrix", function()
        local folder <close> = support.folder()
        files.python(folder, [[
import scipy.sparse
data = dict(z=np.array([1j]), cube=np.ones((2, 2, 2)), s={"a": 1}, X=np.arange(20000.).reshape(2, -1))
np.savez("a", **data); sio.savemat("a.mat", data); sio.savemat("b.mat", data, do_compression=True)
sio.savemat("sparse.mat", {"S": scipy.sparse.eye(200, format="csc")})]])
        for _, name in ipairs { "a.npz", "a.mat", "b.mat" } do
            local path = folder(name)
            fails(function() matrix.load(path) end, "variable", "z (complex array), cube (3-D array)", "X (2x10000)")
            fails(function() matrix.load(path, { variable = "z" }) end, "not a real matrix")
            fails(function() matrix.load(path, { variable = "Y" }) end, "no variable 'Y'")
            assert.same({ name = "X", kind = "matrix", rows = 2, cols = 10000 }, matrix.variables(path)[4])
            assert.equal(19999, matrix.load_all(path).X(2, 10000))
        end
        files.same(matrix.eye(200), matrix.load(folder "sparse.mat"))
    end)

    it("load from Octave's text, past nested values and strings", function()
        local text = "# Created by Octave\n# name: c\n# type: cell\n# rows: 1\n# columns: 1\n# name: <cell-element>\n"
            .. "# type: scalar struct\n# ndims: 2\n 1 1\n# length: 1\n# name: A\n# type: scalar\n9\n\n"
            .. "# name: t\n# type: string\n# elements: 1\n# length: 11\nx\n# name: A\n\n"
            .. "# name: S\n# type: sparse matrix\n# nnz: 1\n# rows: 2\n# columns: 2\n2 1 5\n\n"
            .. "# name: r\n# type: double_range\n# base, limit, increment\n0 0.3 0.1\n"
        refuses(text, "4 variables", "c (cell), t (string), S (2x2), r (1x4)")
        files.same({ { 0, 0 }, { 5, 0 } }, files.load(text, { variable = "S" }))
        files.same({ { 0, 0.1, 0.2, 0.3 } }, files.load(text, { variable = "r" }))
        refuses("# name: A\n# type: matrix\n# rows: 2\n# columns: 1\n 1\n", "line 5", "ends before")
    end)

    it("are refused when they are cut short or damaged", function()
        local folder <close> = support.folder()
        for _, name in ipairs { "a.npy", "a.npz", "a.mat" } do
            matrix.ones(9, 9):save(folder(name))
            refuses(support.read(folder(name)):sub(1, -9), name == "a.npy" and "promises" or "cut short")
        end
        refuses((support.read(folder "a.npz"):gsub("\0\0\xf0%?", "\0\0\xf1?", 1)), "CRC")
    end)

    it("from Octave are not taken for a table, whatever their line ends", function()
        local text = "# name: x\n# type: scalar\n1\n\n# name: y\n# type: scalar\n2\n"
        for _, ending in ipairs { "\r", "\r\n" } do refuses(text:gsub("\n", ending), "x (1x1), y (1x1)") end
    end)

    it("are refused past max_bytes", function()
        local folder <close> = support.folder()
        matrix.zeros(100, 100):save(folder "a.npz", { compress = true })
        fails(function() matrix.load(folder "a.npz", { max_bytes = 1e4 }) end, "max_bytes")
    end)

    it("of version 7.3 load when compressed, but cannot read other files", function()
        local folder <close> = support.folder()
        local built = support.run { "sh", "-c", 'cc "$0" -o "$1" $(pkg-config --cflags --libs hdf5)',
            support.root .. "/tests/files/write_hdf5.c", folder "write" }
        assert.equal(0, built.code, built.errors)
        assert.equal(0, support.run({ folder "write", folder "chunked.mat", folder "link.mat", folder "storage.mat",
            folder "raw" }).code)
        files.same({ { 1, 3, 5 }, { 2, 4, 6 } }, matrix.load(folder "chunked.mat"))
        assert.equal(48, #support.read(folder "raw"))
        fails(function() matrix.load(folder "storage.mat") end, "other files")
        fails(function() matrix.load(folder "link.mat", { variable = "X" }) end, "link.mat")
    end)
end)

describe("a message about a file", function()
    it("takes no line end or tab from it", function()
        local folder <close> = support.folder()
        local path = support.write(folder "it.csv", 'a,b\n1,2\n3,"x\ny\tz"\n5,6\n')
        support.fails(function() matrix.load(path) end, "x?y?z")
    end)
end)
