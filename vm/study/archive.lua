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

---@class vm.Archive
---@field manifest vm.Manifest
---@field entries table<string, string> contents by name

---@param path string
---@param entries table<string, string>
function archive.write(path, entries)
    local names, contents = value.sorted_keys(entries), {}
    for i, name in ipairs(names) do
        if not disk.is_portable(name) then check.fail("%q cannot be the name of a file in a study; rename it", name) end
        contents[i] = entries[name]
    end
    disk.must(native.write(path, names, contents))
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
        if not disk.is_portable(name) then refuse("the entry '%s' could lead outside its folder", entry.name) end
        if not entry.plain then refuse("the entry '%s' is a link or a device", name) end
        if entries[name] then refuse("it has two entries named '%s'", name) end
        if is_folder == 0 then entries[name] = entry.content end
    end
    for name in next, entries do
        for slash in name:gmatch("()/") do
            if entries[name:sub(1, slash - 1)] then
                refuse("'%s' is both a file and a folder", name:sub(1, slash - 1))
            end
        end
    end

    local text = entries["manifest.json"] or ""
    local manifest = #text <= LARGEST_MANIFEST and json.decode(text)
    if not manifest or manifest.format ~= results.FORMAT then refuse("it has no manifest.json of a costate study") end
    ---@cast manifest vm.Manifest
    if manifest.format_version ~= results.FORMAT_VERSION then
        refuse("it has format version %s, and this costate reads version %d; a newer costate may read it",
            manifest.format_version, results.FORMAT_VERSION)
    end
    if not (disk.is_portable(manifest.script) and holds_strings(manifest.arguments, "number")
            and holds_strings(manifest.set, "string") and holds_strings(manifest.inputs, "string")
            and holds_strings(manifest.outputs, "string")) then
        refuse("its manifest.json is damaged")
    end
    return { manifest = manifest, entries = entries }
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
