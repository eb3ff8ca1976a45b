-- Writes the C source of vm.native.examples, which holds the text of each file by its name without the ending.
--   lua5.4 scripts/bundle.lua FILE.lua... > OUTPUT.c

print("#include <lua.h>\nint luaopen_vm_native_examples(lua_State *L) {\nlua_newtable(L);")
for _, path in ipairs(arg) do
    local file <close> = assert(io.open(path, "rb"))
    local escaped = file:read("a"):gsub("[^%w ]", function(byte) return ("\\%03o"):format(byte:byte()) end)
    print(('lua_pushliteral(L, "%s");\nlua_setfield(L, -2, "%s");'):format(escaped, path:match("([^/]*)%.lua$")))
end
print("return 1;\n}")
