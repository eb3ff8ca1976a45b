-- Writes the C table of every module in the binary: Lua files as bytecode, and the C modules' openers.
-- Bytecode has no comments, so those that `help` reads become a module of their own, costate.help.comments.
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

local definitions, entries, comments = { '#include "bindings/modules.h"' }, {}, {}

---@param file string from stdlib/lua
---@param source string
local function embed(file, source)
    local name, number = file:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", "."), #entries
    -- The prefix marks a frame as internal, so that errors skip it; see bindings/error.c.
    local code = string.dump(assert(load(source, "=[costate] " .. file))):gsub(".", byte_text)
    table.insert(definitions, ("static const unsigned char code%d[] = {%s};"):format(number, code))
    table.insert(entries, ('{"%s", nullptr, code%d, sizeof code%d},'):format(name, number, number))
end

---Keeps each doc comment that may be public, with the line of code under it: one with an example, a type or a method.
---@param file string from stdlib/lua
---@param source string
local function collect_comments(file, source)
    local block, number = {}, 0
    for line in (source .. "\n"):gmatch("(.-)\n") do
        number = number + 1
        if line:sub(1, 3) == "---" then
            table.insert(block, line:sub(4))
        elseif #block > 0 then
            local text = table.concat(block, "\n")
            if text:find("```lua", 1, true) or text:find("@class", 1, true) or text:find("@alias", 1, true)
                or line:find("^function %w+:") or file:find("^meta/") then
                local variable = line:match("^local (%w+) =")
                local printed_as = variable and source:match('class%.new%("([^"]+)",%s+' .. variable .. "%f[%W]")
                table.insert(comments, ("{ file = %q, line = %d, code = %q, printed_as = %q, text = %q },")
                    :format(file, number, line, printed_as, text))
            end
            block = {}
        end
    end
end

for index = 2, #arg do
    local path = arg[index]
    local source = assert(read(path), path)
    if path:find("%.c$") then
        for opener, family, name in source:gmatch("\nint (luaopen_(%l+)_native_([%w_]+))%(") do
            table.insert(definitions, ("int %s(lua_State *L);"):format(opener))
            table.insert(entries, ('{"%s.native.%s", %s, nullptr, 0},'):format(family, name, opener))
        end
    else
        local file, in_library = path:gsub("^stdlib/lua/", "")
        embed(file, source)
        if in_library > 0 then collect_comments(file, source) end
    end
end

local declarations <close> = assert(io.popen("cd stdlib/lua && LC_ALL=C ls meta/*.lua"))
for file in declarations:lines() do collect_comments(file, assert(read("stdlib/lua/" .. file))) end
embed("costate/help/comments.lua", ("return {\n%s\n}"):format(table.concat(comments, "\n")))

local text = ("%s\nconst cs_module cs_modules[] = {\n%s\n{nullptr, nullptr, nullptr, 0}};\n")
    :format(table.concat(definitions, "\n"), table.concat(entries, "\n"))
if read(arg[1]) ~= text then
    local output <close> = assert(io.open(arg[1], "wb"))
    assert(output:write(text))
end
