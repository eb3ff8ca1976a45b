-- Runs the user's code, and reports its errors with the user's frames only.
local interrupt = require "vm.native.interrupt"

local execute = {}

---The REPL's locals, which hints should know though no frame holds them.
---@type vm.Scope?
execute.scope = nil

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
local function explained(failure)
    local message = message_of(failure)
    -- After a stack overflow there may be no room to explain.
    local ok, explanation = pcall(function()
        return require("vm.explain")(message, execute.scope and execute.scope:variables() or {})
    end)
    return ok and explanation or message
end

---Like pcall. Ctrl-C is an error inside it, and a failure comes back as text for the user.
---@param code function
---@return boolean ok
---@return any ... the results, or the message
function execute.call(code, ...)
    return interrupt.call(explained, code, ...)
end

---The same, for a process that leaves Ctrl-C to its parent.
---@param code function
---@return boolean ok
---@return any message
function execute.traced(code)
    return xpcall(code, explained)
end

---@param message string
function execute.report(message)
    io.stdout:flush()
    io.stderr:write(require("costate.color").paint("red", "costate:", 2), " ", message, "\n")
end

return execute
