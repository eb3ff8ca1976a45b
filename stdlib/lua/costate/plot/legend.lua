-- Where a legend goes.
local check = require "costate.check"
local matrix = require "costate.matrix"
local text = require "costate.text"

local legend = {}

-- Each place, as the share of the free room that lies to its left and below it.
local PLACES = {
    { "top right", 1, 1 }, { "top left", 0, 1 }, { "bottom right", 1, 0 }, { "bottom left", 0, 0 },
    { "center right", 1, 0.5 }, { "center left", 0, 0.5 }, { "top center", 0.5, 1 }, { "bottom center", 0.5, 0 },
}
local CELLS = 32
local ROW_INCHES, LETTER_INCHES, SAMPLE_INCHES, MARGIN_INCHES = 0.19, 0.075, 0.55, 0.7

local names = { "outside", "below" }
for _, place in ipairs(PLACES) do table.insert(names, place[1]) end
local check_name = check.one_of(table.unpack(names))

---@type costate.Check
function legend.check(where, name, value)
    if type(value) == "boolean" then return value end
    return check_name(where, name, value)
end

---@param axis costate.Scale
---@param values costate.Matrix
---@param shown costate.Matrix
---@return costate.Matrix
local function cells(axis, values, shown)
    return axis:shares(shown:where(values, axis.low)):clip(-1, 2) * CELLS
end

---The cells of a coarse grid over the axes that hold ink.
---@param all costate.PlottedSeries[]
---@param x costate.Scale
---@param y costate.Scale
---@return table<integer, boolean>
local function inked_cells(all, x, y)
    local inked = {}
    for _, series in ipairs(all) do
        local last_u, last_v
        local sampled = matrix.range(1, series.x.rows, series.x.rows // 2000 + 1)
        local xs, ys = series.x:row(sampled), series.y:row(sampled)
        local shown = x:shown(xs) & y:shown(ys)
        local us, vs = cells(x, xs, shown), cells(y, ys, shown)
        for i = 1, shown.rows do
            local u, v
            if shown(i) then
                u, v = us(i), vs(i)
                local du, dv = 0, 0
                if series.line and last_u then du, dv = last_u - u, last_v - v end
                local steps = math.floor(math.max(math.abs(du), math.abs(dv))) + 1
                for step = 0, steps - 1 do
                    local column, row = math.floor(u + du * step / steps), math.floor(v + dv * step / steps)
                    if column >= 0 and column < CELLS then inked[column + row * CELLS] = true end
                end
            end
            last_u, last_v = u, v
        end
    end
    return inked
end

---@param all costate.PlottedSeries[]
---@return integer rows
---@return number inches the width of the longest entry
local function measure(all)
    local rows, letters = 0, 0
    for _, series in ipairs(all) do
        if series.label then rows, letters = rows + 1, math.max(letters, text.width(series.label)) end
    end
    return rows, SAMPLE_INCHES + letters * LETTER_INCHES
end

---The first place that covers no data, or else outside the axes.
---@param all costate.PlottedSeries[]
---@param x costate.Scale
---@param y costate.Scale
---@param box costate.PanelBox
---@return string
local function free_place(all, x, y, box)
    local rows, inches = measure(all)
    local outside = inches > 0.35 * box.width and "below" or "outside"
    local width = math.ceil(CELLS * inches / math.max(box.width - MARGIN_INCHES, 0.1))
    local height = math.ceil(CELLS * (rows + 0.6) * ROW_INCHES / math.max(box.height - MARGIN_INCHES, 0.1))
    if width > CELLS or height > CELLS then return outside end
    local inked = inked_cells(all, x, y)
    for _, place in ipairs(PLACES) do
        local left, bottom = math.floor(place[2] * (CELLS - width)), math.floor(place[3] * (CELLS - height))
        local covered = false
        for row = bottom, bottom + height - 1 do
            for column = left, left + width - 1 do covered = covered or inked[column + row * CELLS] end
        end
        if not covered then return place[1] end
    end
    return outside
end

---@param place? string|boolean
---@param all costate.PlottedSeries[]
---@param x costate.Scale
---@param y costate.Scale
---@param box costate.PanelBox
---@return string
function legend.commands(place, all, x, y, box)
    if place == false then return "unset key" end
    if type(place) ~= "string" then place = free_place(all, x, y, box) end
    local position = place == "outside" and "outside right top" or place == "below" and "below" or "inside " .. place
    -- gnuplot silently drops a legend that is wider than its panel.
    local points = 9 * math.min(1, 0.8 * box.width / select(2, measure(all)))
    return ('set key %s Left reverse samplen 2.5 spacing 1.15 noenhanced font ",%.1f"'):format(position, points)
end

return legend
