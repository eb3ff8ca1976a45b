/* Errors that point at the user's line. `where` is the public name of the function, such as "expm". */
#pragma once

#include <lauxlib.h>

#include "core/status.h"

/* Whether a frame from lua_getstack is Lua code that is not costate's own. Fills in its source and line. */
bool cs_is_user_frame(lua_State *L, lua_Debug *frame);

/* Raises a printf-style message, after the file and line of the innermost frame that is not costate's own. */
[[noreturn, gnu::format(printf, 2, 3)]] void cs_raise(lua_State *L, const char *format, ...);

/* Raises "where: name must be expected, but is …", describing the value at `index`. */
[[noreturn]] void cs_raise_mismatch(lua_State *L, int index, const char *where, const char *name,
                                    const char *expected);

static inline void cs_check_status(lua_State *L, const char *where, cs_status status) {
    if (status != CS_OK) cs_raise(L, "%s: %s", where, cs_status_text(status));
}

/* A number that may be NaN or Inf, but not a string that looks like one. */
double cs_check_number(lua_State *L, int index, const char *where, const char *name);

/* A whole number from 0 to INT_MAX. */
int cs_check_size(lua_State *L, int index, const char *where, const char *name);
