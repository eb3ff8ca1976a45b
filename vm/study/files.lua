-- Where a study's paths lead, what it has read, and in the sandbox what it may touch.
-- A relative path is read from the study's folder, and written to its output, where later reads find it first.
local check = require "costate.check"
local disk = require "vm.study.disk"
local folders = require "vm.native.folders"
local sha256 = require("vm.native.crypto").sha256

local files = {}

local MOST_OUTPUTS = 10000

---@class vm.Files
---@field folder string the study's
---@field output string
---@field sandbox? boolean
---@field origin? string the user's working folder, for a file that the study's folder lacks
---@field included string[] real paths from which the sandbox may read too
---@field aliases table<string, string> real paths, by the inner names that stand for them
---@field inputs table<string, {hash: string|false, place: string}> by inner name; false for a missing file
---@field variables table<string, string|false> hashes of environment values
---@field hashes table<string, {stamp: string, hash: string|false}>
---@field written table<string, boolean>
---@field writes integer
---@field volatile? boolean whether the study has used something that cannot be watched
---@field case? {output: string, reads: table<string, string|false>, variables: table, appends: table<string, boolean>}
local Files = {}
Files.__index = Files

---@param settings table folder, output, and any of sandbox, origin, included and aliases
---@return vm.Files
function files.new(settings)
    settings.included, settings.aliases = settings.included or {}, settings.aliases or {}
    settings.inputs, settings.variables, settings.hashes, settings.written, settings.writes = {}, {}, {}, {}, 0
    return setmetatable(settings, Files)
end

---The name inside a study of a file from outside it. It does not give the path away.
---@param path string in normal form
---@return string
function files.inner_name(path)
    return ("included/%s/%s"):format(sha256(path):sub(1, 8), (select(2, disk.split(path)):gsub("^%.%.?$", "folder")))
end

---@param real string
---@return string? reason why the sandbox may not read it
function Files:objection(real)
    for _, included in ipairs(self.included) do
        if disk.below(included, real) then return nil end
    end
    local inner = disk.below(self.folder, real)
    if not inner then return "is outside the study's folder" end
    return self.origin and ("/" .. inner):find("/%.") and "is hidden" or nil
end

---@param path string
---@return string place of the file, which may be missing
---@return string? name inside the study; nil for the study's own output
---@return string? objection
function Files:locate(path)
    local name = disk.normalize(path)
    local is_inner = disk.is_inner(name)
    local place = name:find("^/") and name or self.folder .. "/" .. name
    if is_inner then
        for _, layer in ipairs { self.case and self.case.output or self.output, self.output } do
            if folders.kind(layer .. "/" .. name) == "file" then return layer .. "/" .. name end
        end
        for alias, real in next, self.aliases do
            local rest = disk.below(alias, name)
            if rest then place = disk.normalize(real .. "/" .. rest) end
        end
    end
    if self.origin and not name:find("^/") and not folders.kind(place) and folders.kind(self.origin .. "/" .. name) then
        place = self.origin .. "/" .. name
    end
    local real = folders.real(place)
    local objection = self.sandbox and (real and self:objection(real)
        or not real and not is_inner and "is outside the study's folder") or nil
    if not is_inner then
        name = files.inner_name(name)
        local copy = (objection or not real) and folders.real(self.folder .. "/" .. name)
        if copy and disk.below(self.folder, copy) then return copy, name end
    end
    return real or place, name, objection
end

---@param place string
---@return string|false hash false unless it is a regular file that can be read
function Files:hash(place)
    local kind, _, stamp = folders.kind(place)
    if kind == "other" then self.volatile = true end
    if kind ~= "file" then return false end
    if not self.hashes[place] or self.hashes[place].stamp ~= stamp then
        local ok, bytes = check.attempt(disk.read, place)
        self.hashes[place] = { stamp = stamp, hash = ok and sha256(bytes) }
    end
    return self.hashes[place].hash
end

---Notes that the study reads a path.
---@param path string
---@return string? place to open
---@return string? objection
function Files:try_read(path)
    local place, name, objection = self:locate(path)
    if self.sandbox and not objection and folders.kind(place) == "other" then objection = "is no regular file" end
    if objection then
        local hint = self.origin and "; to put it in the study, name it with --include" or ""
        return nil, ("%s %s, so the sandbox does not read it%s"):format(path, objection, hint)
    end
    if self.case and disk.below(self.case.output, place) then return place end
    local hash = self:hash(place)
    if self.case then self.case.reads[path] = hash end
    if name then
        local earlier = self.inputs[name]
        if earlier and earlier.hash and hash and earlier.hash ~= hash then
            if not self.written[place] and not self.volatile then return nil, path .. " changed while the study ran" end
            self.volatile = true
        end
        if hash or not earlier then self.inputs[name] = { hash = hash, place = place } end
        -- The message about a missing file must not hold the folder, which differs on a rerun.
        if place == self.folder .. "/" .. name and not folders.kind(place) then return name end
    end
    return place
end

---@param where string
---@param path string
---@return string place
function Files:read(where, path)
    local place, objection = self:try_read(path)
    return place or check.fail("%s: %s", where, objection)
end

---@param where string
---@param path string
---@param keeps? "append"|"update" if the file's present content stays
---@return string place
function Files:write(where, path, keeps)
    local name = disk.normalize(path)
    if not disk.is_inner(name) then
        if self.sandbox then
            check.fail("%s: %s is outside the study's output, so the sandbox does not write it; use a relative path",
                where, path)
        end
        self.written[folders.real(path) or name] = true
        return path
    end
    local place = (self.case and self.case.output or self.output) .. "/" .. name
    if not folders.kind(place) then
        self.writes = self.writes + 1
        if self.sandbox and self.writes > MOST_OUTPUTS then
            check.fail("%s: the sandbox allows a study %d files", where, MOST_OUTPUTS)
        end
        disk.make((disk.split(place)))
        if self.case and keeps == "append" then
            self.case.appends[name] = true
        elseif keeps then
            local old = self:read(where, path)
            if folders.kind(old) == "file" then disk.write(place, disk.read(old)) end
        end
    end
    return place
end

---Notes that the study reads an environment variable. Only the keys of stored cases depend on it.
---@param name string
---@return string?
function Files:getenv(name)
    local content = os.getenv(name)
    self.variables[name] = content and sha256(content) or false
    if self.case then self.case.variables[name] = self.variables[name] end
    return content
end

---The place of a file that the study removes or renames.
---@param where string
---@param path string
---@return string
function Files:existing(where, path)
    if not self.sandbox and select(2, self:locate(path)) then return path end
    return self:write(where, path)
end

return files
