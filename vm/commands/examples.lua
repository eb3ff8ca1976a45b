-- costate examples: lists the examples that are inside the program, or copies them out.
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local sources = require "vm.native.examples"
local suggest = require "costate.suggest"
local value = require "costate.study.value"

local examples = {}

---@param parser table
function examples.declare(parser)
    parser:argument("names", "The examples to copy. With none, all are listed."):args("*")
    parser:flag("--all", "Copy every example.")
    parser:option("-o --out", "The folder to copy them to (default: this one)."):argname("DIR")
end

---An example opens with a comment that says what it shows, and then, indented, how to run it.
---@param name string
---@return string[] description its lines
---@return string usage
local function header(name)
    local description = {}
    for line in sources[name]:gmatch("(.-)\n") do
        local usage, text = line:match("^%-%-   (costate .*)"), line:match("^%-%- (.*)")
        if usage then return description, usage end
        if not text then break end
        table.insert(description, text)
    end
    return description, ("costate %s.lua"):format(name)
end

---@param names string[]
local function list(names)
    for _, name in ipairs(names) do
        command.say("%s\n    %s", name, table.concat(header(name), "\n    "))
    end
    command.say("\nCopy one here with: costate examples NAME")
end

---Copies all of them or none.
---@param names string[]
---@param folder string
local function copy(names, folder)
    local paths = {}
    for _, name in ipairs(names) do
        local path = folder == "." and name .. ".lua" or ("%s/%s.lua"):format(folder:gsub("/$", ""), name)
        local kind = folders.kind(path)
        if kind and (kind ~= "file" or disk.read(path) ~= sources[name]) then
            check.fail("%s exists, and differs from the example; choose another folder with --out", path)
        end
        paths[name] = path
    end
    for _, name in ipairs(names) do
        disk.write(paths[name], sources[name])
        command.say("wrote %s; in its folder, run: %s", paths[name], select(2, header(name)))
    end
end

---@param parsed table
---@return integer exit_code
function examples.main(parsed)
    local known, names = value.sorted_keys(sources), {}
    for index, word in ipairs(parsed.names) do
        names[index] = word:gsub("%.lua$", "")
        if not sources[names[index]] then
            check.fail("there is no example '%s'; %s", word, suggest.hint(names[index], known))
        end
    end
    if parsed.all or #names > 0 then
        copy(parsed.all and known or names, parsed.out or ".")
    elseif parsed.out then
        check.fail("--out needs the names of examples, or --all")
    else
        list(known)
    end
    return 0
end

return examples
