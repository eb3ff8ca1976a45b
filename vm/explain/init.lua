-- Turns an error into a message for the user: their own lines only, and a hint at what they meant.
local lexer = require "vm.source.lexer"
local names = require "vm.explain.names"
local texts = require "vm.source.texts"
local values = require "vm.source.values"

local MOST_FRAMES, DEEPEST_LEVEL = 12, 500

---@class vm.Frame
---@field source string
---@field line integer
---@field name? string of the function, as the user's code called it
---@field variables table<string, any>

---@param info? debuginfo
---@return boolean
local function is_users(info)
    return info ~= nil and info.currentline > 0 and not info.source:find("^=%[costate%] ")
end

---The upvalues and locals of a running function.
---@param level integer as the caller counts
---@return table<string, any>
local function variables_at(level)
    local variables, code = {}, debug.getinfo(level + 1, "f").func
    for position = 1, debug.getinfo(code, "u").nups do
        local name, value = debug.getupvalue(code, position)
        variables[name] = value
    end
    for position = 1, math.huge do
        local name, value = debug.getlocal(level + 1, position)
        if not name then break end
        if not name:find("^%(") then variables[name] = value end
    end
    return variables
end

---@return vm.Frame[] innermost first
local function user_frames()
    local frames = {}
    for level = 2, DEEPEST_LEVEL do
        local info = debug.getinfo(level, "Sln")
        if not info or #frames == MOST_FRAMES then break end
        local last = frames[#frames]
        if is_users(info) and not (last and last.source == info.short_src and last.line == info.currentline) then
            table.insert(frames, {
                source = info.short_src, line = info.currentline,
                name = is_users(debug.getinfo(level + 1, "Sl")) and info.name or nil,
                variables = variables_at(level),
            })
        end
    end
    return frames
end

---A misspelt name leaves the right one out of the function's upvalues, so its callers' variables count too.
---@param frames vm.Frame[]
---@param outer table<string, any>
---@return table<string, any>
local function in_reach(frames, outer)
    local variables = {}
    for _, frame in ipairs(frames) do values.include(variables, frame.variables) end
    values.include(variables, outer)
    values.include(variables, variables._ENV or _G)
    return variables
end

---@param message string
---@param frame vm.Frame
---@param variables table<string, any>
---@return string
local function with_hint(message, frame, variables)
    local tokens = lexer.tokens(texts.line(frame.source, frame.line) or "")
    local kind, name = message:match("a nil value %((%a+) '([%w_]+)'%)$")
    local hint = kind == "global" and names.variable(name, variables)
        or (kind == "field" or kind == "method") and names.member(name, tokens, variables)
    if hint then return ("%s; %s"):format(message, hint) end
    if kind or message:find("interrupted$") then return message end

    local certain
    hint, certain = names.punctuation(tokens, variables)
    -- Whatever the callee made of its shifted arguments would only mislead.
    if certain then return ("%s:%d: %s"):format(frame.source, frame.line, hint) end
    if not hint and (message:find("is missing$") or message:find("got nil%)$")) then
        hint = names.undefined_argument(tokens, variables)
    end
    local scalar = message:match("to '(%w+)' %(number expected, got matrix%)")
    if scalar and rawget(require "costate.matrix", scalar) then hint = ("for a matrix, write A:%s()"):format(scalar) end
    if not hint and message:find("arithmetic on a table value") then hint = "matrix(t) turns a table into a matrix" end
    local callee = message:match(": ([%w_.]+): net must be [^\n]*, but is a table$")
    if callee and not hint then hint = ("the problem comes first, as in %s(flow.problem{…}, …)"):format(callee) end
    return hint and ("%s\n  hint: %s"):format(message, hint) or message
end

---@param message string
---@param outer table<string, any>
---@return string
return function(message, outer)
    local frames = user_frames()
    local position = frames[1] and ("%s:%d: "):format(frames[1].source, frames[1].line) or ""
    local internal = message:match("^%[costate%] [^:]*:%d+: (.*)")
    if internal then message = position .. internal:gsub(" %(%a+ '[^']*'%)$", ""):gsub(" #%d+ to '[^']*'", "") end

    local source, line = message:match("^([^\n]-):(%d+): [^\n]* near [<'][^\n]*$")
    if source then
        local hint = require("vm.explain.syntax")(texts.line(source, tonumber(line) --[[@as integer]]) or "")
        if hint then message = ("%s\n  hint: %s"):format(message, hint) end
    elseif frames[1] and message:sub(1, #position) == position then
        message = with_hint(message, frames[1], in_reach(frames, outer))
    end

    local lines = { message }
    for index, frame in ipairs(frames) do
        local place = ("%s:%d"):format(frame.source, frame.line)
        if index > 1 or not message:find(place .. ":", 1, true) then
            table.insert(lines, ("  from %s%s"):format(place, frame.name and " in " .. frame.name or ""))
        end
        -- An earlier input has no file to look in.
        local text, is_typed = texts.line(frame.source, frame.line)
        if text and is_typed and (#frames > 1 or frame.line > 1) then
            table.insert(lines, "    | " .. text:match("^%s*(.*)"))
        end
    end
    return table.concat(lines, "\n")
end
