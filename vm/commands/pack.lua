-- costate pack: runs a study as a reader's `verify` will, and puts all that it read and made into one file.
local archive = require "vm.study.archive"
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local files = require "vm.study.files"
local folders = require "vm.native.folders"
local options = require "vm.study.options"
local results = require "vm.study.results"
local sandbox = require "vm.study.sandbox"
local session = require "vm.study.session"
local sha256 = require("vm.native.crypto").sha256
local value = require "costate.study.value"

local pack = {}

---@param parser table
function pack.declare(parser)
    options.declare_script(parser)
    parser:option("-o --out", "The file to write (default: NAME.study)."):argname("FILE")
    parser:option("--include", "Let the study read this file or folder from outside its own.")
        :argname("PATH"):count("*")
    options.declare_limits(parser)
end

---An absolute path among the script's arguments or settings would mean nothing to a reader, and would give away the
---author's folders. The script gets a name inside the study in its place.
---@param request vm.Request
local function rename_paths(request)
    request.aliases = {}
    for _, words in ipairs { request.arguments, request.settings } do
        for key, word in next, words do
            local real = word:find("^/.*[^/]") and folders.real(word)
            if real then
                local name = disk.below(request.folder, real)
                if not name then
                    name = files.inner_name(real)
                    request.aliases[name] = real
                    table.insert(request.included, real)
                end
                words[key] = (name == "" and "." or name) .. word:match("/?$")
            elseif word:find("^/.*/.") then
                check.fail("%s is an absolute path that does not exist; a packed study needs relative ones", word)
            end
        end
    end
end

---A mistyped name must not replace a script or data.
---@param path string
local function check_target(path)
    local real = folders.real(path)
    if real and (folders.kind(real) ~= "file" or not path:find("%.study$")) then
        check.fail("%s exists, and is no .study file; choose another name with -o", path)
    end
    local folder = disk.split(path)
    if not folders.real(folder) then check.fail("cannot write %s: there is no folder %s", path, folder) end
end

---@param parsed table
---@return integer exit_code
function pack.main(parsed)
    local request, target = options.request(parsed), parsed.out or disk.stem(parsed.script) .. ".study"
    check_target(target)
    for _, path in ipairs(parsed.include) do
        local real, problem = folders.real(path)
        table.insert(request.included, real or check.fail("--include %s", problem))
    end
    rename_paths(request)
    local stage <close> = disk.temporary()
    request.stage, request.limits = stage.path, { time = parsed.time, memory = parsed.memory }
    local outcome = session.run(request)
    local problem = options.problem(outcome)
    if problem then check.fail("%s\nnothing was packed", problem) end

    local folder, manifest = results.write(request, outcome)
    local entries, total = {}, 0
    for _, name in ipairs(disk.files(folder)) do entries[name] = disk.read(folder .. "/" .. name) end
    for name, hash in next, manifest.inputs do
        entries[archive.SOURCE .. name] = disk.read(outcome.inputs[name].place)
        if sha256(entries[archive.SOURCE .. name]) ~= hash then check.fail("%s changed while the study ran", name) end
    end
    for _, content in next, entries do total = total + #content end
    archive.write(target, entries)
    command.tell("wrote %s, with %s", target, table.concat(value.sorted_keys(manifest.inputs), ", "))
    if total > archive.most_unpacked(target, sandbox.bytes { time = parsed.time, memory = sandbox.MEGABYTES }) then
        command.tell("it unpacks to %.0f MB, so verify and unpack need a larger --memory", total / 2 ^ 20)
    end
    if not next(outcome.records) then
        command.tell("the study records nothing, so verify compares its printed numbers and saved tables")
    end
    return 0
end

return pack
