-- The globals that a study sees. They are copies, its files pass through vm.study.files, and it starts with
-- nothing that reaches outside the process: `trust` adds that for `costate run`.
local check = require "costate.check"
local costate = require "costate"
local order = require "vm.study.order"
local pool = require "costate.native.pool"

local environment = {}

local BASICS = {
    "_VERSION", "assert", "collectgarbage", "error", "getmetatable", "ipairs", "pcall", "print", "rawequal", "rawget",
    "rawlen", "rawset", "select", "setmetatable", "tonumber", "tostring", "type", "warn", "xpcall",
}
local LIBRARIES = { "coroutine", "io", "math", "os", "package", "string", "table", "utf8" }

---@param source table
---@param names? string[] all by default
---@return table
local function copy(source, names)
    local result = {}
    for key, item in next, names or source do
        if names then result[item] = source[item] else result[key] = item end
    end
    return result
end

---A deep copy of a module that can be called, and misspelt, like the module itself.
---@param module any
---@param copies table
---@return any
local function mirror(module, copies)
    if type(module) ~= "table" then return module end
    if copies[module] then return copies[module] end
    local result = setmetatable({}, {
        __index = function(_, key) return mirror(module[key], copies) end,
        __call = function(_, ...) return module(...) end,
    })
    copies[module] = result
    for key, item in next, module do result[key] = mirror(item, copies) end
    return result
end

---The same function, noting that what follows may differ from run to run.
---@param files vm.Files
---@param call function
---@return function
local function volatile(files, call)
    return function(...)
        files.volatile = true
        return call(...)
    end
end

---@param path string as the study wrote it
---@param result any
---@param problem? string
---@param code? integer
local function with_own_path(path, result, problem, code)
    if result then return result end
    return nil, ("%s: %s"):format(path, tostring(problem):match("[^:]*$"):sub(2)), code
end

---@param env table
---@param files vm.Files
local function add_files(env, files)
    env.io = copy(io, { "close", "flush", "read", "stderr", "stdin", "stdout", "type", "write" })

    function env.io.open(path, mode)
        check.path("io.open", "the path", path)
        mode = check.that('a mode such as "r" or "w"', function(text)
            return type(text) == "string" and text:find("^[rwa]%+?b*$")
        end)("io.open", "the mode", mode or "r")
        local keeps = mode:find("^ab*$") and "append" or mode:find("^[ar]") and "update" or nil
        return with_own_path(path,
            io.open(mode:find("^rb*$") and files:read("io.open", path) or files:write("io.open", path, keeps), mode))
    end

    local function opened(path, mode)
        local file, problem = env.io.open(path, mode)
        return file or check.fail("%s", problem)
    end
    local function chosen(file, mode)
        return (type(file) == "string" or type(file) == "number") and opened(tostring(file), mode) or file
    end
    function env.io.input(file) return io.input(chosen(file, "r")) end
    function env.io.output(file) return io.output(chosen(file, "w")) end
    function env.io.lines(path, ...)
        if path == nil then return io.lines(nil, ...) end
        opened(path, "r"):close()
        return io.lines(files:read("io.lines", path), ...)
    end

    function env.os.remove(path)
        return with_own_path(path, os.remove(files:existing("os.remove", check.path("os.remove", "the path", path))))
    end
    function env.os.rename(from, to)
        local old = files:existing("os.rename", check.path("os.rename", "the path", from))
        check.path("os.rename", "the path", to)
        -- A file of the user's own must not move into results that a later run replaces.
        return with_own_path(from, os.rename(old, old == from and to or files:write("os.rename", to)))
    end
end

---@param env table
---@param files vm.Files
local function add_loading(env, files)
    function env.load(chunk, name, mode, ...)
        -- Errors and the sandbox know the library's own code by this prefix.
        if type(name) == "string" then name = name:gsub("^=%[costate%]", "=costate") end
        if name == nil and type(chunk) == "string" and chunk:find("^=") then name = "=(load)" end
        return load(chunk, name, files.sandbox and "t" or mode, select("#", ...) == 0 and env or (...))
    end

    function env.loadfile(path, mode, ...)
        local file <close>, problem = env.io.open(path, "rb")
        local source = file and file:read("a")
        if not source then return nil, "cannot open " .. (problem or path) end
        source = source:gsub("^\239\187\191", ""):gsub("^#[^\n]*", "")
        return env.load(source, "@" .. path:gsub("^%./", ""), mode, ...)
    end

    function env.dofile(path)
        local chunk, problem = env.loadfile(path)
        return (chunk or error(problem, 0))()
    end

    local function search_preload(name) return env.package.preload[name], ":preload:" end

    local function search_files(name)
        local tried = {}
        for pattern in check.string("require", "package.path", env.package.path):gmatch("[^;]+") do
            local path = pattern:gsub("%?", function() return (name:gsub("%.", "/")) end)
            local place, objection = files:try_read(path)
            if place and files:hash(place) then
                local chunk, problem = env.loadfile(path)
                return chunk or error(problem, 0), path
            end
            table.insert(tried, objection or ("no file '%s'"):format(path))
        end
        return table.concat(tried, "\n\t")
    end

    local loaded = copy(env, { "_G", "costate", "coroutine", "io", "math", "os", "string", "table", "utf8" })
    env.package = {
        path = "./?.lua;./?/init.lua", cpath = "", config = package.config, loaded = loaded, preload = {},
        searchers = { search_preload, search_files },
    }
    loaded.package = env.package

    function env.require(name)
        if loaded[check.path("require", "the name", name)] then return loaded[name] end
        -- The next case must load it too, or it would not be known to depend on the file.
        if files.case then pool.retire() end
        local reasons = { ("module '%s' not found:"):format(name) }
        for _, search in ipairs(env.package.searchers) do
            local loader, detail = search(name)
            if type(loader) == "function" then
                local module = loader(name, detail)
                if module ~= nil then loaded[name] = module elseif loaded[name] == nil then loaded[name] = true end
                return loaded[name], detail
            end
            if type(loader) == "string" then table.insert(reasons, loader) end
        end
        check.fail("%s", table.concat(reasons, "\n\t"))
    end
end

---@param files vm.Files
---@param exit fun(code: any) what os.exit does
---@return table env
function environment.new(files, exit)
    local env, copies = copy(_G, BASICS), {}
    for _, name in ipairs { "coroutine", "math", "string", "table", "utf8" } do env[name] = copy(_G[name]) end
    env._G, env.pairs, env.next, env.table.sort = env, order.pairs, order.next, order.sort
    -- A study may add string methods, but the library keeps Lua's.
    setmetatable(string, { __index = function(_, name) return rawget(env.string, name) end })

    local public = costate.import({})
    for name, item in next, public do public[name] = mirror(item, copies) end
    public.costate.now, public.costate.machine = volatile(files, costate.now), volatile(files, costate.machine)
    function public.costate.import(target)
        for name, item in next, public do target[name] = item end
        return target
    end
    public.costate.import(env)

    function env.math.randomseed(...)
        if select("#", ...) == 0 then return math.randomseed(math.random(0)) end
        return math.randomseed(...)
    end
    env.os = { difftime = os.difftime, exit = exit, getenv = function() return nil end }
    for _, name in ipairs { "clock", "date", "time" } do env.os[name] = volatile(files, os[name]) end
    add_files(env, files)
    add_loading(env, files)
    return env
end

---Gives a study the rest of Lua: processes, the environment, C modules and the debug library.
---@param env table
---@param files vm.Files
function environment.trust(env, files)
    for _, library in ipairs(LIBRARIES) do
        for name, item in next, _G[library] do
            if rawget(env[library], name) == nil then env[library][name] = volatile(files, item) end
        end
    end
    function env.os.getenv(name) return files:getenv(name) end
    env.debug, env.package.loaded.debug = debug, debug
    env.package.path, env.package.cpath = "./?.lua;./?/init.lua;" .. package.path, package.cpath

    for _, position in ipairs { 1, 3, 4 } do
        table.insert(env.package.searchers, function(name)
            package.cpath = env.package.cpath
            local loader, detail = package.searchers[position](name)
            if type(loader) ~= "function" then return loader end
            if position == 1 then return function() return (require(name)) end, detail end
            files:read("require", detail)
            return volatile(files, loader), detail
        end)
    end
end

return environment
