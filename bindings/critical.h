/* stdlib/critical works in unit time, and Lua in the problem's own. These convert. */
#pragma once

#include <lua.h>

#include "critical/point.h"

/* Pushes X = T C, for the matrix C at `index`. */
double *cs_push_unit_time(lua_State *L, int index, const cs_problem *problem);

/* Pushes the table of a critical point. */
void cs_push_point(lua_State *L, const cs_problem *problem, const cs_point *point);
