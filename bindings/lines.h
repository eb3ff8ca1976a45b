/* The `dim` argument of a reduction. The Lua side has checked it: 1 runs down each column, 2 along each row,
 * and nil over the whole matrix. */
#pragma once

#include "bindings/matrix.h"
#include "linalg/fold.h"

static inline cs_lines cs_lines_along(const cs_matrix *a, lua_Integer dim) {
    if (dim == 0) return (cs_lines){a->rows * a->cols, 1, a->data, false};
    return (cs_lines){a->rows, a->cols, a->data, dim == 2};
}

/* Pushes a matrix with `length` entries in place of each line. */
static inline cs_matrix *cs_push_lines(lua_State *L, cs_lines a, int length) {
    return cs_push_matrix(L, a.across ? a.rows : length, a.across ? length : a.cols);
}
