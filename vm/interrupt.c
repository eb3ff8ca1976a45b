/* Ctrl-C stops both Lua code and numerical loops. A second one, before the first is seen, ends the process.
 */
#include <lauxlib.h>
#include <signal.h>

#include "bindings/error.h"
#include "core/cancel.h"

static lua_State *main_thread;

static void on_interrupt(int number);

static void set_handler(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigaction(SIGINT, &action, NULL);
}

static void rearm(void) {
    lua_sethook(main_thread, NULL, 0, 0);
    cs_cancel_requested = 0;
    set_handler(on_interrupt);
}

static void stop_lua(lua_State *L, lua_Debug *frame) {
    (void)frame;
    rearm();
    cs_raise(L, "%s", cs_status_text(CS_ECANCELLED));
}

static void on_interrupt(int number) {
    (void)number;
    set_handler(SIG_DFL);
    cs_cancel_requested = 1;
    lua_sethook(main_thread, stop_lua, LUA_MASKCOUNT, 1);
}

/* call(handler, function, ...) is xpcall, with Ctrl-C as an error inside it. */
static int interrupt_call(lua_State *L) {
    main_thread = L;
    rearm();
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1);
    rearm();
    set_handler(SIG_DFL);
    lua_pushboolean(L, status == LUA_OK);
    lua_replace(L, 1);
    return lua_gettop(L);
}

int luaopen_vm_native_interrupt(lua_State *L) {
    static const luaL_Reg functions[] = {{"call", interrupt_call}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
