-- Modules and result types in which a misspelt name is an error, and not a nil that fails somewhere else.
local check = require "costate.check"

local class = {}

---Every result type by its name, so that a result can be rebuilt from bytes.
---@type table<string, table>
class.registry = {}

---Raises "no such field", with the nearest key of the given tables. Keys that are no names stay nil, so that
---generic code can probe a value.
---@param owner string
---@param key any
---@param ... table
function class.missing(owner, key, ...)
    if type(key) ~= "string" or key:find("^_") then return nil end
    local suggest = require "costate.suggest"
    check.fail("%s has no field '%s'; %s", owner, key, suggest.hint(key, suggest.names(...)))
end

---@generic T
---@param name string
---@param module T
---@param call? function what calling the module does
---@return T
function class.module(name, module, call)
    return setmetatable(module, {
        __index = function(_, key) return class.missing(name, key, module) end,
        __call = call and function(_, ...) return call(...) end,
    })
end

---A lazy field that is nil unless the result sets it.
function class.optional() end

---The metatable of a result type. Results are plain tables; private fields start with an underscore.
---Two methods are hooks: `describe` is how it prints, and `figure` is what `plot` draws of it.
---@param name string such as "critical point"
---@param methods table
---@param lazy? table<string, fun(self: any): any> fields that are computed when first read
---@return table
function class.new(name, methods, lazy)
    lazy = lazy or {}
    local metatable = { __name = name, methods = methods, lazy = lazy }
    local owner = (name:find("^[aeiou]") and "an " or "a ") .. name

    function metatable.__index(self, key)
        local method = methods[key]
        if method then return method end
        if not lazy[key] then return class.missing(owner, key, self, methods, lazy) end
        local value = lazy[key](self)
        rawset(self, key, value)
        return value
    end

    function metatable.__tostring(self)
        return methods.describe and methods.describe(self) or name
    end

    class.registry[name] = metatable
    return metatable
end

---A method of a value made by class.new, or nil.
---@param value any
---@param name string
---@return function?
function class.method(value, name)
    local metatable = getmetatable(value)
    return type(metatable) == "table" and metatable.methods and rawget(metatable.methods, name) or nil
end

return class
