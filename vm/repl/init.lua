-- The interactive prompt.
local class = require "costate.class"
local color = require "costate.color"
local commands = require "vm.repl.commands"
local execute = require "vm.execute"
local inspect = require "vm.repl.inspect"
local Scope = require "vm.repl.scope"
local sources = require "vm.source.texts"
local statements = require "vm.repl.statements"
local system = require "costate.native.system"
local Transcript = require "vm.repl.transcript"

local WIDTH_OFF_TERMINAL = 120

-- What people type from habit. Each stands for a command, unless it is the name of a variable.
local HABITS = { exit = ":quit", quit = ":quit", who = ":vars", whos = ":vars" }

---@class vm.Repl
---@field scope vm.Scope
---@field transcript vm.Transcript
---@field builtins table<string, any> the globals that are not the user's
---@field saved table<string, string> the scripts that :save wrote, by their paths
---@field inputs integer
---@field finished? boolean
local Repl = {}
Repl.__index = Repl

---@return integer
function Repl.width()
    return system.terminal_width(1) or WIDTH_OFF_TERMINAL
end

---@param results table packed
---@return "shown"|"drawn"
local function show(results)
    if results.n == 1 and class.method(results[1], "show") then
        results[1]:show()
        return "drawn"
    end
    local texts = {}
    for position = 1, results.n do texts[position] = inspect.text(results[position], Repl.width()) end
    local line = table.concat(texts, "\t")
    print((line:find("\n") or #line > Repl.width()) and table.concat(texts, "\n") or line)
    return "shown"
end

---Runs a function, and reports its failure.
---@param code function
---@return boolean ok
---@return any result
local function attempt(code, ...)
    local ok, result = execute.call(code, ...)
    if not ok then
        local width = system.terminal_width(2)
        result = result:gsub("^(input %d+:[^\n]-)%(upvalue '", "%1(local '") -- see scope.lua
        -- The terminal has echoed ^C.
        if width and result:find("interrupted") then io.stderr:write("\n") end
        execute.report(width and inspect.wrap("costate: " .. result, width):gsub("^costate: ?", "") or result)
    end
    return ok, result
end

---@param statement vm.Statement
---@param name string of the chunk
---@param is_last boolean
---@return boolean ok
function Repl:run(statement, name, is_last)
    local chunk, locals = self.scope:compile(statement, name)
    if not chunk then return (attempt(error, locals, 0)) end
    local ok, results = attempt(chunk)
    if not ok then return false end

    -- As in a script, a call in the middle of a paste shows nothing.
    local outcome = "silent"
    if statement.is_expression and results.n > 0 and (is_last or statement.is_alone) then
        if results[1] ~= nil then
            outcome = "kept"
            rawset(_G, "ans", results[1])
        end
        if not statement.is_quiet then
            local was_shown, how = attempt(show, results)
            if was_shown then outcome = how end
        end
        if results[1] == nil and statement.code:find("^[%a_][%w_]*$") and statement.code ~= "nil" then
            local hint = require("vm.explain.names").variable(statement.code, self.scope:variables())
            if hint then io.stderr:write(color.paint("dim", ("(%s)"):format(hint), 2), "\n") end
        end
    end
    self.transcript:add(statement, outcome, locals --[[@as integer]])
    return true
end

---@param input string Lua
---@return boolean ok
function Repl:evaluate(input)
    self.inputs = self.inputs + 1
    local name = ("input %d"):format(self.inputs)
    input = input:gsub("^#!", "--")
    sources.remember(name, input)
    local problem = statements.problem(input, "=" .. name)
    if problem then return (attempt(error, problem, 0)) end
    local list = statements.split(input)
    for position, statement in ipairs(list) do
        if not self:run(statement, "=" .. name, position == #list) then return false end
    end
    return true
end

---@param input string
---@return boolean
function Repl.is_unfinished(_, input)
    local command, _, argument = commands.parse(input)
    if command and command ~= "time" then return false end
    return select(2, statements.problem(command and argument or input:gsub("^#!", "--"), "=input")) == true
end

---@param input string
function Repl:answer(input)
    local word = input:match("^%s*(%a+)%s*$") or input:match("^%s*(%a+)%(%)%s*$")
    if HABITS[word] and self.scope:variables()[word] == nil then input = HABITS[word] end
    local topic = input:match("^%s*%?+%s*(.-)%s*$") or input:match("^%s*([%w_.:]+)%?+%s*$")
        or input:match("^%s*help +([%a_][%w_.:]*)%s*$") or input:find("^%s*help%s*$") and ""
    if topic then
        attempt(function() print(require("costate.help").text(self:help_topic(topic))) end)
    elseif commands.parse(input) then
        attempt(commands.run, self, input)
    elseif input:find("%S") then
        self:evaluate(input)
    end
end

---The value of the user's own that a topic names, such as `net` or `A:inv`, or else the topic.
---@param topic string
---@return any
function Repl:help_topic(topic)
    if topic == "" then return nil end
    local tokens, variables = require("vm.source.lexer").tokens(topic), self.scope:variables()
    if not tokens[1] or rawequal(variables[tokens[1].text], self.builtins[tokens[1].text]) then return topic end
    local value = require("vm.source.values").ending_at(tokens, #tokens, variables)
    return (type(value) == "function" or type(value) == "userdata" or type(value) == "table") and value or topic
end

---@param session vm.Repl
---@return fun(): string?
local function plain_reader(session)
    local function read()
        local input
        repeat
            io.stdout:write(input and ">> " or "> "):flush()
            local line = io.stdin:read("l")
            if not line then return input end
            input = input and input .. "\n" .. line or line
        until not session:is_unfinished(input)
        return input
    end
    return function()
        local ok, input = attempt(read)
        return not ok and "" or input
    end
end

return function()
    local builtins = require("costate").import { arg = arg }
    for name in ([[assert collectgarbage coroutine debug dofile error getmetatable io ipairs load loadfile math next os
        package pairs pcall print rawequal rawget rawlen rawset require select setmetatable string table tonumber
        tostring type utf8 warn xpcall]]):gmatch("%S+") do
        builtins[name] = _G[name]
    end
    local session = setmetatable({
        scope = Scope.new(), transcript = Transcript.new(), builtins = builtins, saved = {}, inputs = 0,
    }, Repl)
    execute.scope = session.scope
    local read = plain_reader(session)
    if system.terminal_width(0) and system.terminal_width(1) then
        print(color.paint("dim", "? for help, :help for keys and commands, Ctrl-D to leave"))
        read = require("vm.repl.keys")(session, ">")
    end
    while not session.finished do
        local input = read()
        if not input then
            print()
            break
        end
        session:answer(input)
    end
    attempt(session.scope.close, session.scope)
end
