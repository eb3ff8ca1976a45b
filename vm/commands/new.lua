-- costate new: a starter study, in a folder that is set up for editors.
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local json = require "vm.study.json"

local new = {}

---@param parser table
function new.declare(parser)
    parser:argument("name", "The study's folder, which gets NAME.lua. A name that ends in .lua makes that file alone.")
end

---A path as one word of a command that the user may paste.
---@param path string
---@return string
local function as_word(path)
    path = path:gsub("^%-", "./-")
    return path:find("[^%w_./+\128-\255-]") and ("'%s'"):format(path:gsub("'", [['\'']])) or path
end

---Points the Lua language server at the library's annotations, which lie beside an installed program or in the
---checkout that built it.
---@param folder string
local function set_up_editors(folder)
    local settings, program = folder .. "/.luarc.json", disk.split(disk.must(folders.real("/proc/self/exe")))
    local library = folders.real(program .. "/../share/costate/lua") or folders.real(program .. "/../stdlib/lua")
    if not library then
        command.tell("the annotations for editors are not installed; make install adds them")
    elseif folders.kind(settings) or folders.kind(settings .. "c") then
        command.say("kept the folder's editor settings; for completion, workspace.library must list %s", library)
    else
        disk.write(settings, json.encode { ["runtime.version"] = "Lua 5.4", ["workspace.library"] = { library } })
        command.say("wrote %s, for completion in editors", settings)
    end
end

---@param parsed table
---@return integer exit_code
function new.main(parsed)
    local path, folder = parsed.name, nil
    if path == "" or path:find("%c") then check.fail("the name must be printable text, but is '%s'", path) end
    if not path:find("[^/]%.lua$") then
        folder = path:gsub("(.)/+$", "%1")
        if folders.kind(folder) and not folders.list(folder) then
            check.fail("%s exists, and is no folder; choose another name", folder)
        end
        -- "." and ".." stand for the folder's own name.
        local _, name = disk.split(folder:find("%.$") and folders.real(folder) or folder)
        if name == "" then check.fail("%s has no name to give the study", folder) end
        path = ("%s/%s.lua"):format(folder, name)
    end
    if folders.kind(path) then check.fail("%s exists; choose another name", path) end

    local _, file = disk.split(path)
    disk.write(path, (require("vm.native.examples").starter:gsub("starter%.lua", { ["starter.lua"] = as_word(file) })))
    command.say("wrote %s", path)
    if folder then set_up_editors(folder) end
    command.say("next: costate run %s", as_word(path))
    return 0
end

return new
