/* Networks of layers, as stdlib/lua/costate/flow/model.lua describes them. */
#pragma once

#include <lua.h>

#include "flow/network.h"

cs_network cs_check_network(lua_State *L, int index);

/* A matrix with one column for each layer. */
double *cs_check_weights(lua_State *L, int index, const cs_network *network);

/* Reads {X, Z, floor}. Pushes X and Z, which keeps them alive. */
cs_samples cs_push_samples(lua_State *L, int index, const cs_network *network);

/* The position in `names` of a string field. */
int cs_choice_field(lua_State *L, int table, const char *name, const char *const *names);
