/* The matrix userdata. `where` and `name` go into error messages: the public function, and its argument. */
#pragma once

#include <lua.h>
#include <stdint.h>

/* Header and column-major data in one block, so that the collector sees the true size. */
typedef struct {
    const void *tag; /* into cs_matrix_tag: a type test that needs no metatable look-up */
    int rows, cols;  /* rows · cols <= INT_MAX */
    double data[];
} cs_matrix;

/* The first byte marks a plain matrix, and is also the registry key of the metatable. The second marks a
 * mask: the zeros and ones of a comparison, which select entries where a plain matrix would list positions.
 */
extern const char cs_matrix_tag[2];

/* An address as a table key. Lua finds an integer several times faster than a light userdata. */
static inline lua_Integer cs_address_key(const void *address) { return (lua_Integer)(intptr_t)address; }

static inline bool cs_is_mask(const cs_matrix *matrix) { return matrix->tag != cs_matrix_tag; }

static inline cs_matrix *cs_mark_mask(cs_matrix *matrix, bool is_mask) {
    matrix->tag = cs_matrix_tag + is_mask;
    return matrix;
}

static inline bool cs_is_vector(const cs_matrix *matrix) { return matrix->rows == 1 || matrix->cols == 1; }

static inline size_t cs_matrix_size(const cs_matrix *matrix) { return (size_t)matrix->rows * matrix->cols; }

/* null if the value is no matrix. */
static inline cs_matrix *cs_to_matrix(lua_State *L, int index) {
    cs_matrix *matrix = lua_touserdata(L, index);
    if (!matrix || lua_rawlen(L, index) < sizeof *matrix) return nullptr;
    return matrix->tag == cs_matrix_tag || matrix->tag == cs_matrix_tag + 1 ? matrix : nullptr;
}

/* A mask's entries are booleans in Lua, where 0 would be true. */
static inline void cs_push_entry(lua_State *L, const cs_matrix *matrix, double value) {
    if (cs_is_mask(matrix))
        lua_pushboolean(L, value != 0);
    else
        lua_pushnumber(L, value);
}

/* Pushes a matrix with uninitialized entries. Raises at once if it cannot fit in memory. */
cs_matrix *cs_push_matrix(lua_State *L, int rows, int cols);

cs_matrix *cs_push_copy(lua_State *L, int rows, int cols, const double *data);

/* Like cs_push_matrix, for sizes that may be past an int. */
cs_matrix *cs_push_sized(lua_State *L, double rows, double cols);

/* Pushes an uninitialized matrix that is a mask if `model` is one. */
static inline cs_matrix *cs_push_like(lua_State *L, const cs_matrix *model, int rows, int cols) {
    return cs_mark_mask(cs_push_matrix(L, rows, cols), cs_is_mask(model));
}

/* A number, a table or a row A[i] at `index` is first replaced by the matrix that it spells. */
cs_matrix *cs_check_matrix(lua_State *L, int index, const char *where, const char *name);
cs_matrix *cs_check_square(lua_State *L, int index, const char *where, const char *name);
cs_matrix *cs_check_shape(lua_State *L, int index, const char *where, const char *name, int rows, int cols);

cs_matrix *cs_check_finite_matrix(lua_State *L, int index, const char *where, const char *name);
cs_matrix *cs_check_finite_square(lua_State *L, int index, const char *where, const char *name);

/* Raises with the row and column of the first NaN, and then the advice. */
void cs_check_present(lua_State *L, const cs_matrix *matrix, const char *where, const char *name,
                      const char *advice);

/* Raises if a result holds NaN though its arguments do not, since it would pass for a missing value. */
void cs_check_defined(lua_State *L, const char *where, size_t count, const double *result, const cs_matrix *a,
                      const cs_matrix *b);

/* Raises with the row and column of the first NaN or Inf. */
void cs_check_finite(lua_State *L, const cs_matrix *matrix, const char *where, const char *name);
