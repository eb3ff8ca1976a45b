-- The results folder of `costate run`. Its ".costate" marks it as ours, and holds the finished cases, the run in
-- progress, and the results that the last run replaced.
local check = require "costate.check"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local json = require "vm.study.json"

local home = {}

---Makes the folder, or accepts one that is empty or ours.
---@param path string
---@return string real
function home.claim(path)
    local real = folders.real(path)
    if real and folders.kind(real .. "/.costate") ~= "folder" then
        -- Shards start together, so another may have marked it just now.
        local names = folders.list(real)
        if not names or (#names > 0 and folders.kind(real .. "/.costate") ~= "folder") then
            check.fail("%s exists, and costate did not make it; choose another folder with --out", path)
        end
    end
    disk.make(path .. "/.costate")
    return disk.must(folders.real(path))
end

---Keeps other runs out until the file is closed, and clears what killed ones left.
---@param folder string
---@param shown string its name for the user
---@return file*
function home.lock(folder, shown)
    local lock = disk.must(io.open(folder .. "/.costate/lock", "w"))
    if not folders.lock(lock) then
        check.fail("another costate run is writing %s; wait for it, or choose another folder with --out", shown)
    end
    for _, name in ipairs(disk.must(folders.list(folder .. "/.costate"))) do
        if name:find("^run%-") then disk.remove(folder .. "/.costate/" .. name) end
    end
    return lock
end

---Moves the files that a folder's manifest lists. Any that the user has added stay.
---@param from string
---@param to string
local function set_aside(from, to)
    local manifest = folders.kind(from .. "/manifest.json") and json.decode(disk.read(from .. "/manifest.json"))
    if not manifest then return end
    disk.remove(to)
    for name in next, type(manifest.outputs) == "table" and manifest.outputs or {} do
        if disk.is_inner(name) and folders.kind(from .. "/" .. name) then
            disk.move(from .. "/" .. name, to .. "/" .. name)
            repeat name = disk.split(name) until name == "." or not os.remove(from .. "/" .. name)
        end
    end
    disk.move(from .. "/manifest.json", to .. "/manifest.json")
end

---Puts a run's results in place. Those of a failed run go to "failed", unless only cases failed and there are no
---earlier results.
---@param folder string
---@param staged string
---@param outcome vm.Outcome
---@return string subfolder "" or "/failed"
function home.publish(folder, staged, outcome)
    local apart = outcome.error or (#outcome.failures > 0 and folders.kind(folder .. "/manifest.json"))
    local subfolder = apart and "/failed" or ""
    set_aside(folder .. "/failed", folder .. "/.costate/failed")
    os.remove(folder .. "/failed")
    if not apart then set_aside(folder, folder .. "/.costate/previous") end
    for _, name in ipairs(disk.files(staged)) do
        local place = folder .. subfolder .. "/" .. name
        if folders.kind(place) then disk.move(place, folder .. "/.costate/previous/" .. name) end
        if name ~= "manifest.json" then disk.move(staged .. "/" .. name, place) end
    end
    disk.move(staged .. "/manifest.json", folder .. subfolder .. "/manifest.json")
    return subfolder
end

return home
