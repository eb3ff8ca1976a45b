-- In a stock Lua, loading and using the library leaves the host as it was.
--   lua5.4 host.lua SAMPLES

local function snapshot()
    local state = { locale = os.setlocale(), hook = debug.gethook(), path = package.path, cpath = package.cpath }
    for _, name in ipairs { "_G", "string", "table", "math", "io", "os", "coroutine", "debug", "utf8", "package" } do
        state[name .. " metatable"] = debug.getmetatable(_G[name])
        for key, item in pairs(_G[name]) do state[name .. "." .. key] = item end
    end
    for _, sample in pairs { "", 0, true, print, (coroutine.running()), io.stdout } do
        for key, item in pairs(debug.getmetatable(sample) or {}) do state[type(sample) .. " " .. key] = item end
    end
    state["nil metatable"], state.searchers = debug.getmetatable(nil), #package.searchers
    state.collector, state.collects = collectgarbage("incremental"), collectgarbage("isrunning")
    collectgarbage(state.collector)
    for line in io.lines("/proc/self/status") do
        -- The standard signals: glibc takes a real-time one for itself when a thread first starts.
        local name, mask = line:match("^(Sig[BIC]%l+):%s*%x-(%x%x%x%x%x%x%x%x)$")
        if name then state[name] = mask end
    end
    assert(state.SigCgt)
    return state
end

math.randomseed(7)
local expected = math.random(0)
math.randomseed(7)

local before = snapshot()
require "costate"
for name in pairs(package.preload) do
    assert(name:find("^costate%f[.\0]"), name .. " is not the library's")
    require(name)
end
dofile((arg[0]:gsub("host%.lua$", "library.lua")))
require("costate").study.sweep({ x = { 1, 2 } }, function() return { y = math.random() } end, { jobs = 1 })
local after = snapshot()

for _, state in ipairs { before, after } do
    for key in pairs(state) do assert(before[key] == after[key], key .. " has changed") end
end
assert(math.random(0) == expected, "math.random has moved")
