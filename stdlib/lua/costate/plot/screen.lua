-- A figure in the terminal: a picture where the terminal plainly takes one, and text elsewhere.
local check = require "costate.check"
local color = require "costate.color"
local gnuplot = require "costate.plot.gnuplot"
local system = require "costate.native.system"

local screen = {}

local WIDTH_OFF_TERMINAL, PICTURE_DPI, PIXELS_PER_COLUMN = 80, 120, 8
local COLUMNS_PER_INCH, FEWEST_COLUMNS, MOST_ROWS, FEWEST_ROWS, KITTY_CHUNK = 20, 24, 40, 18, 4096

-- By TERM or TERM_PROGRAM.
local PROTOCOLS = {
    ["xterm-kitty"] = "kitty", ["xterm-ghostty"] = "kitty", ["iTerm.app"] = "iterm", WezTerm = "iterm",
    foot = "sixel", ["foot-extra"] = "sixel", mlterm = "sixel",
}

---@return string?
local function protocol()
    local terminal = os.getenv("TERM") or ""
    -- A multiplexer inherits the variables of a terminal whose pictures it does not pass on.
    if not color.enabled() or os.getenv("TMUX") or terminal:find("^screen") or terminal:find("^tmux") then return end
    return PROTOCOLS[terminal] or PROTOCOLS[os.getenv("TERM_PROGRAM")]
end

---@param bytes string
---@return string
local function base64(bytes)
    local exit_code, output = system.run(bytes, "base64", "--wrap=0")
    if exit_code ~= 0 then check.fail("show: cannot run base64, which is in the package coreutils") end
    return output
end

---@param png string
---@return string
local function for_kitty(png)
    local data, parts = base64(png), {}
    for at = 1, #data, KITTY_CHUNK do
        table.insert(parts, ("\27_G%sm=%d;%s\27\\"):format(at == 1 and "a=T,f=100,q=2," or "",
            at + KITTY_CHUNK <= #data and 1 or 0, data:sub(at, at + KITTY_CHUNK - 1)))
    end
    return table.concat(parts)
end

---What to print for a figure.
---@param commands string
---@param width number in inches
---@param height number
---@return string
function screen.output(commands, width, height)
    local room, pictures = system.terminal_width(1) or WIDTH_OFF_TERMINAL, protocol()
    if pictures then
        local size = { width = width, height = height, dpi = math.min(PICTURE_DPI, room * PIXELS_PER_COLUMN / width) }
        if pictures == "sixel" then return gnuplot.render("show", commands, "sixel", size) end
        local png = gnuplot.render("show", commands, "png", size)
        if pictures == "kitty" then return for_kitty(png) end
        return ("\27]1337;File=inline=1;size=%d:%s\a"):format(#png, base64(png))
    end
    local columns = math.max(math.min(room - 1, math.floor(width * COLUMNS_PER_INCH)), FEWEST_COLUMNS)
    local rows = math.max(math.min(math.floor(columns * height / width / 2.6), MOST_ROWS), FEWEST_ROWS)
    return require("costate.plot.characters")(commands, color.enabled(), function(adapted)
        return gnuplot.render("show", adapted, "text", { width = columns, height = rows })
    end)
end

return screen
