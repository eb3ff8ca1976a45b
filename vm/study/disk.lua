-- Paths, files and folders. A failure is an error that names the path.
local check = require "costate.check"
local folders = require "vm.native.folders"
local system = require "costate.native.system"

local disk = {}

disk.LONGEST_NAME = 1000

---@generic T
---@param result T?
---@param problem? string
---@return T
function disk.must(result, problem)
    return result or check.fail("%s", problem)
end

---Without ".", repeated slashes, or any ".." that follows a name.
---@param path string
---@return string
function disk.normalize(path)
    local parts = {}
    for part in path:gmatch("[^/]+") do
        if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
            parts[#parts] = nil
        elseif part ~= "." then
            parts[#parts + 1] = part
        end
    end
    local clean = (path:find("^/") and "/" or "") .. table.concat(parts, "/")
    return clean == "" and "." or clean
end

---Whether a name is in normal form, and stays inside the folder that it starts from.
---@param name any
---@return boolean
function disk.is_inner(name)
    return type(name) == "string" and name ~= "." and name == disk.normalize(name) and not name:find("^/")
        and not name:find("^%.%.%f[/\0]") and not name:find("\0")
end

---Whether a name means the same inner file on every system.
---@param name any
---@return boolean
function disk.is_portable(name)
    return disk.is_inner(name) and #name <= disk.LONGEST_NAME and not name:find("[%c\\]")
        and not name:find("^%a:") and utf8.len(name) ~= nil
end

---The rest of a path below a folder, "" for the folder itself, or nil.
---@param folder string
---@param path string
---@return string?
function disk.below(folder, path)
    local prefix = folder:gsub("/$", "") .. "/"
    return (path .. "/"):sub(1, #prefix) == prefix and path:sub(#prefix + 1) or nil
end

---@param path string
---@return string folder
---@return string name
function disk.split(path)
    local folder, name = path:match("^(.*)/([^/]*)$")
    return folder == "" and "/" or folder or ".", name or path
end

---A file's name without its folder and ending.
---@param path string
---@return string
function disk.stem(path)
    local _, name = disk.split(path)
    return name:match("^(.+)%.[^.]*$") or name
end

---@param path string
---@return string
function disk.read(path)
    local file <close> = disk.must(io.open(path, "rb"))
    local bytes, problem = file:read("a")
    return bytes or check.fail("%s: %s", path, problem)
end

---Makes a folder, with those above it.
---@param path string
function disk.make(path)
    if folders.real(path) then return end
    disk.make((disk.split(path)))
    disk.must(folders.make(path))
end

---Writes a file whole, and makes its folder.
---@param path string
---@param bytes string
function disk.write(path, bytes)
    disk.make((disk.split(path)))
    local saved, cause = system.replace_file(path, bytes)
    if not saved then check.fail("cannot write %s: %s", path, cause) end
end

---Adds all of the bytes to a file, or none.
---@param path string
---@param bytes string
function disk.append(path, bytes)
    local added, problem = folders.append(path, bytes)
    if not added then check.fail("cannot write %s", problem) end
end

---@param from string
---@param to string
function disk.move(from, to)
    disk.make((disk.split(to)))
    disk.must(os.rename(from, to))
end

---The names of the regular files at any depth in a folder, sorted. The folder need not exist.
---@param folder string
---@return string[]
function disk.files(folder)
    local found = {}
    local function enter(prefix)
        for _, name in ipairs(folders.list(folder .. "/" .. prefix) or {}) do
            local kind = folders.kind(folder .. "/" .. prefix .. name)
            if kind == "folder" then enter(prefix .. name .. "/") end
            if kind == "file" then table.insert(found, prefix .. name) end
        end
    end
    enter("")
    table.sort(found)
    return found
end

---Removes a file, or a folder with all that it holds. It follows no link.
---@param path string
function disk.remove(path)
    for _, name in ipairs(folders.kind(path) == "folder" and folders.list(path) or {}) do
        disk.remove(path .. "/" .. name)
    end
    os.remove(path)
end

---`local work <close> = disk.temporary()` makes the folder `work.path`, and removes it afterwards.
---@param prefix? string
---@return {path: string}
function disk.temporary(prefix)
    local made = disk.must(folders.make_unique(prefix or (os.getenv("TMPDIR") or "/tmp") .. "/costate-"))
    local path = disk.must(folders.real(made))
    return setmetatable({ path = path }, { __close = function() disk.remove(path) end })
end

return disk
