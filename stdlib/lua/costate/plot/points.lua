-- The points of a series, as gnuplot reads them.
local matrix = require "costate.matrix"

local points = {}

---A quarter of a usual line's width.
local STRIPS_IN_INCH = 200

---A line that stays in a narrow strip inks only what lies between its extremes there. So of each such run of points,
---keep the first, the last, the lowest and the highest.
---@param strips costate.Matrix the strip of each point; one for all that are not shown
---@param heights costate.Matrix with no NaN
---@return integer[]? positions nil if that would keep too many to gain
local function outline(strips, heights)
    local ends = strips:diff(1):ne(0):find():tolist()
    if 8 * (#ends + 1) > strips.rows then return nil end
    table.insert(ends, strips.rows)
    local kept, first = {}, 1
    for _, last in ipairs(ends) do
        local run = heights(("%d:%d"):format(first, last))
        local low, high = first - 1 + run:argmin(), first - 1 + run:argmax()
        for _, position in ipairs { first, math.min(low, high), math.max(low, high), last } do
            if position ~= kept[#kept] then kept[#kept + 1] = position end
        end
        first = last + 1
    end
    return kept
end

---@param one costate.PlottedSeries
---@param x costate.Scale
---@param y costate.Scale
---@param inches number the width of the panel
---@return string? source the start of a plot clause; nil if nothing shows
---@return string? bytes to follow the plot command
function points.encode(one, x, y, inches)
    local shown = x:shown(one.x) & y:shown(one.y)
    if not shown:any() then return nil end
    local columns, count = { shown:where(one.x, x.low), shown:where(one.y, 0 / 0) }, STRIPS_IN_INCH * inches
    if one.error then
        local bars = one.error:isfinite():where(one.error:abs(), 0)
        columns[3], columns[4] = (columns[2] - bars):maximum(y.low), columns[2] + bars
    end
    local rows = matrix.hcat(columns)
    if one.line and not (one.marker or one.error) and rows.rows > 8 * count then
        local strips = shown:where((x:shares(columns[1]) * count):floor():clip(-1, count), -2)
        local kept = outline(strips, shown:where(one.y, 0))
        rows = kept and rows:row(kept) or rows
    end
    -- A NaN breaks the curve.
    return ('"-" binary record=%d format="%s" using %s'):format(rows.rows, ("%float64"):rep(rows.cols),
        one.error and "1:2:3:4" or "1:2"), rows.T:tobytes()
end

return points
