-- The user's source, by the name that an error gives it.
local folders = require "vm.native.folders"

local texts = {}

local LARGEST_FILE = 1 << 20

local remembered = {} ---@type table<string, string>

---@param name string
---@param text string
function texts.remember(name, text)
    remembered[name] = text
end

---@param name string
---@return string?
local function whole(name)
    if remembered[name] then return remembered[name] end
    local words = rawget(_G, "arg") or {}
    if name == "(command line)" then
        local given = {}
        for position, word in pairs(words) do
            if word:find("^%-e") then table.insert(given, word:match("^%-e(.+)") or words[position + 1]) end
        end
        return #given == 1 and given[1] or nil
    end
    -- Lua cuts the front off a long path.
    local tail = name:match("^%.%.%.(.+)")
    if tail and words[0] and words[0]:sub(-#tail) == tail then name = words[0] end
    local kind, size = folders.kind(folders.real(name) or name)
    if kind ~= "file" or size > LARGEST_FILE or not (name:find("%.lua$") or name == words[0]) then return nil end
    local file <close> = io.open(name, "rb")
    return file and file:read("a")
end

---@param name string
---@param number integer
---@return string? line
---@return boolean is_typed whether it came from the REPL
function texts.line(name, number)
    local count = 0
    for line in (whole(name) or ""):gmatch("([^\n]*)\n?") do
        count = count + 1
        if count == number then return line, remembered[name] ~= nil end
    end
    return nil, false
end

return texts
