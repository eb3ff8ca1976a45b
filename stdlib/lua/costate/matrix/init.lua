-- Assembles the matrix type from its C modules. stdlib/lua/meta documents what is written in C.
local check = require "costate.check"
local class = require "costate.class"
local construct = require "costate.native.construct"
local files = require "costate.files"
local index = require "costate.native.index"
local native = require "costate.native.matrix"
local shape = require "costate.matrix.shape"

local methods = {
    copy = construct.copy,
    totable = construct.totable,
    tolist = construct.tolist,
    tobytes = construct.tobytes,
    set = index.set,
    row = index.row,
    col = index.col,
}
check.merge(methods, shape.methods, require "costate.matrix.elementwise", require "costate.matrix.linalg",
    require "costate.matrix.reduce", require "costate.matrix.statistics", require "costate.matrix.order", files.methods)

local FIELDS = { rows = true, cols = true, T = true }
setmetatable(methods, { __index = function(_, key) return class.missing("a matrix", key, methods, FIELDS) end })

local metatable = native.metatable
check.merge(metatable, require "costate.native.operators", index.metamethods(methods))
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
check.merge(matrix, shape.functions, files.functions)
-- matrix.det(A) is A:det(), and also takes a table.
check.merge(matrix, methods)

return class.module("matrix", matrix, function(value)
    return native.is(value) and construct.copy(value) or native.convert("matrix", "the argument", value)
end)
