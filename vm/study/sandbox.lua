-- Runs a stranger's code: the limits of its process, and the last ways from its globals into the library.
local check = require "costate.check"
local disk = require "vm.study.disk"
local limits = require "vm.native.limits"

local sandbox = {}

---@class vm.Limits
---@field time number seconds
---@field memory number MB for each process, and for each file

sandbox.SECONDS, sandbox.MEGABYTES = 600, 2048

local MEGABYTE = 1 << 20

---@param given vm.Limits
---@return integer
function sandbox.bytes(given)
    return math.floor(given.memory * MEGABYTE)
end

---Limits this process and its children for good.
---@param given vm.Limits
---@param writable string the only folder in which the kernel lets it write
function sandbox.confine(given, writable)
    limits.reserve_blas_buffers()
    local in_use = 1024 * tonumber(disk.read("/proc/self/status"):match("VmData:%s*(%d+)"))
    local bytes = sandbox.bytes(given)
    limits.impose { seconds = given.time, data_bytes = in_use + bytes, file_bytes = bytes }
    limits.confine_writes(writable)
end

local ABSENT = { "execute", "popen", "debug", "loadlib", "tmpname", "tmpfile", "setlocale", "dump" }

---An error's message, with the sandbox's part in it.
---@param message string
---@param given vm.Limits
---@return string
function sandbox.explain(message, given)
    if message:find("Alarm clock") or message:find("CPU time limit") then
        return ("the study passed its time limit of %g s; raise it with --time SECONDS"):format(given.time)
    end
    if message:find("not enough memory") or message:find("out of memory") or message:find("File size limit") then
        return ("%s\nthe sandbox allows %g MB of memory, and as much for a file; raise that with --memory MB")
            :format(message, given.memory)
    end
    for _, name in ipairs(ABSENT) do
        if message:find("a nil value %(%a+ '" .. name .. "'%)") then
            return message .. "\nthe sandbox has no processes, native modules, bytecode or debug library"
        end
    end
    return message
end

---A figure's private fields become gnuplot's commands, which can start a shell. So a study holds a stand-in, whose
---private fields only the plot library can read or set.
---@return table<table, table> contents by stand-in
local function seal_figures()
    local figure = require "costate.plot.figure"
    local new, contents = figure.new, setmetatable({}, { __mode = "k" })

    local function check_key(key)
        local is_private = type(key) == "string" and key:find("^_")
        if is_private and not debug.getinfo(3, "S").source:find("^=%[costate%] costate/plot/") then
            check.fail("the sandbox hides a figure's private fields")
        end
    end
    local real_metatable = require("costate.class").registry.figure
    local stand_in = {
        __name = real_metatable.__name,
        __metatable = real_metatable,
        __tostring = real_metatable.__tostring,
        __index = function(self, key)
            check_key(key)
            return contents[self][key]
        end,
        __newindex = function(self, key, item)
            check_key(key)
            contents[self][key] = item
        end,
    }
    rawset(figure, "new", function(...)
        local self = setmetatable({}, stand_in)
        contents[self] = new(...)
        return self
    end)
    return contents
end

---Keeps a study from the library's metatables, and the library from the study's, whose `__eq` could pass for one
---of its own.
---@param env table
function sandbox.seal(env)
    local figures, own, lua_getmetatable, FOREIGN = seal_figures(), setmetatable({}, { __mode = "k" }), getmetatable, {}

    function env.setmetatable(t, metatable)
        if type(metatable) == "table" then own[metatable] = true end
        return setmetatable(t, metatable)
    end
    function env.getmetatable(item)
        local metatable = debug.getmetatable(item)
        if not metatable or own[metatable] then return lua_getmetatable(item) end
        return rawget(metatable, "__name") or false
    end
    rawset(_G, "getmetatable", function(item)
        return own[debug.getmetatable(item) or FOREIGN] and FOREIGN or lua_getmetatable(item)
    end)

    function env.rawset(t, key, item)
        if figures[t] then check.fail("the sandbox hides a figure's private fields") end
        return rawset(t, key, item)
    end
    env.string.dump = nil
    rawset(string, "dump", nil)
end

return sandbox
