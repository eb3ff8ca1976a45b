/* Memory for calls into stdlib. A Lua error is a longjmp, so no binding may own heap memory across one. */
#pragma once

#include <lua.h>

#include "core/arena.h"

/* The shared workspace, for routines that release all they take before they return. */
cs_arena *cs_scratch();

/* Pushes an arena for routines that leave results in it. It is freed when the binding returns or raises, so
 * it must stay in its stack slot until then. */
cs_arena *cs_push_arena(lua_State *L);
