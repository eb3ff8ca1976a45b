/* Making matrices, and checking them as arguments. */
#include "bindings/matrix.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <sys/mman.h>

#include "bindings/error.h"
#include "bindings/row.h"
#include "core/arena.h"
#include "linalg/dense.h"

const char cs_matrix_tag[2];

static void check_fits(lua_State *L, double rows, double cols) {
    double bytes = rows * cols * sizeof(double);
    if (!cs_fits_in_memory(bytes))
        cs_raise(L, "a %.0fx%.0f matrix needs %.3g GB, more memory than this machine has", rows, cols,
                 bytes / 1e9);
    if (rows * cols > INT_MAX || rows > INT_MAX || cols > INT_MAX)
        cs_raise(L, "a %.0fx%.0f matrix is past the limit of %d entries", rows, cols, INT_MAX);
}

/* Collecting first lets a large matrix take a dead one's memory, which is still in the cache. It counts
 * fourfold, so that this happens every time unless the heap is many times its size. */
static void make_room(lua_State *L, int rows, int cols) {
    check_fits(L, rows, cols);
    if (lua_gc(L, LUA_GCISRUNNING) == 1)
        lua_gc(L, LUA_GCSTEP, (int)(4.0 * rows * cols * sizeof(double) / 1024));
}

/* Huge pages spare a large matrix most of its page faults. */
static void ask_for_huge_pages(char *block, size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = -(uintptr_t)block % HUGE_PAGE;
    madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

cs_matrix *cs_push_matrix(lua_State *L, int rows, int cols) {
    enum { LARGE = 1 << 19 };
    size_t size = (size_t)rows * cols;
    if (size > LARGE) make_room(L, rows, cols);
    cs_matrix *matrix = lua_newuserdatauv(L, sizeof *matrix + size * sizeof(double), 0);
    if (size > LARGE) ask_for_huge_pages((char *)matrix, size * sizeof(double));
    *matrix = (cs_matrix){cs_matrix_tag, rows, cols};
    lua_rawgeti(L, LUA_REGISTRYINDEX, cs_address_key(cs_matrix_tag));
    lua_setmetatable(L, -2);
    return matrix;
}

cs_matrix *cs_push_sized(lua_State *L, double rows, double cols) {
    check_fits(L, rows, cols);
    return cs_push_matrix(L, (int)rows, (int)cols);
}

cs_matrix *cs_push_copy(lua_State *L, int rows, int cols, const double *data) {
    cs_matrix *matrix = cs_push_matrix(L, rows, cols);
    cs_copy(cs_matrix_size(matrix), data, matrix->data);
    return matrix;
}

/* The length of a list, refusing a table that has other keys or holes: its entries would be dropped. */
static int list_length(lua_State *L, int index, const char *where, const char *name) {
    lua_Unsigned length = lua_rawlen(L, index), keys = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) keys++;
    if (keys > length || length > INT_MAX) {
        if (luaL_getmetafield(L, index, "__name") != LUA_TNIL)
            cs_raise_mismatch(L, index, where, name, "a matrix");
        cs_raise(L, "%s: %s must be a list of rows or of numbers, but has holes or named fields", where,
                 name);
    }
    return (int)length;
}

static double pop_entry(lua_State *L, int row, int col, const char *where, const char *name) {
    double value;
    if (!cs_to_number(L, -1, &value)) {
        int entry = lua_gettop(L);
        cs_raise_mismatch(L, entry, where,
                          lua_pushfstring(L, "row %d, column %d of %s", row + 1, col + 1, name),
                          cs_to_matrix(L, entry) || cs_to_row(L, entry)
                              ? "a number (matrix.hcat, vcat and block join matrices)"
                              : "a number");
    }
    lua_pop(L, 1);
    return value;
}

/* A list of rows, or a list of numbers for a column. */
static cs_matrix *push_from_table(lua_State *L, int index, const char *where, const char *name) {
    int rows = list_length(L, index, where, name);
    bool nested = lua_rawgeti(L, index, 1) == LUA_TTABLE;
    int cols = nested ? list_length(L, lua_gettop(L), where, name) : rows > 0;
    lua_pop(L, 1);
    cs_matrix *matrix = cs_push_matrix(L, rows, cols);
    int row = lua_gettop(L) + 1;
    for (int i = 0; i < rows; i++) {
        int type = lua_rawgeti(L, index, i + 1);
        if (!nested) {
            matrix->data[i] = pop_entry(L, i, 0, where, name);
            continue;
        }
        if (type != LUA_TTABLE)
            cs_raise_mismatch(L, row, where, lua_pushfstring(L, "row %d of %s", i + 1, name),
                              "a list like row 1");
        int length = list_length(L, row, where, name);
        if (length != cols)
            cs_raise(L, "%s: row %d of %s has %d entries, but row 1 has %d", where, i + 1, name, length,
                     cols);
        for (int j = 0; j < cols; j++) {
            lua_rawgeti(L, row, j + 1);
            matrix->data[i + j * rows] = pop_entry(L, i, j, where, name);
        }
        lua_pop(L, 1);
    }
    return matrix;
}

cs_matrix *cs_check_matrix(lua_State *L, int index, const char *where, const char *name) {
    cs_matrix *matrix = cs_to_matrix(L, index);
    if (matrix) return matrix;
    index = lua_absindex(L, index);
    double number;
    if (cs_to_number(L, index, &number))
        matrix = cs_push_copy(L, 1, 1, &number);
    else if (cs_to_row(L, index))
        matrix = cs_push_row_copy(L, cs_to_row(L, index));
    else if (lua_istable(L, index))
        matrix = push_from_table(L, index, where, name);
    else
        cs_raise_mismatch(L, index, where, name, "a matrix");
    lua_replace(L, index);
    return matrix;
}

cs_matrix *cs_check_square(lua_State *L, int index, const char *where, const char *name) {
    cs_matrix *matrix = cs_check_matrix(L, index, where, name);
    if (matrix->rows != matrix->cols) cs_raise_mismatch(L, index, where, name, "square");
    return matrix;
}

cs_matrix *cs_check_shape(lua_State *L, int index, const char *where, const char *name, int rows, int cols) {
    cs_matrix *matrix = cs_check_matrix(L, index, where, name);
    if (matrix->rows != rows || matrix->cols != cols)
        cs_raise(L, "%s: %s must be %dx%d, but is a %dx%d matrix", where, name, rows, cols, matrix->rows,
                 matrix->cols);
    return matrix;
}

void cs_check_finite(lua_State *L, const cs_matrix *matrix, const char *where, const char *name) {
    if (cs_finite(cs_matrix_size(matrix), matrix->data)) return;
    for (int col = 0; col < matrix->cols; col++) {
        const double *column = matrix->data + (size_t)col * matrix->rows;
        int row = (int)cs_find_nonfinite(matrix->rows, column);
        if (row == matrix->rows) continue;
        const char *what = isnan(column[row]) ? "NaN (a missing value)" : column[row] > 0 ? "Inf" : "-Inf";
        cs_raise(L, "%s: %s must be finite, but has %s at row %d, column %d", where, name, what, row + 1,
                 col + 1);
    }
}

void cs_check_present(lua_State *L, const cs_matrix *matrix, const char *where, const char *name,
                      const char *advice) {
    size_t size = cs_matrix_size(matrix);
    for (int i = (int)cs_find_nonfinite(size, matrix->data); i < (int)size; i++)
        if (isnan(matrix->data[i]))
            cs_raise(L, "%s: %s has NaN (a missing value) at row %d, column %d%s", where, name,
                     i % matrix->rows + 1, i / matrix->rows + 1, advice);
}

static bool has_nan(size_t count, const double *x) { return isnan(cs_dot(count, x, x)); }

void cs_check_defined(lua_State *L, const char *where, size_t count, const double *result, const cs_matrix *a,
                      const cs_matrix *b) {
    if (has_nan(count, result) && !has_nan(cs_matrix_size(a), a->data) &&
        !has_nan(cs_matrix_size(b), b->data))
        cs_raise(
            L,
            "%s: there is no real result: an infinite entry, or an overflow, leads to Inf - Inf or 0 * Inf",
            where);
}

cs_matrix *cs_check_finite_matrix(lua_State *L, int index, const char *where, const char *name) {
    cs_matrix *matrix = cs_check_matrix(L, index, where, name);
    cs_check_finite(L, matrix, where, name);
    return matrix;
}

cs_matrix *cs_check_finite_square(lua_State *L, int index, const char *where, const char *name) {
    cs_check_square(L, index, where, name);
    return cs_check_finite_matrix(L, index, where, name);
}

/* Leaves argument 3 on top, as a plain matrix: the library's Lua reads its entries as numbers. */
static void return_numbers(lua_State *L, const cs_matrix *matrix) {
    lua_settop(L, 3);
    if (cs_is_mask(matrix)) cs_push_copy(L, matrix->rows, matrix->cols, matrix->data);
}

/* convert(where, name, value) */
static int matrix_convert(lua_State *L) {
    return_numbers(L, cs_check_matrix(L, 3, luaL_checkstring(L, 1), luaL_checkstring(L, 2)));
    return 1;
}

/* check(where, name, value, rows?, cols?) returns the finite matrix and its size. */
static int matrix_check(lua_State *L) {
    const char *where = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
    const cs_matrix *matrix = lua_isnoneornil(L, 4)
                                  ? cs_check_matrix(L, 3, where, name)
                                  : cs_check_shape(L, 3, where, name, cs_check_size(L, 4, where, "rows"),
                                                   cs_check_size(L, 5, where, "cols"));
    cs_check_finite(L, matrix, where, name);
    return_numbers(L, matrix);
    lua_pushinteger(L, matrix->rows);
    lua_pushinteger(L, matrix->cols);
    return 3;
}

static int matrix_is(lua_State *L) {
    lua_pushboolean(L, cs_to_matrix(L, 1) != nullptr);
    return 1;
}

static int matrix_is_mask(lua_State *L) {
    const cs_matrix *matrix = cs_to_matrix(L, 1);
    lua_pushboolean(L, matrix && cs_is_mask(matrix));
    return 1;
}

/* Also returns the metatable, which stdlib/lua/costate/matrix fills. */
int luaopen_costate_native_matrix(lua_State *L) {
    static const luaL_Reg functions[] = {{"convert", matrix_convert},
                                         {"check", matrix_check},
                                         {"is", matrix_is},
                                         {"is_mask", matrix_is_mask},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    luaL_newmetatable(L, "matrix");
    lua_pushvalue(L, -1);
    lua_rawseti(L, LUA_REGISTRYINDEX, cs_address_key(cs_matrix_tag));
    lua_setfield(L, -2, "metatable");
    return 1;
}
