-- Checks the arguments of the reductions. stdlib/lua/meta/reduce.lua documents those that are written in C.
local along = require "costate.matrix.along"
local native = require "costate.native.statistics"

---@class costate.Matrix
local Matrix = native.reductions(function(name, dim, options)
    dim, options = along.read(name, (name == "var" or name == "std") and along.SPREAD or along.MISSING, dim, options)
    return dim, options.skip_missing, options.ddof
end)

---Whether any entry is true, or not zero. A missing value is an error.
---```lua
---print(matrix { 1, 0 / 0 }:isnan():any())
---```
---@param dim? costate.Dim by default, the whole matrix
---@return any # a boolean, or with `dim` a mask
function Matrix:any(dim)
    dim = along.read("any", along.PLAIN, dim)
    return native.any(self, dim)
end

---Whether every entry is true, or not zero. A missing value is an error.
---```lua
---print(matrix { { 1, 2 }, { 3, 0 / 0 } }:isfinite():all(2))
---```
---@param dim? costate.Dim by default, the whole matrix
---@return any # a boolean, or with `dim` a mask
function Matrix:all(dim)
    dim = along.read("all", along.PLAIN, dim)
    return native.all(self, dim)
end

return Matrix
