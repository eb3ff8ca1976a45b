-- Runs a subcommand: parses its words, calls it, and reports what goes wrong.
local execute = require "vm.execute"
local text = require "costate.text"

local command = {}

---The module of a subcommand.
---@class vm.Command
---@field declare fun(parser: table) adds its arguments to an argparse parser
---@field main fun(options: table): integer returns the exit code
---@field failure? integer the exit code after an error (default 1)

local USAGE_ERROR = 2

---Prints a formatted line.
---@param format string
---@param ... any
function command.say(format, ...)
    print(text.printable(format:format(...), true))
end

---Prints a formatted line on standard error.
---@param format string
---@param ... any
function command.tell(format, ...)
    execute.report(text.printable(format:format(...), true))
end

---An argparse converter for a positive number.
---@param name string
---@param whole? boolean
---@return fun(word: string): number?, string?
function command.positive(name, whole)
    return function(word)
        local number = tonumber(word)
        if whole then number = number and math.tointeger(number) end
        if number and number > 0 and number < 2 ^ 31 then return number end
        return nil, ("%s must be a positive %snumber, but is '%s'"):format(name, whole and "whole " or "", word)
    end
end

---@param entry {name: string, summary: string}
---@param words string[]
---@return integer exit_code
function command.run(entry, words)
    local module = require("vm.commands." .. entry.name) --[[@as vm.Command]]
    local parser = require("vm.installed")("argparse")("costate " .. entry.name,
        entry.summary:gsub("^.", string.upper) .. ".")
    parser:help_max_width(100)
    module.declare(parser)
    local parsed, options = parser:pparse(words)
    if not parsed then
        command.tell("%s\n%s", options, parser:get_usage())
        return USAGE_ERROR
    end
    local ok, result = execute.call(module.main, options)
    if ok then return result end
    command.tell("%s", result)
    return module.failure or 1
end

return command
