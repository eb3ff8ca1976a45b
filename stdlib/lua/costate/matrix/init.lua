-- Assembles the matrix type from its C modules. stdlib/lua/meta/matrix.lua documents it.
local class = require "costate.class"
local construct = require "costate.native.construct"
local linalg = require "costate.native.linalg"
local native = require "costate.native.matrix"

---@param target table
---@param source table
local function include(target, source)
    for name, value in pairs(source) do target[name] = value end
end

local methods = {
    copy = construct.copy,
    diag = construct.diag,
    totable = construct.totable,
    tolist = construct.tolist,
    tobytes = construct.tobytes,
}
include(methods, linalg)

local FIELDS = { rows = true, cols = true, T = true }
setmetatable(methods, { __index = function(_, key) return class.missing("a matrix", key, methods, FIELDS) end })

local metatable = native.metatable
include(metatable, require "costate.native.operators")
include(metatable, require("costate.native.index").metamethods(methods))
metatable.methods = methods
function metatable.__tostring(A) return require("costate.matrix.format")(A) end

---@type costate.matrix
local matrix = {
    zeros = construct.zeros,
    ones = construct.ones,
    eye = construct.eye,
    linspace = construct.linspace,
    logspace = construct.logspace,
    frombytes = construct.frombytes,
    is = native.is,
}
-- matrix.det(A) is A:det(), and also takes a table.
include(matrix, methods)

return class.module("matrix", matrix, function(value)
    return native.is(value) and construct.copy(value) or native.convert("matrix", "the argument", value)
end)
