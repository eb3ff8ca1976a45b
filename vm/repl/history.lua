-- Inputs across sessions. Each is appended as it is entered, so that neither a crash nor a second session loses any.
-- In the file, a line that starts with a tab continues the entry above.
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"

local history = {}

local MOST_ENTRIES = 10000

---@return string path
local function history_file()
    local state = (os.getenv("XDG_STATE_HOME") or ""):match("^/.*")
        or assert(os.getenv("HOME"), "HOME is not set") .. "/.local/state"
    local folder = state .. "/costate"
    if not folders.real(folder) then
        disk.make(state)
        local private = disk.must(folders.make_unique(folder))
        if not os.rename(private, folder) then os.remove(private) end
    end
    return folder .. "/history"
end

---@param entry string
---@return string
local function encode(entry)
    return entry:match("^%s*(.*)"):gsub("\n", "\n\t") .. "\n"
end

---@return string[] entries oldest first
function history.load()
    local path, entries = history_file(), {}
    for line in (folders.real(path) and disk.read(path) or ""):gmatch("[^\n]+") do
        if line:find("^\t") and entries[1] then
            entries[#entries] = entries[#entries] .. "\n" .. line:sub(2)
        else
            table.insert(entries, line)
        end
    end
    if #entries > 2 * MOST_ENTRIES then
        local lines = {}
        entries = table.move(entries, #entries - MOST_ENTRIES + 1, #entries, 1, {})
        for position, entry in ipairs(entries) do lines[position] = encode(entry) end
        disk.write(path, table.concat(lines))
    end
    return entries
end

---@param entry string
function history.append(entry)
    disk.append(history_file(), encode(entry))
end

return history
