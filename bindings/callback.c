#include "bindings/callback.h"

#include <lauxlib.h>

#include "core/clock.h"

constexpr double seconds_between_reports = 0.1;

cs_callback cs_push_callback(lua_State *L, int function) {
    function = lua_absindex(L, function);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_pushnil(L);
    return (cs_callback){L, function, lua_gettop(L), false};
}

cs_status cs_run_callback(cs_callback *callback, lua_CFunction body, void *data) {
    lua_State *L = callback->L;
    if (callback->failed) return CS_ECALLBACK;
    lua_pushcfunction(L, body); /* none of these pushes allocates */
    lua_pushvalue(L, callback->function);
    lua_pushlightuserdata(L, data);
    int outcome = lua_pcall(L, 2, 1, 0);
    callback->failed = outcome != LUA_OK;
    lua_replace(L, callback->slot);
    if (outcome == LUA_ERRMEM) return CS_ENOMEM; /* from a worker, only the status comes back */
    return callback->failed ? CS_ECALLBACK : CS_OK;
}

void cs_check_callback(const cs_callback *callback) {
    if (!callback->failed) return;
    lua_pushvalue(callback->L, callback->slot);
    lua_error(callback->L);
}

static int call_with_counts(lua_State *L) {
    const double *counts = lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushnumber(L, counts[0]);
    lua_pushnumber(L, counts[1]);
    lua_call(L, 2, 1);
    return 1;
}

static cs_status report(void *context, double done, double total) {
    cs_lua_progress *progress = context;
    double now = cs_now();
    if (now < progress->next_time) return CS_OK;
    progress->next_time = now + seconds_between_reports;
    return cs_run_callback(&progress->callback, call_with_counts, (double[]){done, total});
}

void cs_push_progress(lua_State *L, int function, cs_lua_progress *progress) {
    progress->progress = (cs_progress){lua_isnoneornil(L, function) ? nullptr : report, progress};
    progress->callback = cs_push_callback(L, function);
    progress->next_time = cs_now() + seconds_between_reports;
}
