-- Runs the user's code, and reports its errors with the user's frames only.
local interrupt = require "vm.native.interrupt"

local execute = {}

local MOST_FRAMES = 12

---@param failure any
---@return string
local function message_of(failure)
    local metatable = debug.getmetatable(failure)
    local prints_itself = metatable and rawget(metatable, "__tostring")
    if type(failure) == "string" or type(failure) == "number" or prints_itself then return tostring(failure) end
    return ("(error object is a %s value)"):format(type(failure))
end

---@param failure any
---@return string
local function with_user_frames(failure)
    local message, frames = message_of(failure), {}
    for level = 2, math.huge do
        local frame = debug.getinfo(level, "Sln")
        if not frame or #frames == MOST_FRAMES then break end
        if frame.currentline > 0 and not frame.source:find("^=%[costate%] ") then
            local owner = frame.name and (" in %s"):format(frame.name) or ""
            table.insert(frames, { position = ("%s:%d"):format(frame.short_src, frame.currentline), owner = owner })
        end
    end
    local lines = { message }
    for index, frame in ipairs(frames) do
        if index > 1 or not message:find(frame.position .. ":", 1, true) then
            table.insert(lines, ("  from %s%s"):format(frame.position, frame.owner))
        end
    end
    return table.concat(lines, "\n")
end

---Like pcall. Ctrl-C is an error inside it, and a failure comes back as text for the user.
---@param code function
---@return boolean ok
---@return any ... the results, or the message
function execute.call(code, ...)
    return interrupt.call(with_user_frames, code, ...)
end

---The same, for a process that leaves Ctrl-C to its parent.
---@param code function
---@return boolean ok
---@return any message
function execute.traced(code)
    return xpcall(code, with_user_frames)
end

---@param message string
function execute.report(message)
    io.stdout:flush()
    io.stderr:write("costate: ", message, "\n")
end

return execute
