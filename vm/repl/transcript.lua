-- The statements that succeeded, as a script that does the same again.
local lexer = require "vm.source.lexer"

---@class vm.Transcript
---@field entries {statement: vm.Statement, outcome: "silent"|"kept"|"shown"|"drawn", locals: integer}[]
local Transcript = {}
Transcript.__index = Transcript

local MOST_LOCALS = 150 -- Lua allows 200 in a function

local PRINT_ANS = [[
local function print_ans(...)
    if ... ~= nil then ans = ... end
    print(...)
end
]]

---@return vm.Transcript
function Transcript.new()
    return setmetatable({ entries = {} }, Transcript)
end

---@param statement vm.Statement
---@param outcome "silent"|"kept"|"shown"|"drawn" whether it had a value, and what became of it
---@param locals integer how many it declared
function Transcript:add(statement, outcome, locals)
    table.insert(self.entries, { statement = statement, outcome = outcome, locals = locals })
end

---@return boolean
function Transcript:uses_ans()
    for _, entry in ipairs(self.entries) do
        for _, token in ipairs((lexer.tokens(entry.statement.code))) do
            if token.text == "ans" then return true end
        end
    end
    return false
end

---@return string
function Transcript:script()
    local uses_ans = self:uses_ans()
    local forms = {
        silent = "%s", kept = "ans = %s", shown = uses_ans and "print_ans(%s)" or "print(%s)",
        drawn = "ans = %s\nans:show()",
    }
    local lines, locals, depth = { uses_ans and PRINT_ANS or nil }, 0, 0
    for _, entry in ipairs(self.entries) do
        local statement = entry.statement
        locals = locals + entry.locals
        if locals > MOST_LOCALS then
            table.insert(lines, "return (function(...) -- room for more locals")
            locals, depth = entry.locals, depth + 1
        end
        local trailing, leading = statement.comments:match("^([^\n]*)(.-)%s*$")
        if (trailing .. leading):find("%S") then
            local joins = statement.line > 1 and #lines > 0 and (trailing == "" or trailing:find("^%s"))
            if joins then lines[#lines] = lines[#lines] .. trailing .. leading end
            if not joins then table.insert(lines, trailing .. leading) end
        end
        local form = entry.outcome == "silent" and statement.is_alone and "_ = %s" or forms[entry.outcome]
        local line = form:format(statement.code:match("^%s*(.*)"))
        table.insert(lines, line:find("^%(") and ";" .. line or line)
    end
    return table.concat(lines, "\n") .. ("\nend)(...)"):rep(depth) .. "\n"
end

return Transcript
