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

---A file's way from one folder to another, under the same name.
---@alias vm.Move {from: string, to: string, name: string}

---Removes the folders of a file that has gone, as far as they are empty.
---@param root string stays
---@param name string
local function prune(root, name)
    name = disk.split(name)
    if name == "." then return end
    if folders.kind(root .. "/" .. name) == "folder" then os.remove(root .. "/" .. name) end
    prune(root, name)
end

---@param moves vm.Move[] gets this one, even if it fails
---@param from string
---@param to string
---@param name string
local function move(moves, from, to, name)
    table.insert(moves, { from = from, to = to, name = name })
    disk.move(from .. "/" .. name, to .. "/" .. name)
    prune(from, name)
end

---@param moves vm.Move[]
local function undo(moves)
    for i = #moves, 1, -1 do
        local from, to, name = moves[i].from, moves[i].to, moves[i].name
        if not folders.kind(from .. "/" .. name) then disk.move(to .. "/" .. name, from .. "/" .. name) end
        prune(to, name)
    end
end

---Moves the files that a folder's manifest lists. Any that the user has added stay.
---@param moves vm.Move[]
---@param from string
---@param to string
local function set_aside(moves, from, to)
    local manifest = folders.kind(from .. "/manifest.json") and json.decode(disk.read(from .. "/manifest.json"))
    if not manifest then return end
    disk.remove(to)
    for name in next, type(manifest.outputs) == "table" and manifest.outputs or {} do
        if disk.is_inner(name) and folders.kind(from .. "/" .. name) then move(moves, from, to, name) end
    end
    move(moves, from, to, "manifest.json")
end

---Puts all of a run's results in place, or none: on a full disk, even a move can fail for want of a folder. Those of a
---failed run go to "failed", unless only cases failed and there are no earlier results.
---@param folder string
---@param staged string
---@param outcome vm.Outcome
---@return string subfolder "" or "/failed"
function home.publish(folder, staged, outcome)
    local apart = outcome.error or (#outcome.failures > 0 and folders.kind(folder .. "/manifest.json"))
    local subfolder = apart and "/failed" or ""
    local target, previous, moves = folder .. subfolder, folder .. "/.costate/previous", {}
    local ok, problem = pcall(function()
        set_aside(moves, folder .. "/failed", folder .. "/.costate/failed")
        os.remove(folder .. "/failed")
        if not apart then set_aside(moves, folder, previous) end
        for _, name in ipairs(disk.files(staged)) do
            if folders.kind(target .. "/" .. name) then move(moves, target, previous, name) end
            if name ~= "manifest.json" then move(moves, staged, target, name) end
        end
        move(moves, staged, target, "manifest.json")
    end)
    if ok then return subfolder end
    undo(moves)
    error(problem, 0)
end

return home
