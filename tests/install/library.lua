-- What every kind of installation must do, in costate or in a stock Lua.
--   library.lua SAMPLES
local costate = require "costate"
local matrix = costate.matrix

-- MAT files and archives each need a library of the system's.
local loaded = matrix.load(arg[1] .. "/octave-v7.mat", { variable = "A" })
loaded:save("copy.npz")
assert(loaded.rows == 3 and loaded[3][3] == 48984.205018519824 and matrix.load("copy.npz") == loaded)

-- Large enough for LAPACK.
local A = costate.random.new(1):normal(150, 150)
local U, s, V = A:svd()
assert((U * matrix.diag(s) * V.T - A):norm() < 1e-10)

local function own_process()
    local file <close> = assert(io.open("/proc/self/stat"))
    return file:read("n")
end
local rows = costate.study.sweep({ x = { 1, 2, 3, 4 } }, function(case)
    return { y = costate.expm(matrix { case.x })(1), process = own_process() }
end, { jobs = 2 })
assert(#rows == 4)
for _, row in ipairs(rows) do
    assert(math.abs(row.y / math.exp(row.x) - 1) < 1e-14 and row.process ~= own_process())
end
costate.plot(rows, { x = "x", y = "y" }):save("sweep.svg")
local figure <close> = assert(io.open("sweep.svg"))
assert(figure:read("a"):find("<svg"))

local net = costate.flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
assert(tostring(costate.critical.atlas(net)):find("4 of them minima"))
