-- Assembles the matrix type from its C modules. stdlib/lua/meta documents what is written in C.
local class = require "costate.class"
local construct = require "costate.native.construct"
local files = require "costate.files"
local index = require "costate.native.index"
local native = require "costate.native.matrix"
local shape = require "costate.matrix.shape"

---@param target table
---@param source table
local function include(target, source)
    for name, value in pairs(source) do target[name] = value end
end

local methods = {
    copy = construct.copy,
    totable = construct.totable,
    tolist = construct.tolist,
    tobytes = construct.tobytes,
    set = index.set,
    row = index.row,
    col = index.col,
}
include(methods, shape.methods)
include(methods, require "costate.matrix.elementwise")
include(methods, require "costate.matrix.linalg")
include(methods, require "costate.matrix.reduce")
include(methods, require "costate.matrix.statistics")
include(methods, require "costate.matrix.order")
include(methods, files.methods)

local FIELDS = { rows = true, cols = true, T = true }
setmetatable(methods, { __index = function(_, key) return class.missing("a matrix", key, methods, FIELDS) end })

local metatable = native.metatable
include(metatable, require "costate.native.operators")
include(metatable, index.metamethods(methods))
metatable.methods = methods
require "costate.matrix.metamethods"

---@type costate.matrix
local matrix = {
    zeros = construct.zeros,
    ones = construct.ones,
    full = construct.full,
    range = construct.range,
    eye = construct.eye,
    linspace = construct.linspace,
    logspace = construct.logspace,
    frombytes = construct.frombytes,
    is = native.is,
    is_mask = native.is_mask,
}
include(matrix, shape.functions)
include(matrix, files.functions)
-- matrix.det(A) is A:det(), and also takes a table.
include(matrix, methods)

return class.module("matrix", matrix, function(value)
    return native.is(value) and construct.copy(value) or native.convert("matrix", "the argument", value)
end)
