-- Every file that the library opens for a user is named here first, so that a study can watch and confine them.
local check = require "costate.check"

local access = {}

---Set while a study runs. It returns the path to use, or raises.
---@type (fun(where: string, path: string, mode: "read"|"write"): string)?
access.guard = nil

---@param where string
---@param path any
---@param mode "read"|"write"
---@return string path the one to open
function access.path(where, path, mode)
    check.path(where, "path", path)
    return access.guard and access.guard(where, path, mode) or path
end

return access
