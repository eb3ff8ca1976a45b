-- Lines and markers on a pair of axes.
local check = require "costate.check"
local figure = require "costate.plot.figure"
local gnuplot = require "costate.plot.gnuplot"
local legend = require "costate.plot.legend"
local matrix = require "costate.matrix"
local points = require "costate.plot.points"
local scale = require "costate.plot.scale"
local series = require "costate.plot.series"
local style = require "costate.plot.style"

local axes = {}

---The list part holds series. The fields of one series may also stand here directly, and `x` and `data` serve
---every series that lacks them.
---@class costate.AxesOptions: costate.Series
---@field [integer] costate.Series|costate.Values
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field xscale? "linear"|"log" (default "linear")
---@field yscale? "linear"|"log" (default "linear")
---@field xlim? number[] {low, high} (default: to fit the data)
---@field ylim? number[] {low, high} (default: to fit the data)
---@field xticks? string[] names for x = 1, 2, …
---@field legend? string|boolean "top left", "bottom right" and so on, "outside", "below" or false (default: where it covers nothing)
---@field grid? boolean light lines at the ticks (default false)
---@field equal? boolean the same length for a unit on both axes (default false)
---@field width? number in inches (default 4.8)
---@field height? number in inches (default 3.4)

local check_scale = check.one_of("linear", "log")

axes.OPTIONS = figure.options {
    xlabel = style.check_text,
    ylabel = style.check_text,
    xscale = check_scale,
    yscale = check_scale,
    xlim = check.range,
    ylim = check.range,
    xticks = check.table,
    legend = legend.check,
    grid = check.boolean,
    equal = check.boolean,
}

local ALL_OPTIONS = check.merge({}, series.OPTIONS, axes.OPTIONS)

---@param one costate.PlottedSeries
---@return string
local function plot_clause(one)
    local marker = one.marker or ((not one.line or one.x.rows == 1 or one.error) and "circle")
    local kind = one.error and (one.line and "yerrorlines" or "yerrorbars")
        or one.line and (marker and "linespoints" or "lines") or "points"
    local clause = ('with %s linecolor rgb "%s" linewidth %g')
        :format(kind, one.color, one.width or (one.line and 1.5 or 1))
    if one.line then clause = ("%s dashtype %s"):format(clause, style.DASHES[one.dash]) end
    if marker then
        clause = ("%s pointtype %d pointsize %g"):format(clause, style.MARKERS[marker], 0.8 * (one.size or 1))
    end
    return ("%s %s"):format(one.label and "title " .. gnuplot.quote(one.label) .. " noenhanced" or "notitle", clause)
end

---@param all costate.PlottedSeries[]
---@return costate.Matrix[] xs
---@return costate.Matrix[] ys with the ends of the error bars
local function values_on_axes(all, log_y)
    local xs, ys = {}, {}
    for _, one in ipairs(all) do
        table.insert(xs, one.x)
        table.insert(ys, one.y)
        if one.error then
            local whole = one.y:isfinite() & one.error:isfinite()
            local middles, bars = one.y[whole], one.error[whole]
            local ends = matrix.vcat(middles - bars, middles + bars)
            table.insert(ys, log_y and ends[ends:gt(0)] or ends)
        end
    end
    return xs, ys
end

---@param self costate.Figure
---@param box costate.PanelBox
---@return string
local function draw(self, box)
    local options, all = self._options, self._content
    local xs, ys = values_on_axes(all, options.yscale == "log")
    if options.xticks then table.insert(xs, matrix { 0.6, #options.xticks + 0.4 }) end
    local x, y = scale.new("x", options.xscale, options.xlim, xs), scale.new("y", options.yscale, options.ylim, ys)

    local lines = figure.begin_panel(options, box)
    table.insert(lines, "set border 3 linewidth 0.8\nset clip two\nset errorbars 0.6")
    table.insert(lines, x:commands("x"))
    table.insert(lines, y:commands("y"))
    table.insert(lines, legend.commands(options.legend, all, x, y, box))
    if options.xticks then table.insert(lines, figure.named_ticks("x", "xticks", options.xticks, box.width)) end
    if options.grid then table.insert(lines, 'set grid back linetype 1 linecolor rgb "#dddddd" linewidth 0.6') end
    if options.equal then table.insert(lines, "set size ratio -1") end

    local clauses, data = {}, {}
    for _, one in ipairs(all) do
        local source, bytes = points.encode(one, x, y, box.width)
        data[#data + 1] = bytes
        -- A series with nothing to show still explains its style in the legend.
        if source or one.label then table.insert(clauses, (source or "keyentry") .. " " .. plot_clause(one)) end
    end
    table.insert(clauses, "NaN notitle")
    table.insert(lines, "plot " .. table.concat(clauses, ", "))
    table.insert(lines, table.concat(data))
    return table.concat(lines, "\n")
end

---@param self costate.Figure
---@param where string
---@param given table
local function add(self, where, given)
    local options, merged = self._options, check.merge({}, given)
    merged.data = merged.data or options.data
    if not merged[2] then merged.x = merged.x or options.x end
    for _, one in ipairs(series.read(where, merged)) do
        local round = 0
        if not one.color then
            options.colors_used = (options.colors_used or 0) + 1
            one.color = style.check_color(where, "color", options.colors_used)
            round = (options.colors_used - 1) // style.CYCLE_LENGTH
        end
        one.dash = one.dash or style.DASH_CYCLE[round % #style.DASH_CYCLE + 1]
        if one.line == nil then one.line = options.joins end
        table.insert(self._content, one)
    end
end

---@param where string
---@param joins boolean
---@param given any
---@return costate.Figure
function axes.new(where, joins, given, ...)
    if select("#", ...) > 0 then
        check.fail("%s takes one table, as in %s { x = xs, y = ys, xlabel = \"t\" }", where, where)
    end
    local options = check.options(where, matrix.is(given) and { y = given } or given, ALL_OPTIONS, check.any)
    if type(options[1]) == "number" then options = { y = given } end
    options.joins = joins
    local self = figure.new(draw, options, {}, 4.8, 3.4)
    self._add = add

    local first = options[1]
    local holds_series = type(first) == "table" and type(first[1]) ~= "number" and next(first) ~= nil
    if options.y or (first and not holds_series) then
        local direct = holds_series and {} or table.move(options, 1, #options, 1, {})
        for name in pairs(series.OPTIONS) do
            if not axes.OPTIONS[name] then direct[name] = options[name] end
        end
        add(self, where, direct)
    end
    for position = 1, holds_series and #options or 0 do
        add(self, where, check.table(where, "series " .. position, options[position]))
    end
    return self
end

return axes
