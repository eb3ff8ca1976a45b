-- A progress line on standard error, for runs that turn out to be long. Only a terminal sees it.
local system = require "costate.native.system"

local QUIET_SECONDS, SECONDS_BETWEEN_DRAWS, BAR_WIDTH = 0.5, 0.1, 20

local progress = {}

---Set to false in a worker, where many lines would fight.
progress.enabled = true

local active ---@type costate.ProgressBar?

---@class costate.ProgressBar
---@field update? fun(done: number, total: number, note?: string) nil when nothing would show; a total of 0 is unknown
---@field drawn? boolean
---@field thread? thread

local Bar = {}

---@param bar costate.ProgressBar
function Bar.__close(bar)
    if active == bar then active = nil end
    if bar.drawn then io.stderr:write("\r\27[K") end
end

local SILENT = setmetatable({}, Bar)

---@param seconds number
---@return string
local function duration(seconds)
    if seconds < 100 then return ("%.0f s"):format(seconds) end
    return seconds < 6000 and ("%.0f min"):format(seconds / 60) or ("%.1f h"):format(seconds / 3600)
end

---@param done number
---@param total number
---@param elapsed number
---@return string
local function status(done, total, elapsed)
    if total <= 0 or done <= 0 then return ("%.0f, %s"):format(done, duration(elapsed)) end
    local share = math.min(done / total, 1)
    local filled = math.floor(share * BAR_WIDTH)
    return ("[%s%s] %.0f/%.0f, %s left"):format(
        ("#"):rep(filled), ("-"):rep(BAR_WIDTH - filled), done, total, duration(elapsed * (1 - share) / share))
end

---A coroutine that fails or is abandoned never closes its bar.
---@return boolean
local function is_inside_a_bar()
    local state = active and coroutine.status(active.thread)
    return state == "running" or state == "normal"
end

---Use it as `local bar <close> = progress.new(label)`. Only the outermost bar shows.
---@param label string
---@return costate.ProgressBar
function progress.new(label)
    local width = progress.enabled and not is_inside_a_bar() and system.terminal_width(2)
    if not width then return SILENT end
    local bar, start = setmetatable({ thread = (coroutine.running()) }, Bar), system.now()
    local next_draw = start + QUIET_SECONDS
    function bar.update(done, total, note)
        local now = system.now()
        if now < next_draw then return end
        next_draw, bar.drawn = now + SECONDS_BETWEEN_DRAWS, true
        local line = ("%s %s %s"):format(label, status(done, total, now - start), note or "")
        io.stderr:write("\r", line:sub(1, width - 1), "\27[K")
    end
    active = bar
    return bar
end

return progress
