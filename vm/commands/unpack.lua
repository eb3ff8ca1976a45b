-- costate unpack: a .study as a folder to edit. It runs nothing.
local archive = require "vm.study.archive"
local check = require "costate.check"
local command = require "vm.command"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local options = require "vm.study.options"
local sandbox = require "vm.study.sandbox"
local value = require "costate.study.value"

local unpack = {}

---@param parser table
function unpack.declare(parser)
    parser:argument("study", "A file from costate pack.")
    parser:option("-o --out", "A new or empty folder (default: NAME)."):argname("DIR")
    options.declare_memory(parser)
end

---Fills a new or empty folder, or else leaves it as it was.
---@param study vm.Archive
---@param folder string
---@param packed string the subfolder for the results
local function extract(study, folder, packed)
    local existed = folders.kind(folder)
    local ok, problem = pcall(archive.extract, study, folder, folder .. "/" .. packed)
    if ok then return end
    for _, name in ipairs(folders.list(folder) or {}) do disk.remove(folder .. "/" .. name) end
    if not existed then disk.remove(folder) end
    error(problem, 0)
end

---@param parsed table
---@return integer exit_code
function unpack.main(parsed)
    local folder = disk.normalize(parsed.out or disk.stem(parsed.study))
    if folders.kind(folder) and next(folders.list(folder) or { folder }) then
        check.fail("%s exists, and is no empty folder; choose another with --out", folder)
    end
    local study = archive.read(parsed.study, sandbox.bytes(parsed))
    local manifest, packed = study.manifest, "packed-results"
    local taken = {}
    for name in next, study.entries do taken[(disk.below(archive.SOURCE, name) or ""):match("^[^/]*")] = true end
    while taken[packed] do packed = packed .. "-2" end
    extract(study, folder, packed)

    command.say("unpacked %s/%s, with its results in %s/%s", folder, manifest.script, folder, packed)
    for _, name in ipairs(value.sorted_keys(manifest.set)) do
        command.say("it was packed with --set %s=%s", name, manifest.set[name])
    end
    if #manifest.arguments > 0 then command.say("its arguments were: %s", table.concat(manifest.arguments, " ")) end
    command.say("costate run has no sandbox: read the script first, or use costate pack")
    return 0
end

return unpack
