/* Calls from a numerical routine back into Lua. A Lua error must not unwind through the routine, so it waits
 * in a stack slot, and cs_check_callback raises it after the routine has returned. */
#pragma once

#include <lua.h>

#include "core/progress.h"

typedef struct {
    lua_State *L;
    int function; /* stack index */
    int slot;     /* stack index of the latest result, which it keeps alive, or of the error */
    bool failed;
} cs_callback;

/* Pushes the slot. */
cs_callback cs_push_callback(lua_State *L, int function);

/* Runs `body` protected, with the Lua function at index 1 and `data` as a light userdata at index 2. The body
 * may allocate and raise freely. Its one result goes into the slot. */
cs_status cs_run_callback(cs_callback *callback, lua_CFunction body, void *data);

/* Raises the callback's error, if it failed. */
void cs_check_callback(const cs_callback *callback);

typedef struct {
    cs_progress progress; /* pass its address to the routine */
    cs_callback callback;
    double next_time;
} cs_lua_progress;

/* Reports to the function(done, total) at `function`, a few times a second; nil turns that off. Pushes a
 * slot. */
void cs_push_progress(lua_State *L, int function, cs_lua_progress *progress);
