-- Loads a Lua library from where the system installs it, whatever LUA_PATH says or the working folder holds.

---@param name string
---@return any
return function(name)
    local patterns = (";" .. require("vm.native.paths")[1]):gsub(";[^/][^;]*", "")
    local path = package.searchpath(name, patterns:sub(2))
    if not path then error(("the Lua library %s is missing; install the package lua-%s"):format(name, name), 0) end
    return dofile(path)
end
