-- Norms, ranks, solves and decompositions that take options. stdlib/lua/meta/linalg.lua has the others.
local check = require "costate.check"
local native = require "costate.native.linalg"

---@class costate.Matrix
local Matrix = {}

---@class costate.RankOptions
---@field rtol? number singular values up to this share of the largest count as zero: max(rows, cols) × 2.2e-16 by default

local RANK = { rtol = check.nonnegative }

---The X of least norm among those that minimize |A X − B|. A may have any shape and rank.
---```lua
---print(matrix { { 1, 1 }, { 1, 2 }, { 1, 3 } }:lstsq { 1, 2, 2 })
---```
---@param B costate.MatrixLike
---@param options? costate.RankOptions
---@return costate.Matrix
function Matrix:lstsq(B, options) return native.lstsq(self, B, options and check.options("lstsq", options, RANK).rtol) end

---@class costate.QrOptions
---@field full? boolean make Q square; by default it has min(rows, cols) columns
---@field pivot? boolean reorder the columns so that R's diagonal falls

local QR = { full = check.boolean, pivot = check.boolean }

---A = Q R, where Q has orthonormal columns and R is upper triangular with no negative entry on its diagonal.
---```lua
---local Q, R = matrix { { 3, 1 }, { 4, 2 }, { 0, 5 } }:qr()
---print(Q, R)
---```
---@param options? costate.QrOptions
---@return costate.Matrix Q
---@return costate.Matrix R
---@return costate.Matrix? order with `pivot`, the columns for which `A:col(order)` is Q R
function Matrix:qr(options)
    if options == nil then return native.qr(self) end
    options = check.options("qr", options, QR)
    return native.qr(self, options.full, options.pivot)
end

return Matrix
