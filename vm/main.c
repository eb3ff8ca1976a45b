/* Makes the Lua state, and hands the command line to vm/cli.lua. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/modules.h"
#include "vm/allocator.h"

/* Lua's search paths before the environment changed them, for -E. */
int luaopen_vm_native_paths(lua_State *L) {
    lua_createtable(L, 2, 0);
    lua_pushliteral(L, LUA_PATH_DEFAULT);
    lua_rawseti(L, -2, 1);
    lua_pushliteral(L, LUA_CPATH_DEFAULT);
    lua_rawseti(L, -2, 2);
    return 1;
}

/* Returns the exit code. Runs protected, so that even a failure to start is reported. */
static int run(lua_State *L) {
    char **argv = lua_touserdata(L, 1);
    lua_gc(L, LUA_GCSTOP); /* start-up makes little garbage */
    luaL_openlibs(L);
    luaL_requiref(L, "costate", luaopen_costate, 0);

    lua_getglobal(L, "require");
    lua_pushliteral(L, "vm.cli");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int i = 0; argv[i]; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i);
    }
    lua_gc(L, LUA_GCRESTART);
    lua_gc(L, LUA_GCGEN, 0, 0);
    lua_call(L, 1, 1);
    return 1;
}

/* The protocol of Lua's `warn`: off until "@on", and a message may come in pieces. */
static void show_warning(void *, const char *piece, int continues) {
    static int enabled, in_message;
    if (!in_message && !continues && piece[0] == '@') {
        if (strcmp(piece, "@on") == 0 || strcmp(piece, "@off") == 0) enabled = strcmp(piece, "@on") == 0;
        return;
    }
    if (enabled) fprintf(stderr, "%s%s%s", in_message ? "" : "Lua warning: ", piece, continues ? "" : "\n");
    in_message = continues;
}

int main(int, char **argv) {
    vm_tune_heap();
    lua_State *L = lua_newstate(vm_allocate, nullptr);
    if (!L) {
        fputs("costate: not enough memory\n", stderr);
        return EXIT_FAILURE;
    }
    lua_setwarnf(L, show_warning, nullptr);
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, argv);
    int exit_code = EXIT_FAILURE;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        exit_code = (int)lua_tointeger(L, -1);
    else
        fprintf(stderr, "costate: %s\n", lua_tostring(L, -1));
    lua_close(L);
    return exit_code;
}
