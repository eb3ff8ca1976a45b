-- The REPL's own commands, which start with a colon.
local check = require "costate.check"
local disk = require "vm.study.disk"
local errors = require "costate.native.error"
local folders = require "vm.native.folders"
local inspect = require "vm.repl.inspect"
local suggest = require "costate.suggest"
local system = require "costate.native.system"

local commands = {}

local HELP = [[
?name         help on a function or topic; ? alone lists them
ans           the last value; a closing ; keeps a value from printing
:save FILE    write the lines that succeeded as a script (:save! replaces)
:vars         list your variables
:time CODE    run code, and say how long it took
:quit         leave, as Ctrl-D does
Tab           complete a name, an option or a file
Up, Ctrl-R    recall or search earlier inputs
Alt-Enter     add a line without running
Ctrl-C        stop a computation, or drop the input; variables stay]]

---@type table<string, fun(session: vm.Repl, argument: string, forced: boolean)>
local BY_NAME = {}
commands.BY_NAME = BY_NAME

function BY_NAME.help() print(HELP) end

function BY_NAME.quit(session) session.finished = true end

function BY_NAME.save(session, argument, forced)
    local path = (argument:match('^"(.*)"$') or argument:match("^'(.*)'$") or argument)
        :gsub("^~/", { ["~/"] = (os.getenv("HOME") or "~") .. "/" })
    if path == "" then check.fail(":save needs a file name, as in :save session.lua") end
    if not forced and folders.kind(path) and disk.read(path) ~= session.saved[path] then
        check.fail("%s exists; choose another name, or replace it with :save! %s", path, argument)
    end
    local script, count = session.transcript:script(), #session.transcript.entries
    disk.write(path, script)
    session.saved[path] = script
    print(("wrote %d statement%s to %s"):format(count, count == 1 and "" or "s", path))
end

function BY_NAME.vars(session)
    local variables, names, widest = session.scope:variables(), {}, 0
    for _, name in ipairs(suggest.names(variables)) do
        if not rawequal(variables[name], session.builtins[name]) then
            table.insert(names, name)
            widest = math.max(widest, #name)
        end
    end
    for _, name in ipairs(names) do
        local line = name .. (" "):rep(widest + 2 - #name) .. errors.describe(variables[name]):gsub("%c", " ")
        print(inspect.shorten(line, session.width()))
    end
    if #names == 0 then print("no variables yet") end
end

---@param input string
---@return string? name
---@return boolean forced
---@return string argument
function commands.parse(input)
    local name, mark, argument = input:match("^%s*:(%a+)(!?)%s*(.-)%s*$")
    return name, mark == "!", argument
end

function BY_NAME.time(session, code)
    local start = system.now()
    if session:evaluate(code) then print(("took %.3g s"):format(system.now() - start)) end
end

---@param session vm.Repl
---@param input string
function commands.run(session, input)
    local name, forced, argument = commands.parse(input)
    if not BY_NAME[name] then
        check.fail("there is no command :%s; %s", name, suggest.hint(name, suggest.names(BY_NAME)))
    end
    BY_NAME[name](session, argument, forced)
end

return commands
