/* Line editing for the REPL. */
#include <editline/readline.h>
#include <lauxlib.h>
#include <locale.h>
#include <stdlib.h>

static int editor_read(lua_State *L) {
    char *line = readline(luaL_checkstring(L, 1));
    lua_pushstring(L, line);
    free(line);
    return 1;
}

static int editor_remember(lua_State *L) {
    add_history(luaL_checkstring(L, 1));
    return 0;
}

int luaopen_vm_native_editor(lua_State *L) {
    static const luaL_Reg functions[] = {{"read", editor_read}, {"remember", editor_remember}, {NULL, NULL}};
    /* For Greek letters. LC_NUMERIC stays as it is, or numbers would change their spelling. */
    setlocale(LC_CTYPE, "");
    rl_readline_name = "costate";
    luaL_newlib(L, functions);
    return 1;
}
