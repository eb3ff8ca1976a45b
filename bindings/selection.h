/* Positions along one axis, as a user writes them: 3, -1, ":", "2:5", a list, a vector of positions or a
 * mask. */
#pragma once

#include "bindings/error.h"
#include "bindings/matrix.h"

typedef enum { CS_ROWS, CS_COLUMNS, CS_ENTRIES } cs_axis;

/* Zero-based: the list, or if there is none, first, first + 1, … */
typedef struct {
    int count, first;
    const int *list;
} cs_selection;

static inline int cs_extent(const cs_matrix *a, cs_axis axis) {
    return axis == CS_ROWS ? a->rows : axis == CS_COLUMNS ? a->cols : a->rows * a->cols;
}

static inline lua_Integer cs_check_whole(lua_State *L, int index, const char *where, const char *name) {
    int is_whole = 0;
    lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
    if (!is_whole) cs_raise_mismatch(L, index, where, name, "a whole number");
    return value;
}

/* The zero-based form of a position that counts from 1, or back from −1. */
int cs_resolve_position(lua_State *L, double position, const cs_matrix *a, cs_axis axis);

/* The same for the number at `index`. */
static inline int cs_check_position(lua_State *L, int index, const cs_matrix *a, cs_axis axis) {
    lua_Unsigned position = (lua_Unsigned)lua_tointegerx(L, index, nullptr) - 1;
    if (position < (lua_Unsigned)cs_extent(a, axis)) return (int)position;
    return cs_resolve_position(L, lua_tonumber(L, index), a, axis);
}

/* May push a value, which keeps the list alive. */
cs_selection cs_check_selection(lua_State *L, int index, const cs_matrix *a, cs_axis axis);

/* A block of a matrix, whose columns are `height` apart. */
typedef struct {
    cs_selection rows, cols;
    size_t height;
} cs_block;

void cs_push_block(lua_State *L, const cs_matrix *a, cs_block block);

/* Sets the block to the value at `index`, which is repeated as needed and may be the matrix itself. */
void cs_assign_block(lua_State *L, cs_matrix *a, cs_block block, int index);
