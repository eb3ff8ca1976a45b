#pragma once

#include <lua.h>

#include "core/random.h"

cs_random *cs_check_random(lua_State *L, int index, const char *where, const char *name);

void cs_push_random(lua_State *L, cs_random random);
