-- A .study file: a zip of a results folder, with the study's own files under "source/". docs/studies.md defines it.
local check = require "costate.check"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local json = require "vm.study.json"
local native = require "vm.native.archive"
local results = require "vm.study.results"
local value = require "costate.study.value"

local archive = {}

archive.SOURCE = "source/"

local SMALL_SHARE, MOST_SWELLING, LARGEST_MANIFEST = 32, 100, 16 << 20
local MOST_PATHS, MOST_ARGUMENTS = 65535, 100000

---@class vm.Archive
---@field manifest vm.Manifest
---@field entries table<string, string> contents by name

---@param entries table<string, string>
---@return string? problem that keeps them from being the files of one folder
local function tree_problem(entries)
    local is_folder, count = {}, 0
    for name in next, entries do
        repeat
            name, count = disk.split(name), count + 1
            if count > MOST_PATHS then return ("it is past the limit of %d files and folders"):format(MOST_PATHS) end
            if entries[name] then return ("'%s' is both a file and a folder"):format(name) end
            local is_known = name == "." or is_folder[name]
            is_folder[name] = true
        until is_known
    end
end

---@param path string
---@param entries table<string, string>
function archive.write(path, entries)
    local names, contents = value.sorted_keys(entries), {}
    for i, name in ipairs(names) do
        if not disk.is_portable(name) then check.fail("%q cannot be the name of a file in a study; rename it", name) end
        contents[i] = entries[name]
    end
    local problem = tree_problem(entries)
    if problem then check.fail("cannot write %s: %s", path, problem) end
    local written, cause = native.write(path, names, contents)
    if not written then check.fail("cannot write %s", cause) end
end

---@param data any
---@param key_type string
---@return boolean
local function holds_strings(data, key_type)
    for key, item in next, type(data) == "table" and data or { false } do
        if type(key) ~= key_type or type(item) ~= "string" then return false end
    end
    return true
end

---The most that a study file may unpack to. Past a small share of the memory limit, one that swells more than real
---data does is taken for a bomb.
---@param path string
---@param memory integer the limit in bytes
---@return integer
function archive.most_unpacked(path, memory)
    local _, size = folders.kind(disk.must(folders.real(path)))
    return math.min(memory, math.max(memory // SMALL_SHARE, MOST_SWELLING * size))
end

---@param text string?
---@param refuse fun(format: string, ...: any)
---@return vm.Manifest
local function read_manifest(text, refuse)
    local missing = "it has no manifest.json of a costate study"
    if not text then refuse(missing) end
    if #text > LARGEST_MANIFEST then refuse("its manifest.json is past the limit of %d MB", LARGEST_MANIFEST >> 20) end
    local manifest, problem = json.decode(text --[[@as string]])
    if not manifest then refuse("its manifest.json %s", problem) end
    ---@cast manifest vm.Manifest
    if manifest.format ~= results.FORMAT then refuse(missing) end
    if math.type(manifest.format_version) and manifest.format_version ~= results.FORMAT_VERSION then
        refuse("it has format version %s, and this costate reads version %d; a newer costate may read it",
            manifest.format_version, results.FORMAT_VERSION)
    end
    if not (manifest.format_version == results.FORMAT_VERSION and disk.is_portable(manifest.script)
            and holds_strings(manifest.arguments, "number") and value.is_list(manifest.arguments)
            and holds_strings(manifest.set, "string") and holds_strings(manifest.inputs, "string")
            and holds_strings(manifest.outputs, "string")) then
        refuse("its manifest.json is damaged")
    end
    if #manifest.arguments > MOST_ARGUMENTS then refuse("it is past the limit of %d arguments", MOST_ARGUMENTS) end
    return manifest
end

---Reads a study into memory, and refuses one that could not be unpacked safely.
---@param path string
---@param memory integer the limit in bytes
---@return vm.Archive
function archive.read(path, memory)
    local function refuse(format, ...) check.fail("%s is refused: " .. format, path, ...) end
    local ok, list, problem = pcall(native.read, path, archive.most_unpacked(path, memory))
    if not ok then error(list .. (list:find("limit of %d+ MB") and "; a larger --memory raises that" or ""), 0) end

    local entries = {}
    for _, entry in ipairs(disk.must(list, problem)) do
        local name, is_folder = entry.name:gsub("/$", "")
        if #name > disk.LONGEST_NAME then refuse("an entry's name is past the limit of %d bytes", disk.LONGEST_NAME) end
        if not disk.is_portable(name) then refuse("the entry '%s' could lead outside its folder", entry.name) end
        if not entry.plain then refuse("the entry '%s' is a link or a device", name) end
        if entries[name] then refuse("it has two entries named '%s'", name) end
        if is_folder == 0 then entries[name] = entry.content end
    end
    problem = tree_problem(entries)
    if problem then refuse("%s", problem) end
    return { manifest = read_manifest(entries["manifest.json"], refuse), entries = entries }
end

---Writes the study's own files into one folder, and its results into another.
---@param study vm.Archive
---@param source_folder string
---@param results_folder string
function archive.extract(study, source_folder, results_folder)
    disk.make(source_folder)
    for name, content in next, study.entries do
        local inner = disk.below(archive.SOURCE, name)
        disk.write(inner and source_folder .. "/" .. inner or results_folder .. "/" .. name, content)
    end
end

return archive
