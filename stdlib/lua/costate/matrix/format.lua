-- How a matrix prints: its size, then aligned entries, with the middle left out when it is large.
local native = require "costate.native.matrix"
local system = require "costate.native.system"
local text = require "costate.text"

local MOST_ROWS, MOST_COLS, WIDTH_OFF_TERMINAL = 20, 12, 120

---@param A costate.Matrix
---@param most_cols integer
---@return string
local function body(A, most_cols)
    local rows = {}
    for r, i in ipairs(text.elide(A.rows, MOST_ROWS)) do
        rows[r] = {}
        for c, j in ipairs(text.elide(A.cols, most_cols)) do
            if i and j then
                rows[r][c] = A(i, j)
            else
                rows[r][c] = i and "…" or j and "⋮" or "⋱"
            end
        end
    end
    return text.align(rows)
end

---@param A costate.Matrix
---@return string
return function(A)
    local heading = ("%dx%d %s"):format(A.rows, A.cols, native.is_mask(A) and "mask" or "matrix")
    if A.rows == 0 or A.cols == 0 then return heading end
    local width, most_cols = system.terminal_width(1) or WIDTH_OFF_TERMINAL, math.min(A.cols, MOST_COLS)
    local lines = body(A, most_cols)
    while most_cols > 2 and text.width(lines:match("[^\n]*")) > width do
        most_cols = most_cols - 1
        lines = body(A, most_cols)
    end
    return heading .. "\n" .. lines
end
