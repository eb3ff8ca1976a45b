-- A matrix as colours, with a colour bar.
local check = require "costate.check"
local figure = require "costate.plot.figure"
local gnuplot = require "costate.plot.gnuplot"
local native_matrix = require "costate.native.matrix"
local scale = require "costate.plot.scale"
local style = require "costate.plot.style"

local WHERE = "plot.heatmap"

---Row 1 is at the top, as a matrix is written. NaN is left grey.
---@class costate.HeatmapOptions
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field label? string of the colour bar
---@field colors? "sequential"|"diverging"|"grey" by default diverging around zero if there are both signs
---@field limits? number[] {low, high} of the colour bar (default: to fit the entries)
---@field row_labels? string[]
---@field col_labels? string[]
---@field width? number in inches (default 4.4)
---@field height? number in inches (default 3.6)

local OPTIONS = figure.options {
    xlabel = style.check_text,
    ylabel = style.check_text,
    label = style.check_text,
    colors = style.check_color_map,
    limits = check.range,
    row_labels = check.table,
    col_labels = check.table,
}

---@param A costate.Matrix
---@param options table
---@return string
local function color_commands(A, options)
    local low, high = scale.extent(A, A:isfinite())
    if low > high then low, high = 0, 0 end
    if options.limits then low, high = options.limits[1], options.limits[2] end
    local map = options.colors or (low < 0 and high > 0 and "diverging" or "sequential")
    if map == "diverging" and not options.limits then low, high = math.min(low, -high), math.max(high, -low) end
    if high - low <= 1e-12 * math.abs(high) then
        local pad = high == 0 and 1 or math.abs(high) / 10
        low, high = low - pad, high + pad
    end
    local stops = {}
    for position, color in ipairs(style.COLOR_MAPS[map]) do stops[position] = ('%d "%s"'):format(position, color) end
    return ("set cbrange [%.17g:%.17g]\nset cbtics %s\nset palette defined (%s)")
        :format(low, high, scale.round_ticks(low, high), table.concat(stops, ", "))
end

---@param self costate.Figure
---@param box costate.PanelBox
---@return string
local function draw(self, box)
    local options, A = self._options, self._content
    local lines = figure.begin_panel(options, box)
    local ratio = A.rows / A.cols
    table.insert(lines, ("set xrange [0.5:%.1f]\nset yrange [%.1f:0.5]"):format(A.cols + 0.5, A.rows + 0.5))
    if ratio > 0.5 and ratio < 2 then table.insert(lines, ("set size ratio %g"):format(ratio)) end
    table.insert(lines, options.col_labels and figure.named_ticks("x", "col_labels", options.col_labels, box.width - 1)
        or "set xtics " .. scale.round_ticks(1, A.cols, 1))
    table.insert(lines, options.row_labels and figure.named_ticks("y", "row_labels", options.row_labels, box.height)
        or "set ytics " .. scale.round_ticks(1, A.rows, 1))
    table.insert(lines, color_commands(A, options))
    if options.label then table.insert(lines, ("set cblabel %s noenhanced"):format(gnuplot.quote(options.label))) end
    table.insert(lines, 'set object rectangle from graph 0,0 to graph 1,1 behind fc rgb "#bbbbbb" fs solid noborder')

    -- gnuplot needs two pixels each way to know their size, so a single row or column is doubled.
    local across, down = A.cols == 1 and 2 or 1, A.rows == 1 and 2 or 1
    local pixels = A:tile(down, across).T:tobytes()
    local layout = ("array=(%d,%d) dx=%g dy=%g origin=(%g,%g)")
        :format(A.cols * across, A.rows * down, 1 / across, 1 / down, 0.5 + 0.5 / across, 0.5 + 0.5 / down)
    table.insert(lines, 'plot "-" binary ' .. layout .. ' format="%float64" notitle with image\n' .. pixels)
    return table.concat(lines, "\n")
end

---@param A costate.MatrixLike
---@param given? costate.HeatmapOptions
---@return costate.Figure
return function(A, given)
    A = native_matrix.convert(WHERE, "A", A)
    if A.rows == 0 or A.cols == 0 then check.mismatch(WHERE, "A", "a matrix with entries", A) end
    local options = check.options(WHERE, given, OPTIONS)
    for name, count in pairs { row_labels = A.rows, col_labels = A.cols } do
        if options[name] and #options[name] ~= count then
            check.fail("%s: %s has %d entries, but A is %dx%d", WHERE, name, #options[name], A.rows, A.cols)
        end
    end
    return figure.new(draw, options, A:copy(), 4.4, 3.6)
end
