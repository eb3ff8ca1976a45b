-- Rearrangements that are written on the C ones, which stdlib/lua/meta/shape.lua documents.
local along = require "costate.matrix.along"
local check = require "costate.check"
local construct = require "costate.native.construct"
local native = require "costate.native.shape"

---@class costate.matrix
local matrix = { hcat = native.hcat, vcat = native.vcat, blockdiag = native.blockdiag }

---A matrix from rows of blocks.
---```lua
---local I, O = matrix.eye(2), matrix.zeros(2)
---print(matrix.block { { O, I }, { -I, O } })
---```
---@param blocks costate.MatrixLike[][]
---@return costate.Matrix
function matrix.block(blocks)
    local strips = {}
    for i = 1, #check.table("matrix.block", "blocks", blocks) do
        strips[i] = native.hcat(check.table("matrix.block", "row " .. i, blocks[i]))
    end
    return native.vcat(strips)
end

---@class costate.Matrix
local Matrix = {}

for _, name in ipairs { "kron", "tile", "diag", "diagonal", "triu", "tril", "find" } do
    Matrix[name] = native[name]
end

---@class costate.OrderOptions
---@field order? "columns"|"rows" read and fill column by column, as MATLAB does (the default), or row by row, as NumPy does

local ORDER = { order = check.one_of("columns", "rows") }

---The same entries in another shape, column after column. One size may be −1, for whatever fits.
---```lua
---print(matrix.range(1, 6):reshape(2, 3), matrix.range(1, 6):reshape(2, -1, { order = "rows" }))
---```
---@param rows integer
---@param cols integer
---@param options? costate.OrderOptions
---@return costate.Matrix
function Matrix:reshape(rows, cols, options)
    local reshaped = native.reshape(self, rows, cols)
    if options == nil or check.options("reshape", options, ORDER).order ~= "rows" then return reshaped end
    return native.reshape(along.matrix("reshape", self).T, reshaped.cols, reshaped.rows).T
end

---All the entries as one column, column after column: vec(A).
---```lua
---print(matrix { { 1, 2 }, { 3, 4 } }:flatten())
---```
---@param options? costate.OrderOptions
---@return costate.Matrix
function Matrix:flatten(options) return Matrix.reshape(self, -1, 1, options) end

---The numbers of rows and columns.
---```lua
---print(matrix.zeros(2, 3):size())
---```
---@param dim? costate.Dim for one of them alone
---@return integer rows
---@return integer? cols
function Matrix:size(dim)
    local A = along.matrix("size", self)
    if dim == nil then return A.rows, A.cols end
    return along.dim("size", "dim", dim) == 1 and A.rows or A.cols
end

---@param A costate.Matrix
---@param dim costate.Dim
---@param positions costate.Matrix
---@return costate.Matrix
local function take(A, dim, positions) return dim == 1 and A:row(positions) or A:col(positions) end

---The rows (`dim` 1) or the columns (`dim` 2) in reverse order.
---```lua
---print(matrix { 1, 2, 3 }:flip())
---```
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:flip(dim)
    local A, lines = along.lines("flip", along.PLAIN, self, dim)
    return take(A, lines, construct.range(A:size(lines), 1, -1))
end

---The rows (`dim` 1) or the columns (`dim` 2) moved on by `shift` places, the last coming round to the front.
---```lua
---print(matrix { 1, 2, 3 }:roll(1))
---```
---@param shift integer
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:roll(shift, dim)
    local A, lines = along.lines("roll", along.PLAIN, self, dim)
    local count = A:size(lines)
    local kept = count - check.integer("roll", "shift", shift) % math.max(count, 1)
    return take(A, lines, native.vcat(construct.range(kept + 1, count), construct.range(1, kept)))
end

---The matrix without some rows (`dim` 1) or columns (`dim` 2).
---```lua
---print(matrix.eye(3):without({ 1, 3 }, 2))
---```
---@param positions costate.Selection
---@param dim? costate.Dim only a vector may leave it out
---@return costate.Matrix
function Matrix:without(positions, dim)
    local A, lines = along.lines("without", along.PLAIN, self, dim)
    return take(A, lines, construct.zeros(A:size(lines), 1):set(positions, 1):eq(0))
end

return { functions = matrix, methods = Matrix }
