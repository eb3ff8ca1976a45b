-- Colour, for a terminal whose user has not turned it off with NO_COLOR.
local system = require "costate.native.system"

local color = {}

local CODES = { bold = "1", dim = "2", red = "31", green = "32", cyan = "36" }

---@param descriptor? integer standard output by default
---@return boolean
function color.enabled(descriptor)
    return (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
        and system.terminal_width(descriptor or 1) ~= nil
end

---@param name "bold"|"dim"|"red"|"green"|"cyan"
---@param text string
---@param descriptor? integer
---@return string
function color.paint(name, text, descriptor)
    return color.enabled(descriptor) and ("\27[%sm%s\27[0m"):format(CODES[name], text) or text
end

return color
