/* Ctrl-C stops Lua code, in any coroutine, and numerical loops. Only when it has gone unanswered for a while
 * does another one end the process: a double key press, or the two signals of `timeout`, count as one. */
#include <lauxlib.h>
#include <lualib.h>
#include <signal.h>

#include "bindings/error.h"
#include "core/cancel.h"
#include "core/clock.h"

constexpr double SECONDS_OF_ONE_PRESS = 0.5;
constexpr double SECONDS_TO_ANSWER = 2;

static lua_State *volatile running; /* the thread to stop; null outside interrupt_call */
static volatile sig_atomic_t interrupted;
static volatile double pressed_at;
static lua_CFunction plain_pcall, plain_xpcall, plain_resume;

static int tracked_resume(lua_State *L);

static bool is_catching(lua_CFunction function) {
    return function == plain_pcall || function == plain_xpcall || function == tracked_resume;
}

/* The user's pcall must not swallow the interruption, though costate's own may, to clean up. */
static void stop_after_catch(lua_State *L, lua_Debug *frame) {
    lua_Debug caller;
    if (!interrupted) {
        lua_sethook(L, nullptr, 0, 0);
        return;
    }
    lua_getinfo(L, "fr", frame);
    bool caught = is_catching(lua_tocfunction(L, -1)) && lua_getlocal(L, frame, frame->ftransfer) &&
                  !lua_toboolean(L, -1);
    if (caught && lua_getstack(L, 1, &caller) && cs_is_user_frame(L, &caller))
        cs_raise(L, "%s", cs_status_text(CS_ECANCELLED));
}

static void stop_lua(lua_State *L, lua_Debug *) {
    lua_sethook(L, stop_after_catch, LUA_MASKRET, 0);
    if (!cs_cancel_requested) return;
    cs_cancel_requested = 0;
    cs_raise(L, "%s", cs_status_text(CS_ECANCELLED));
}

static void switch_to(lua_State *thread) {
    running = thread;
    if (cs_cancel_requested)
        lua_sethook(thread, stop_lua, LUA_MASKCOUNT, 1);
    else if (interrupted)
        lua_sethook(thread, stop_after_catch, LUA_MASKRET, 0);
}

static void on_interrupt(int number) {
    double waited = cs_now() - pressed_at;
    if (cs_cancel_requested && waited >= SECONDS_TO_ANSWER) {
        signal(number, SIG_DFL);
        raise(number);
    }
    if (cs_cancel_requested || (interrupted && waited < SECONDS_OF_ONE_PRESS)) return;
    pressed_at = cs_now();
    cs_cancel_requested = interrupted = 1;
    if (running) switch_to(running);
}

/* A hook belongs to one thread, so the handler has to know which one runs. */
static int tracked_resume(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTHREAD);
    if (!running) return plain_resume(L);
    switch_to(lua_tothread(L, 1));
    int results = plain_resume(L);
    switch_to(L);
    return results;
}

/* What coroutine.wrap returns. Its upvalue is the thread. */
static int resume_wrapped(lua_State *L) {
    lua_State *thread = lua_tothread(L, lua_upvalueindex(1));
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    int results = tracked_resume(L);
    if (lua_toboolean(L, -results)) return results - 1;
    if (lua_status(thread) > LUA_YIELD) {
        lua_resetthread(thread); /* closes its variables, which may change the error */
        lua_xmove(thread, L, 1);
    }
    return lua_error(L);
}

static int tracked_wrap(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_State *thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushcclosure(L, resume_wrapped, 1);
    return 1;
}

static void forget_interruption(lua_State *L) {
    cs_cancel_requested = interrupted = 0;
    lua_sethook(L, nullptr, 0, 0);
}

/* call(handler, function, ...) is xpcall, with Ctrl-C as an error inside it. */
static int interrupt_call(lua_State *L) {
    lua_State *outer = running;
    forget_interruption(L);
    running = L;
    struct sigaction action = {.sa_handler = on_interrupt}; /* with no SA_RESTART, a read stops too */
    sigaction(SIGINT, &action, nullptr);
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1);
    running = outer;
    forget_interruption(L);
    lua_pushboolean(L, status == LUA_OK);
    lua_replace(L, 1);
    return lua_gettop(L);
}

static lua_CFunction field_function(lua_State *L, const char *name) {
    lua_getfield(L, -1, name);
    lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    return function;
}

int luaopen_vm_native_interrupt(lua_State *L) {
    static const luaL_Reg tracked[] = {
        {"resume", tracked_resume}, {"wrap", tracked_wrap}, {nullptr, nullptr}};
    static const luaL_Reg functions[] = {{"call", interrupt_call}, {nullptr, nullptr}};
    lua_pushglobaltable(L);
    plain_pcall = field_function(L, "pcall");
    plain_xpcall = field_function(L, "xpcall");
    lua_getfield(L, -1, LUA_COLIBNAME);
    plain_resume = field_function(L, "resume");
    luaL_setfuncs(L, tracked, 0);
    luaL_newlib(L, functions);
    return 1;
}
