-- The finished cases of one sweep. Each process appends to a file of its own, so shards need no locks, and each entry
-- has a checksum, so one that a kill cut short does not count.
local checksum = require("costate.native.study").checksum
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"

local store = {}

local HEADER = "<i8I4I8"

---@param folder string
---@param visit fun(index: integer, bytes: string)
function store.each(folder, visit)
    for _, name in ipairs(disk.files(folder)) do
        local journal, at = disk.read(folder .. "/" .. name), 1
        while at + HEADER:packsize() <= #journal do
            local sum, index, size, start = HEADER:unpack(journal, at)
            local bytes = journal:sub(start, start + size - 1)
            if size < 0 or #bytes ~= size or checksum { bytes, index } ~= sum then break end
            visit(index, bytes)
            at = start + size
        end
    end
end

---`local journal <close> = store.open(folder)`, and then `journal.add(index, bytes)`.
---@param folder string
---@return {add: fun(index: integer, bytes: string)}
function store.open(folder)
    local file
    local function add(index, bytes)
        if not file then
            disk.make(folder)
            file = disk.must(io.open(disk.must(folders.make_unique(folder .. "/")) .. "/cases", "wb"))
        end
        local ok, problem = file:write(HEADER:pack(checksum { bytes, index }, index, #bytes), bytes)
        if ok then ok, problem = file:flush() end
        disk.must(ok, problem and "cannot store a finished case: " .. problem)
    end
    return setmetatable({ add = add }, { __close = function() return file and file:close() end })
end

return store
