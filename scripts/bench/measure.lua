-- Prints the seconds of one workload, by the rule of `seconds` in peers.py.
--   costate measure.lua WORKLOAD INPUT_FOLDER SIZES_JSON
-- workloads/FAMILY.lua returns a function of the inputs and the workload's name, which returns the call to time.
local workload, folder, sizes = ...

local inputs = {}
for name, size in pairs(require("dkjson").decode(sizes) --[[@as table]]) do
    local file <close> = assert(io.open(folder .. "/" .. name, "rb"))
    inputs[name] = matrix.frombytes(file:read("a"), size[1], size[2])
end
local prepare = dofile(("%sworkloads/%s.lua"):format(arg[0]:match("^(.-)[^/]*$"), workload:match("^[^-]*")))
local run = prepare(inputs, workload)

---@param calls integer
---@return number
local function per_call(calls)
    local start = costate.now()
    for _ = 1, calls do run() end
    return (costate.now() - start) / calls
end

run()
local first, best = per_call(1), math.huge
for _ = 1, first > 1 and 0 or 5 do
    best = math.min(best, per_call(math.max(1, math.floor(0.08 / first))))
end
print(first > 1 and first or best)
