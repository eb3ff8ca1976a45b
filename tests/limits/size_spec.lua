-- Each limit of docs/limits.md. The guard is the kernel's: 500 MB of address space, and a second of the processor.
local limits = require "tests.limits.support"
local workspace = require "tests.study.workspace"

local function refused(work, code, words, ...)
    return limits.shell(work, code, limits.within(500, 1) .. words, ...)
end

local function npy(header, version)
    return "\x93NUMPY" .. (version or "\1\0") .. string.pack(version and "<s4" or "<s2", header)
end

describe("a call past a limit", function()
    local NET = "local net = flow.problem { R = matrix.eye(2), lambda = 0.1 } "
    local NESTED = "local t = {} for _ = 1, 1e5 do t = { t } end "
    for _, case in ipairs {
        { "matrix.zeros(50000, 50000)", "50000x50000" },
        { "matrix.linspace(0, 1, 1 << 31)", "2147483647" },
        { "matrix.ones(300, 300):kron(matrix.ones(300, 300))", "90000x90000" },
        { "random.new(1):normal(1e5, 1e5)", "100000x100000" },
        { NESTED .. "matrix(t)", "matrix" },
        { "logm({ { 0, -1 }, { 1, 0 } }, { branch = 1000001 })", "1000000" },
        { NET .. "flow.train(net, { layers = (1 << 26) + 1 })", "limit of 268435456 weights" },
        { NET .. "flow.train(net, { batch = (1 << 25) + 1 })", "at most 33554432" },
        { NET .. "flow.ensemble(net, { runs = 1 << 31 })", "2147483647" },
        { NET .. "flow.propagate(net, matrix.eye(2), { x0 = { 1, 0 }, times = 1000001 })", "1000000" },
        { NET .. "critical.solve(net):stability { count = 1001 }", "at most 1000" },
        { "critical.atlas(flow.problem { R = matrix.eye(17), lambda = 1 })", "limit of 16" },
        { "local X = matrix.ones(2001, 3) fit.identity(X, X, { lambda = 1, family = 'lateral' })", "2000 units" },
        { "fit.identity(1e31 * matrix.eye(2), matrix.eye(2), { lambda = 1 })", "1e+30" },
        { "plot.lines { { 1, 2 } }:save('a.png', { dpi = 1e4 })", "20000 pixels" },
        { "local v = matrix.linspace(0, 1, 3163) study.sweep({ a = v, b = v }, print)", "limit of 10000000" },
        { "study.sweep({ a = matrix.zeros(2e7, 1) }, print)", "limit of 10000000" },
        { NESTED .. "study.record('t', t)", "more than 50 deep" },
        { NESTED .. "study.sweep({ n = 1 }, function() return { t = t } end)", "more than 10000 deep" },
        { "local function f() return 1 + f() end f()", "stack overflow" },
        { "return " .. ("{"):rep(201) .. ("}"):rep(201), "overflow" },
        { "matrix.save_all('a.mat', { [('x'):rep(64)] = matrix.eye(1) })", "limit of 63 bytes" },
        { "matrix.save_all('a.npz', { [('x'):rep(256)] = matrix.eye(1) })", "limit of 255 bytes" },
    } do
        it("is refused: " .. case[1]:sub(-70), function()
            local work <close> = workspace { ["s.lua"] = case[1] }
            refused(work, 1, "s.lua", case[2])
        end)
    end
end)

describe("a file past a limit", function()
    local function octave(type, lines) return ("# name: x\n# type: %s\n%s\n"):format(type, lines) end
    local function array(shape) return npy("{'descr': '<f8', 'fortran_order': False, 'shape': (" .. shape .. ")}") end
    for name, case in pairs {
        ["npy shape"] = { array "40000, 40000", "promises a 40000x40000 array" },
        ["npy header"] = { npy((" "):rep((1 << 20) + 1), "\2\0"), "limit of 1 MB" },
        ["npy dimensions"] = { array(("1, "):rep(65)), "malformed" },
        ["Octave entries"] = { octave("diagonal matrix", "# rows: 50000\n# columns: 50000"), "2147483647 entries" },
        ["Octave range"] = { octave("double_range", "# base, limit, increment\n1 2e8 1"), "max_bytes" },
        ["Octave size without data"] = { octave("matrix", "# rows: 10000\n# columns: 10000\n1"), "too short" },
        ["Octave sparse"] = { octave("sparse matrix", "# nnz: 0\n# rows: 12000\n# columns: 12000"), "max_bytes" },
        ["Octave nesting"] = { octave("cell", "# rows: 1\n# columns: 1"):rep(1e5), "not a real matrix" },
        ["Octave variables"] = { octave("scalar", "1"):rep(65536), "limit of 65535 variables" },
        ["Octave name"] = { octave("scalar", "1"):gsub("x", ("x"):rep(256)), "limit of 255 bytes" },
        ["MAT size"] = { string.pack("<i4i4i4i4i4z", 0, 40000, 40000, 0, 2, "x") .. ("\0"):rep(8), "cut short" },
        ["quoted cell"] = { '1,2\n3,"' .. ("a\n"):rep(1 << 20) .. '"\n', "quote" },
        ["lines above the numbers"] = { ("title\n"):rep(1001) .. "1,2\n3,4\n", "skip" },
    } do
        it("is refused: " .. name, function()
            local work <close> = workspace { data = case[1] }
            refused(work, 1, [[-e 'matrix.load "data"']], "matrix.load: data", case[2])
        end)
    end

    it("is refused for want of memory, or else by name, if reaching the limit takes much", function()
        local work <close> = workspace { wide = ("1,"):rep(1 << 24) .. "1\n" }
        limits.shell(work, 0, "head -c 257M /dev/zero | tr '\\0' 1 >long")
        for path, limit in pairs { wide = "16777216 columns", long = "256 MB", ["/dev/zero"] = "1 GB" } do
            local words = ([[-e 'matrix.load "%s"']]):format(path)
            if not limits.sanitized then refused(work, 1, words, path .. ": not enough memory") end
            limits.shell(work, 1, limits.within(2000, 5) .. words, "limit of " .. limit)
        end
    end)

    it("is refused: an npz that swells, and a MAT file that nests or swells", function()
        local work <close> = workspace()
        work:python [[
import struct, zipfile, zlib
with zipfile.ZipFile("swells.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z, z.open("x.npy", "w") as f:
    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (140000000,)}"
    f.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(140000000))
def array(kind, rows, cols, size):
    return struct.pack("<10I2H4s", 14, 40 + size, 6, 8, kind, 0, 5, 8, rows, cols, 1, 1, b"x")
def mat(name, body): open(name, "wb").write(b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + body)
mat("nests.mat", b"".join(array(1, 1, 1, 48 * n) for n in range(200000, -1, -1)))
mat("cells.mat", array(1, 40000, 40000, 0))
packed = zlib.compress(array(6, 20000, 20000, 8) + struct.pack("<II", 9, 3200000000))
mat("swells.mat", struct.pack("<II", 15, len(packed)) + packed)]]
        refused(work, 1, [[-e 'matrix.load "swells.npz"']], "max_bytes")
        refused(work, 1, [[-e 'matrix.load "swells.mat"']], "max_bytes")
        refused(work, 1, [[-e 'matrix.load "nests.mat"']], "nests.mat: ")
        refused(work, 1, [[-e 'matrix.load "cells.mat"']], "cells.mat: ")
    end)
end)

describe("a study past a limit", function()
    local work

    setup(function()
        work = workspace { ["s.lua"] = 'study.record("x", 1)' }
        work:expect(0, { "pack", "s.lua" })
    end)
    teardown(function() getmetatable(work).__close(work) end)

    for code, phrase in pairs {
        ['files["source/zeros"] = bytes(65 << 20)'] = "limit of 64 MB",
        ['files["manifest.json"] += b" " * (16 << 20)'] = "manifest.json is past the limit of 16 MB",
        ['files["manifest.json"] = b"[" * (8 << 20)'] = "manifest.json is nested past the limit of 100 levels",
        ['files.update({str(n): "" for n in range(65536)})'] = "limit of 65535 entries",
        ['files.update({str(n) + "/a" * 400: "" for n in range(200)})'] = "limit of 65535 files and folders",
        ['files["a/" * 500 + "a"] = ""'] = "limit of 1000 bytes",
        ['replace("manifest.json", b\'"arguments": [\', b\'"arguments": [\' + b\'"",\' * 100001)'] = "100000 arguments",
    } do
        it("is refused: " .. code, function()
            work:alter("s.study", "bad.study", code)
            refused(work, 2, "verify bad.study", "bad.study is refused", phrase)
            refused(work, 1, "unpack bad.study", "bad.study is refused", phrase)
            assert.is_false(work:has("bad"))
        end)
    end

    it("differs, if its records nest too deeply", function()
        work:alter("s.study", "bad.study", 'files["records.json"] = b\'{"x":\' * 1000000; rehash()')
        refused(work, 1, "verify bad.study", "records.json is nested past the limit of 100 levels")
    end)

    it("is stopped in the sandbox", function()
        work:write("slow.lua", "while true do end")
        refused(work, 1, "pack slow.lua --time 0.1", "time limit of 0.1 s")
        work:write("large.lua", "matrix.ones(3000, 3000)")
        if not limits.sanitized then refused(work, 1, "pack large.lua --memory 50", "allows 50 MB") end
    end)
end)
