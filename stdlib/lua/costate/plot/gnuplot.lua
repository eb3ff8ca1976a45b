-- Runs gnuplot on a script, and quotes text for it.
local check = require "costate.check"
local system = require "costate.native.system"

local gnuplot = {}

---The only way in which users' text enters a script. gnuplot runs backticks and expands macros before it reads a
---string, so every byte goes as an octal escape. Follow the result with `noenhanced`.
---@param text string
---@return string
function gnuplot.quote(text)
    local escaped = text:gsub("[\0-\9\11-\31]", " ")
        -- gnuplot reads \U+03BB and, in SVG, &#x3BB; as a code point. An invisible word joiner stops that.
        :gsub("\\U%+", "\\\u{2060}U+"):gsub("&#", "&\u{2060}#")
        :gsub(".", function(byte) return ("\\%03o"):format(byte:byte()) end)
    return '"' .. escaped .. '"'
end

local FONT, POINTS = "DejaVu Sans", 9

-- Each makes a font point and a line width of 1 the same size on paper.
local TERMINALS = {
    png = function(width, height, dpi)
        return ("pngcairo size %.0f,%.0f fontscale %g linewidth %g pointscale %g dashlength %g")
            :format(width * dpi, height * dpi, dpi / 96, dpi / 96, dpi / 96, 2.4)
    end,
    pdf = function(width, height)
        return ("pdfcairo size %gin,%gin fontscale 0.75 linewidth 0.75 pointscale 0.75 dashlength 2.4")
            :format(width, height)
    end,
    svg = function(width, height)
        return ("svg size %.0f,%.0f fontscale %g dashlength 1.1"):format(width * 96, height * 96, 96 / 72)
    end,
}

---@param format string
---@param size table
---@return string
local function terminal(format, size)
    if format == "text" then return ("dumb size %d,%d ansirgb"):format(size.width, size.height) end
    local device = format == "sixel" and ("sixelgd truecolor size %.0f,%.0f fontscale %g")
        :format(size.width * size.dpi, size.height * size.dpi, size.dpi / 96)
        or TERMINALS[format](size.width, size.height, size.dpi)
    return ('%s enhanced rounded background "white" font "%s,%d"'):format(device, FONT, POINTS)
end

---@param format string of a file
---@return boolean
function gnuplot.supports(format)
    return TERMINALS[format] ~= nil
end

---@param where string
---@param commands string
---@param format "png"|"pdf"|"svg"|"sixel"|"text"
---@param size {width: number, height: number, dpi?: number} in inches, or for text in characters
---@return string bytes
function gnuplot.render(where, commands, format, size)
    local script = ("set encoding utf8\nset terminal %s\n%s\n"):format(terminal(format, size), commands)
    -- -d leaves out the user's start-up file, so that a figure is the same everywhere. Only a script that is
    -- named ends at its first error; otherwise the binary data after a failed command would be read as commands.
    local exit_code, output, complaints = system.run(script, "gnuplot", "-d", "/dev/stdin")
    if not exit_code then
        check.fail("%s: cannot run gnuplot (%s); on Debian or Ubuntu, install the package gnuplot-nox", where, output)
    end
    if exit_code ~= 0 or output == "" then
        check.fail("%s: gnuplot failed: %s", where, complaints:match("line %d+: ([^\n]*)%s*$") or complaints)
    end
    if format ~= "svg" then return output end
    -- Viewers would blur the cells of a heat map.
    return (output:gsub("<image ", "<image image-rendering='optimizeSpeed' style='image-rendering:pixelated' "))
end

return gnuplot
