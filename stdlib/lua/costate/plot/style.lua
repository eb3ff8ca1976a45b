-- Colours, dashes and markers, and their gnuplot spellings.
local check = require "costate.check"
local suggest = require "costate.suggest"

local style = {}

-- Okabe and Ito's palette, which stays distinct under the common forms of colour blindness.
local COLORS = {
    blue = "#0072B2", red = "#D55E00", green = "#009E73", purple = "#CC79A7", orange = "#E69F00",
    sky = "#56B4E9", black = "#000000", yellow = "#F0E442", grey = "#808080", gray = "#808080", white = "#FFFFFF",
}
local CYCLE = { "blue", "red", "green", "purple", "orange", "sky", "black" }

style.CYCLE_LENGTH = #CYCLE
style.DASH_CYCLE = { "solid", "dashed", "dotted", "dashdot" }
style.DASHES = { solid = "solid", dashed = "(8,6)", dotted = "(2,5)", dashdot = "(8,5,2,5)" }
style.MARKERS = {
    plus = 1, cross = 2, ["open square"] = 4, square = 5, ["open circle"] = 6, circle = 7,
    ["open triangle"] = 8, triangle = 9, ["open diamond"] = 12, diamond = 13,
}

-- Samples of viridis, and of ColorBrewer's red-blue scale. Both suit colour-blind readers.
style.COLOR_MAPS = {
    sequential = { "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725" },
    diverging = { "#053061", "#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b", "#67001f" },
    grey = { "#000000", "#ffffff" },
}

---A place in the palette, a name or "#rrggbb", as "#rrggbb".
---@type costate.Check
function style.check_color(where, name, value)
    if type(value) == "number" then return COLORS[CYCLE[(check.count(where, name, value) - 1) % #CYCLE + 1]] end
    if type(value) == "string" and value:find("^#%x%x%x%x%x%x$") then return value end
    return COLORS[value] or check.fail('%s: %s must be a number, "#rrggbb" or a colour\'s name, but is %s; %s',
        where, name, tostring(value), suggest.hint(value, suggest.names(COLORS)))
end

style.check_dash = check.one_of(table.unpack(style.DASH_CYCLE))
style.check_marker = check.one_of(table.unpack(suggest.names(style.MARKERS)))
style.check_color_map = check.one_of(table.unpack(suggest.names(style.COLOR_MAPS)))

---Text for a figure. A number is accepted as its own label.
---@type costate.Check
function style.check_text(where, name, value)
    if type(value) == "number" then return require("costate.text").number(value) end
    if not utf8.len(check.string(where, name, value)) then check.fail("%s: %s is not valid UTF-8 text", where, name) end
    return value
end

return style
