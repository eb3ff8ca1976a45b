#include "bindings/modules.h"

#include <lauxlib.h>

static int load_module(lua_State *L) {
    const cs_module *module = lua_touserdata(L, lua_upvalueindex(1));
    if (module->open) return module->open(L);
    if (luaL_loadbufferx(L, (const char *)module->bytecode, module->size, module->name, "b") != LUA_OK)
        return lua_error(L);
    lua_call(L, 0, 1);
    return 1;
}

[[gnu::visibility("default")]] int luaopen_costate(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (const cs_module *module = cs_modules; module->name; module++) {
        lua_pushlightuserdata(L, (void *)module);
        lua_pushcclosure(L, load_module, 1);
        lua_setfield(L, -2, module->name);
    }
    lua_getfield(L, -1, "costate");
    lua_call(L, 0, 1);
    return 1;
}
