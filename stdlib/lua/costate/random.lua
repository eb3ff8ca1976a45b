-- Seeded random streams. stdlib/lua/meta/random.lua documents the methods that are written in C.
local class = require "costate.class"
local native = require "costate.native.random"

---@class costate.Random
local Random = {
    split = native.split,
    uniform = native.uniform,
    normal = native.normal,
    integer = native.integer,
    permutation = native.permutation,
    orthogonal = native.orthogonal,
}

native.metatable.methods = Random
native.metatable.__index = class.module("a random stream", Random)
function native.metatable.__tostring() return "random stream" end

local random = {}

---A stream of random numbers. The same seed gives the same numbers on every machine.
---```lua
---local rng = random.new(1)
---print(rng:normal(2, 3), rng:uniform())
---```
---@param seed? integer by default, one drawn from `math.random`
---@return costate.Random
function random.new(seed)
    return native.new(seed == nil and math.random(0) or seed)
end

return class.module("random", random)
