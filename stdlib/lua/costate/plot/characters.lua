-- A figure as text. gnuplot's own text draws every line with "+", markers as letters and every heat map cell as "X",
-- but it colours them. So it draws in full colour, and the colours then choose the characters.
local style = require "costate.plot.style"

local MARKERS = {
    plus = "✚", cross = "×", ["open square"] = "□", square = "■", ["open circle"] = "○", circle = "●",
    ["open triangle"] = "△", triangle = "▲", ["open diamond"] = "◇", diamond = "◆",
}
local PENS, SHADES = { "*", "o", "#", "%", "@", "=", "~" }, { "·", "░", "▒", "▓", "█" }
local RESET = "\27[0m"

---@param commands string
---@param colored boolean
---@return string commands
---@return table<string, string> pens by colour, as "rrggbb"
local function adapt(commands, colored)
    local markers, pens, count = {}, {}, 0
    for name, number in pairs(style.MARKERS) do markers[tostring(number)] = ('pointtype "%s"'):format(MARKERS[name]) end
    for rgb in commands:gmatch('lines%a* linecolor rgb "#(%x+)"') do
        if not pens[rgb:lower()] then pens[rgb:lower()], count = PENS[count % #PENS + 1], count + 1 end
    end
    commands = commands:gsub("pointtype (%d+)", markers):gsub("\nset object rectangle [^\n]*", "")
        :gsub("\nset grid [^\n]*", ""):gsub(' title "([\\%d]*" noenhanced with)', ' title " %1')
    return colored and commands or commands:gsub("\nset palette defined [^\n]*", "\nset palette gray gamma 1"), pens
end

---The nearest of the 256 colours that nearly all terminals have.
---@param channels integer[]
---@return string
local function escape(channels)
    local index = 0
    for _, channel in ipairs(channels) do index = 6 * index + math.max((channel - 35) // 40, 0) end
    return ("\27[38;5;%dm"):format(16 + index)
end

---@param commands string
---@param colored boolean
---@param render fun(commands: string): string
---@return string
return function(commands, colored, render)
    local adapted, pens = adapt(commands, colored)
    local drawing = render(adapted):gsub("\27%[([%d;]*)m([^\27]*)", function(code, run)
        local red, green, blue = code:match("^38;2;(%d+);(%d+);(%d+)$")
        if not red then return run end
        local channels = { tonumber(red), tonumber(green), tonumber(blue) }
        local rgb, is_cell = ("%02x%02x%02x"):format(table.unpack(channels)), run:find("X")
        run = run:gsub("[-+|/\\]", function() return pens[rgb] end)
            :gsub("X", colored and "█" or SHADES[channels[2] * #SHADES // 256 + 1])
        -- Black lines would vanish on a dark background.
        if not colored or rgb == "000000" and not is_cell then return run end
        return escape(channels) .. run:gsub("%s*$", RESET .. "%0", 1)
    end)
    drawing = drawing:gsub("10%^{([^}]*)}", "  1e%1 ") -- as wide as it was
    return (drawing:gsub("\f", ""):gsub(" +\n", "\n"):gsub("^\n+", ""):gsub("%s+$", ""))
end
