-- Figures side by side, as the panels of one.
local check = require "costate.check"
local figure = require "costate.plot.figure"
local gnuplot = require "costate.plot.gnuplot"

local WHERE, TITLE_INCHES = "plot.grid", 0.35

---The list part holds the figures, row by row.
---@class costate.GridOptions
---@field [integer] costate.Figure
---@field columns? integer by default one row for up to three panels, and about a square for more
---@field title? string
---@field width? number in inches (default: the sum of the panels')
---@field height? number in inches (default: the sum of the rows')

local OPTIONS = figure.options { columns = check.count }

---@param self costate.Figure
---@param box costate.PanelBox
---@return string
local function draw(self, box)
    local options, lines = self._options, {}
    local columns, rows = options.columns, math.ceil(#options / options.columns)
    local free = options.title and 1 - TITLE_INCHES / box.height or 1
    if options.title then
        lines[1] = ("reset\nset encoding utf8\nunset border\nunset tics\nset label %s at screen %g,%g center noenhanced"
            .. ' font ",11"\nplot [0:1][0:1] NaN notitle')
            :format(gnuplot.quote(options.title), box.left + box.across / 2, box.bottom + box.up * (1 + free) / 2)
    end
    for position, panel in ipairs(options) do
        local row, column = (position - 1) // columns, (position - 1) % columns
        local across, up = box.across / columns, box.up * free / rows
        table.insert(lines, panel:_draw {
            width = box.width / columns, height = box.height * free / rows, across = across, up = up,
            left = box.left + column * across, bottom = box.bottom + (rows - 1 - row) * up,
        })
    end
    return table.concat(lines, "\n")
end

---@param given costate.GridOptions
---@return costate.Figure
return function(given)
    local options = check.options(WHERE, given, OPTIONS, figure.check)
    if #options == 0 then check.fail("%s: give at least one figure", WHERE) end
    options.columns = math.min(#options, options.columns
        or (#options <= 3 and #options or math.ceil(math.sqrt(#options))))
    local width, height = 0, 0
    for _, panel in ipairs(options) do width, height = math.max(width, panel.width), math.max(height, panel.height) end
    return figure.new(draw, options, nil, width * options.columns,
        height * math.ceil(#options / options.columns) + (options.title and TITLE_INCHES or 0))
end
