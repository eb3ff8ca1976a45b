-- The user's own values that a function can get at: its upvalues, the globals that it names, and all inside them.
local reach = {}

local dump = string.dump -- which the sandbox removes

---Tables of globals. A study adds its own.
---@type table<table, boolean>
reach.environments = { [_G] = true }

---@param code function
---@return boolean
local function is_users(code)
    local info = debug.getinfo(code, "S")
    return info.what ~= "C" and not info.source:find("^=%[costate%] ")
end

---@return table<any, boolean>
local function library_values()
    local known = { [io.stdout] = true, [io.stderr] = true, [io.stdin] = true, [package.loaded] = true }
    for name, module in next, package.loaded do
        if name:find("^costate%f[.\0]") then known[module] = true end
    end
    for _, module in ipairs { coroutine, debug, io, math, os, package, string, table, utf8 } do known[module] = true end
    for _, metatable in next, require("costate.class").registry do known[metatable] = true end
    return known
end

---Calls `visit` with what a value holds directly.
---@param item any
---@param visit fun(part: any)
function reach.each_part(item, visit)
    if type(item) == "table" and not reach.environments[item] then
        for key, part in reach.pairs(item) do
            visit(key)
            visit(part)
        end
        visit(debug.getmetatable(item))
    elseif type(item) == "function" and is_users(item) then
        for position = 1, debug.getinfo(item, "u").nups do
            local _, upvalue = debug.getupvalue(item, position)
            visit(upvalue)
            if reach.environments[upvalue] then
                -- A global that the function uses is among the constants of its bytecode, after its length.
                local code = dump(item, true)
                for name, global in reach.pairs(upvalue) do
                    if type(name) == "string" and code:find(string.char(128 | (#name + 1) & 127) .. name, 1, true) then
                        visit(name == "require" and rawget(upvalue, "package") or global)
                    end
                end
            end
        end
    end
end

---Like `pairs`, with no metamethod. A study puts its fixed order here.
---@type fun(t: table): function, table
function reach.pairs(t) return next, t end

---The tables, functions and userdata that can be reached from some values, without the library's own.
---@param ... any
---@return any[] objects in the order of discovery
function reach.objects(...)
    local objects, seen = {}, library_values()
    local function visit(item)
        local kind = type(item)
        if (kind == "table" or kind == "userdata" or kind == "thread" or kind == "function") and not seen[item] then
            seen[item] = true
            if kind ~= "function" or is_users(item) then
                objects[#objects + 1] = item
            else
                local _, wrapped = debug.getupvalue(item, 1)
                if type(wrapped) == "thread" then visit(wrapped) end -- by coroutine.wrap
            end
        end
    end
    for position = 1, select("#", ...) do visit((select(position, ...))) end
    local position = 1
    while objects[position] do
        reach.each_part(objects[position], visit)
        position = position + 1
    end
    return objects
end

return reach
