-- Writes the C table of every module in the binary: Lua files as bytecode, and the C modules' openers.
--   lua5.4 scripts/embed.lua OUTPUT.c FILE.lua... FILE.c...

---@param path string
---@return string?
local function read(path)
    local file <close> = io.open(path, "rb")
    return file and file:read("a")
end

local byte_text = {}
for byte = 0, 255 do
    byte_text[string.char(byte)] = byte .. (byte % 16 == 10 and ",\n" or ",")
end

local definitions, entries = { '#include "bindings/modules.h"' }, {}
for index = 2, #arg do
    local path = arg[index]
    local source = assert(read(path), path)
    if path:find("%.c$") then
        for opener, family, name in source:gmatch("\nint (luaopen_(%l+)_native_([%w_]+))%(") do
            table.insert(definitions, ("int %s(lua_State *L);"):format(opener))
            table.insert(entries, ('{"%s.native.%s", %s, NULL, 0},'):format(family, name, opener))
        end
    else
        local file = path:gsub("^stdlib/lua/", "")
        local name = file:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
        -- The prefix marks a frame as internal, so that errors skip it; see bindings/error.c.
        local code = string.dump(assert(load(source, "=[costate] " .. file))):gsub(".", byte_text)
        table.insert(definitions, ("static const unsigned char code%d[] = {%s};"):format(index, code))
        table.insert(entries, ('{"%s", NULL, code%d, sizeof code%d},'):format(name, index, index))
    end
end

local text = ("%s\nconst cs_module cs_modules[] = {\n%s\n{NULL, NULL, NULL, 0}};\n")
    :format(table.concat(definitions, "\n"), table.concat(entries, "\n"))
if read(arg[1]) ~= text then
    local output <close> = assert(io.open(arg[1], "wb"))
    assert(output:write(text))
end
