#pragma once

#include <lua.h>

#include "core/random.h"

cs_random *cs_check_random(lua_State *L, int index, const char *where, const char *name);
