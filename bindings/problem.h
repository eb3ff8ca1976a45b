#pragma once

#include <lua.h>

#include "flow/problem.h"

/* Reads the table made by flow.problem. Pushes R and Σ, which keeps them alive. */
cs_problem cs_push_problem(lua_State *L, int index);
