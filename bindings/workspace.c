#include "bindings/workspace.h"

#include <lauxlib.h>

cs_arena *cs_scratch() {
    static thread_local cs_arena scratch;
    return &scratch;
}

static int close_arena(lua_State *L) {
    cs_arena_free(luaL_checkudata(L, 1, "workspace"));
    return 0;
}

cs_arena *cs_push_arena(lua_State *L) {
    cs_arena *arena = lua_newuserdatauv(L, sizeof *arena, 0);
    *arena = (cs_arena){};
    if (luaL_newmetatable(L, "workspace")) {
        /* An error inside a coroutine closes nothing, so the collector is the second line. */
        static const luaL_Reg methods[] = {
            {"__close", close_arena}, {"__gc", close_arena}, {nullptr, nullptr}};
        luaL_setfuncs(L, methods, 0);
    }
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return arena;
}
