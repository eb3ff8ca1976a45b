-- The command line. Its options are those of the `lua` program, whose grammar no option parser follows:
-- they act in order, and stop at the script's name.
local costate = require "costate"
local execute = require "vm.execute"
local system = require "costate.native.system"

require "vm.native.output"

local USAGE = [=[
usage: costate [options] [script [args]]
       costate COMMAND ...    (costate COMMAND --help says more)
  -e code    run the string 'code'
  -i         enter the REPL after the script
  -l mod     require 'mod' into the global 'mod'; -l g=mod uses the global 'g'
  -v         show the version
  -E         ignore LUA_INIT, LUA_PATH and LUA_CPATH
  -W         turn Lua's warnings on
  --         stop handling options
  -          run standard input
With no script, costate starts the REPL, or runs standard input if that is no terminal.
]=]

-- The command NAME is the module vm/commands/NAME.lua; vm/command.lua says what it holds.
local COMMANDS = {
    { name = "new", summary = "write a starter study" },
    { name = "examples", summary = "list the examples, or copy some" },
    { name = "run", summary = "run a script as a study, and write its results and report" },
    { name = "pack", summary = "run a study in the sandbox, and make one file that anyone can check" },
    { name = "verify", summary = "rerun a .study file in the sandbox, and compare the results" },
    { name = "unpack", summary = "turn a .study file into a folder to edit" },
}

---@return string
local function usage()
    local lines = { USAGE .. "commands:" }
    for _, command in ipairs(COMMANDS) do
        table.insert(lines, ("  %-10s %s"):format(command.name, command.summary))
    end
    return table.concat(lines, "\n")
end

local FLAGS = {
    ["-i"] = "interactive", ["-v"] = "version", ["--version"] = "version", ["-h"] = "help", ["--help"] = "help",
    ["-E"] = "no_environment", ["-W"] = "warnings",
}

---@class vm.Invocation
---@field steps {option: string, value: string}[] the -e and -l options, in order
---@field script? integer the position of the script's name
---@field flags table<string, boolean>

---@param argv string[]
---@return vm.Invocation? invocation
---@return string? problem
local function parse(argv)
    local invocation, position = { steps = {}, flags = {} }, 1
    while argv[position] and argv[position]:find("^%-.") do
        local word = argv[position]
        local option, value = word:match("^%-([el])(.*)")
        position = position + 1
        if word == "--" then break end
        if FLAGS[word] then
            invocation.flags[FLAGS[word]] = true
        elseif not option then
            return nil, ("unrecognized option '%s'"):format(word)
        else
            if value == "" then value, position = argv[position], position + 1 end
            if not value then return nil, ("'%s' needs an argument"):format(word) end
            table.insert(invocation.steps, { option = option, value = value })
        end
    end
    invocation.script = argv[position] and position
    return invocation
end

---@param chunk function?
---@param problem string?
---@return function
local function loaded(chunk, problem)
    return chunk or error(problem, 0)
end

local function run_init()
    local name = os.getenv("LUA_INIT_5_4") and "LUA_INIT_5_4" or "LUA_INIT"
    local init = os.getenv(name)
    if not init then return end
    if init:find("^@") then loaded(loadfile(init:sub(2)))() else loaded(load(init, "=" .. name))() end
end

---@param argv string[]
---@param invocation vm.Invocation
---@param reads_stdin boolean
local function run(argv, invocation, reads_stdin)
    if not invocation.flags.no_environment then run_init() end
    for _, step in ipairs(invocation.steps) do
        if step.option == "e" then
            loaded(load(step.value, "=(command line)"))()
        else
            local global, module = step.value:match("^(.-)=(.*)")
            _G[global or step.value] = require(module or step.value)
        end
    end
    local position = invocation.script
    if position then
        local is_stdin = argv[position] == "-" and argv[position - 1] ~= "--"
        loaded(loadfile(not is_stdin and argv[position] or nil))(table.unpack(arg))
    elseif reads_stdin then
        loaded(loadfile())()
    end
end

---@param argv string[] the program's name is at index 0
---@return integer exit_code
return function(argv)
    for _, command in ipairs(COMMANDS) do
        if argv[1] == command.name then return require("vm.command").run(command, table.move(argv, 2, #argv, 1, {})) end
    end
    local invocation, problem = parse(argv)
    if not invocation then
        execute.report(problem .. "\n" .. usage())
        return 1
    end
    local flags = invocation.flags
    if flags.help then
        print(usage())
        return 0
    end

    costate.import(_G)
    _G.arg = table.move(argv, 0, #argv, -(invocation.script or 0), {})
    if flags.warnings then warn("@on") end
    if flags.no_environment then package.path, package.cpath = table.unpack((require "vm.native.paths")) end

    local has_work = invocation.script or flags.version
    for _, step in ipairs(invocation.steps) do
        has_work = has_work or step.option == "e"
    end
    local interactive = flags.interactive or (not has_work and system.terminal_width(0) ~= nil)
    if flags.version or interactive then print(("costate %s (%s)"):format(costate.version, _VERSION)) end

    local ok, message = execute.call(run, argv, invocation, not has_work and not interactive)
    if not ok then
        execute.report(message)
        return 1
    end
    if interactive then require("vm.repl")() end
    return not interactive and #require("costate.study.state").failures > 0 and 1 or 0
end
