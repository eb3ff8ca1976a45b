-- The figure type: what every kind of plot returns, and how it reaches a file.
local access = require "costate.access"
local check = require "costate.check"
local class = require "costate.class"
local gnuplot = require "costate.plot.gnuplot"
local style = require "costate.plot.style"
local system = require "costate.native.system"

local figure = {}

---A panel's size in inches, and its place as shares of the page.
---@class costate.PanelBox
---@field width number
---@field height number
---@field left number
---@field bottom number
---@field across number
---@field up number

---A drawing. Nothing is drawn until it is saved or rendered.
---@class costate.Figure
---@field width number in inches
---@field height number in inches
---@field _draw fun(self: costate.Figure, box: costate.PanelBox): string
---@field _add? fun(self: costate.Figure, where: string, series: table)
---@field _options table
---@field _content any
local Figure = {}
local metatable = class.new("figure", Figure)

figure.methods = Figure
figure.check = check.instance(metatable, "plot")

local MOST_PIXELS, TICK_INCHES, LETTER_INCHES = 20000, 0.15, 0.08

---The options that every figure takes, with some of its own.
---@param own table<string, costate.Check>
---@return table<string, costate.Check>
function figure.options(own)
    own.title, own.width, own.height = style.check_text, check.positive, check.positive
    return own
end

---@param draw fun(self: costate.Figure, box: costate.PanelBox): string the gnuplot commands
---@param options table
---@param content any
---@param width number unless the options say otherwise
---@param height number
---@return costate.Figure
function figure.new(draw, options, content, width, height)
    return setmetatable({
        width = options.width or width, height = options.height or height,
        _draw = draw, _options = options, _content = content,
    }, metatable)
end

---Commands that start a panel with axes.
---@param options table
---@param box costate.PanelBox
---@return string[]
function figure.begin_panel(options, box)
    local lines = {
        "reset",
        "set encoding utf8",
        "set minussign",
        ("set origin %g,%g\nset size %g,%g"):format(box.left, box.bottom, box.across, box.up),
        "set tics out nomirror scale 0.6,0.3",
    }
    for _, name in ipairs { "title", "xlabel", "ylabel" } do
        if options[name] then
            table.insert(lines, ("set %s %s noenhanced"):format(name, gnuplot.quote(options[name])))
        end
    end
    return lines
end

---A command that names the ticks at 1, 2, …, leaving some out if they would crowd.
---@param axis "x"|"y"
---@param option string the option's name, for errors
---@param names any[]
---@param inches number the length of the axis
---@return string
function figure.named_ticks(axis, option, names, inches)
    local ticks, letters = {}, 0
    for position = 1, #names, math.max(1, math.ceil(#names * TICK_INCHES / math.max(inches - 1.2, 1))) do
        local name = style.check_text("plot", ("%s[%d]"):format(option, position), names[position])
        letters = math.max(letters, utf8.len(name) or 0)
        -- gnuplot takes a tick's label for a printf format.
        table.insert(ticks, ("%s %d"):format(gnuplot.quote((name:gsub("%%", "%%%%"))), position))
    end
    local crowded = axis == "x" and #ticks * (letters + 1) * LETTER_INCHES > inches - 1
    return ("set %stics (%s) noenhanced%s")
        :format(axis, table.concat(ticks, ", "), crowded and " rotate by 90 right" or "")
end

---@class costate.RenderOptions
---@field width? number in inches (default: the figure's own)
---@field height? number in inches
---@field dpi? number of a PNG (default 200)

local RENDER_OPTIONS = { width = check.positive, height = check.positive, dpi = check.positive }

---@param self costate.Figure
---@param width number in inches
---@param height number
---@return string commands
local function page(self, width, height)
    local box = { width = width, height = height, left = 0, bottom = 0, across = 1, up = 1 }
    return ("set multiplot\n%s\nunset multiplot"):format(self:_draw(box))
end

---@param where string
---@param self costate.Figure
---@param format string
---@param options? costate.RenderOptions
---@return string
local function render(where, self, format, options)
    figure.check(where, "self", self)
    local size = check.options(where, options, RENDER_OPTIONS)
    size.width, size.height, size.dpi = size.width or self.width, size.height or self.height, size.dpi or 200
    if math.max(size.width, size.height) * size.dpi > MOST_PIXELS or math.min(size.width, size.height) < 1 then
        check.fail("%s: a figure of %g x %g inches at %g dpi is outside the limits of 1 inch to %d pixels a side",
            where, size.width, size.height, size.dpi, MOST_PIXELS)
    end
    return gnuplot.render(where, page(self, size.width, size.height), format, size)
end

local check_format = check.one_of("svg", "png", "pdf")

---The bytes of the figure's file.
---```lua
---print(#plot.lines { y = { 1, 4, 9 } }:render("svg"))
---```
---@param format "svg"|"png"|"pdf"
---@param options? costate.RenderOptions
---@return string
function Figure:render(format, options)
    return render("render", self, check_format("render", "format", format), options)
end

---Writes the figure, in the format that the name ends in. An old file is replaced only by a whole new one.
---```lua
---plot.lines { y = { 1, 4, 9 } }:save("squares.png")
---```
---@param path string ending in .svg, .png or .pdf
---@param options? costate.RenderOptions
---@return string path
function Figure:save(path, options)
    local format = (check.path("save", "path", path):match("%.(%w+)$") or ""):lower()
    if not gnuplot.supports(format) then check.fail("save: %s must end in .svg, .png or .pdf", path) end
    local bytes = render("save", self, format, options)
    local saved, cause = system.replace_file(access.path("save", path, "write"), bytes)
    if not saved then check.fail("save: cannot write %s: %s", path, cause) end
    return path
end

---Draws the figure in the terminal: as a picture in kitty, Ghostty, iTerm2, WezTerm, foot and mlterm, and elsewhere as
---text. The REPL does this for every figure that it prints.
---```lua
---plot.lines { y = { 1, 4, 9 } }:show()
---```
function Figure:show()
    figure.check("show", "self", self)
    print(require("costate.plot.screen").output(page(self, self.width, self.height), self.width, self.height))
end

---Adds series to a figure from plot.lines or plot.scatter.
---```lua
---local figure = plot.lines { xlabel = "λ" }
---for n = 1, 3 do figure:add { x = { 0, 1 }, y = { 0, n }, label = "n = " .. n } end
---```
---@param ... costate.Series
---@return costate.Figure self
function Figure:add(...)
    figure.check("add", "self", self)
    if not self._add then check.fail("add: only a figure from plot.lines or plot.scatter takes series") end
    for position = 1, select("#", ...) do self:_add("add", check.table("add", "a series", (select(position, ...)))) end
    return self
end

---@private
---@return string
function Figure:describe()
    return ('figure of %g x %g inches; see it with :show(), or write it with :save("name.png")')
        :format(self.width, self.height)
end

return figure
