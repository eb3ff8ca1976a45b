/* The matrix userdata. `where` and `name` go into error messages: the public function, and its argument. */
#pragma once

#include <lua.h>

/* Header and column-major data in one block, so that the collector sees the true size. */
typedef struct {
    const void *tag; /* &cs_matrix_tag: a type test that needs no metatable look-up */
    int rows, cols;  /* rows · cols <= INT_MAX */
    double data[];
} cs_matrix;

/* Its address is also the registry key of the metatable. */
extern const char cs_matrix_tag;

static inline size_t cs_matrix_size(const cs_matrix *matrix) { return (size_t)matrix->rows * matrix->cols; }

/* NULL if the value is no matrix. */
static inline cs_matrix *cs_to_matrix(lua_State *L, int index) {
    cs_matrix *matrix = lua_touserdata(L, index);
    return matrix && lua_rawlen(L, index) >= sizeof *matrix && matrix->tag == &cs_matrix_tag ? matrix : NULL;
}

/* Pushes a matrix with uninitialized entries. Raises at once if it cannot fit in memory. */
cs_matrix *cs_push_matrix(lua_State *L, int rows, int cols);

cs_matrix *cs_push_copy(lua_State *L, int rows, int cols, const double *data);

/* A number or a table at `index` is first replaced by the matrix that it spells. */
cs_matrix *cs_check_matrix(lua_State *L, int index, const char *where, const char *name);
cs_matrix *cs_check_square(lua_State *L, int index, const char *where, const char *name);
cs_matrix *cs_check_shape(lua_State *L, int index, const char *where, const char *name, int rows, int cols);

/* Raises with the row and column of the first NaN or Inf. */
void cs_check_finite(lua_State *L, const cs_matrix *matrix, const char *where, const char *name);
