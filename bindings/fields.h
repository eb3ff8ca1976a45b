/* Tables of options going in, and of results coming out. The Lua side has validated the options, and named
 * any fault in the user's terms; these checks only keep C safe. */
#pragma once

#include <lauxlib.h>

#include "bindings/error.h"
#include "bindings/matrix.h"

static inline double cs_number_field(lua_State *L, int table, const char *name, double fallback) {
    double value =
        lua_getfield(L, table, name) == LUA_TNIL ? fallback : cs_check_number(L, -1, "costate", name);
    lua_pop(L, 1);
    return value;
}

static inline int cs_size_field(lua_State *L, int table, const char *name, int fallback) {
    int value = lua_getfield(L, table, name) == LUA_TNIL ? fallback : cs_check_size(L, -1, "costate", name);
    lua_pop(L, 1);
    return value;
}

static inline bool cs_boolean_field(lua_State *L, int table, const char *name, bool fallback) {
    bool value = lua_getfield(L, table, name) == LUA_TNIL ? fallback : lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

/* Leaves the matrix on the stack, which keeps it alive. */
static inline cs_matrix *cs_push_matrix_field(lua_State *L, int table, const char *name, int rows, int cols) {
    lua_getfield(L, table, name);
    return cs_check_shape(L, -1, "costate", name, rows, cols);
}

/* These set a field of the table on top of the stack. */

static inline void cs_set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

static inline void cs_set_integer(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

static inline void cs_set_boolean(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

static inline void cs_set_string(lua_State *L, const char *name, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, name);
}

static inline cs_matrix *cs_set_matrix(lua_State *L, const char *name, int rows, int cols,
                                       const double *data) {
    cs_matrix *matrix = cs_push_copy(L, rows, cols, data);
    lua_setfield(L, -2, name);
    return matrix;
}
