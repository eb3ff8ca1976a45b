/* Matrices from sizes and ranges, and back to tables. */
#include <float.h>
#include <math.h>

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "linalg/dense.h"
#include "linalg/elementwise.h"

/* Arguments 1 and 2 are the size; one alone means a square. */
static cs_matrix *push_filled(lua_State *L, const char *where, double value) {
    int rows = cs_check_size(L, 1, where, "rows");
    int cols = lua_isnoneornil(L, 2) ? rows : cs_check_size(L, 2, where, "cols");
    cs_matrix *matrix = cs_push_matrix(L, rows, cols);
    cs_fill(cs_matrix_size(matrix), value, matrix->data);
    return matrix;
}

static int construct_zeros(lua_State *L) {
    push_filled(L, "matrix.zeros", 0);
    return 1;
}

static int construct_ones(lua_State *L) {
    push_filled(L, "matrix.ones", 1);
    return 1;
}

static int construct_eye(lua_State *L) {
    cs_matrix *matrix = push_filled(L, "matrix.eye", 0);
    for (int i = 0; i < matrix->rows && i < matrix->cols; i++) matrix->data[i + i * matrix->rows] = 1;
    return 1;
}

static int construct_full(lua_State *L) {
    push_filled(L, "matrix.full", cs_check_number(L, 3, "matrix.full", "value"));
    return 1;
}

static double check_finite_number(lua_State *L, int index, const char *where, const char *name) {
    double value = cs_check_number(L, index, where, name);
    if (!isfinite(value)) cs_raise_mismatch(L, index, where, name, "finite");
    return value;
}

static int construct_range(lua_State *L) {
    const char *where = "matrix.range";
    double from = check_finite_number(L, 1, where, "from"), to = check_finite_number(L, 2, where, "to");
    double step = lua_isnoneornil(L, 3) ? 1 : check_finite_number(L, 3, where, "step");
    if (step == 0) cs_raise_mismatch(L, 3, where, "step", "other than zero");
    /* An end that rounding alone misses, as in 0, 0.3, 0.1, is still reached. */
    double slack = fmin(2 * DBL_EPSILON * fmax(fabs(from), fabs(to)), fabs(step) / 4);
    cs_matrix *range = cs_push_sized(L, fmax(0, floor((to - from) / step + slack / fabs(step)) + 1), 1);
    for (int i = 0; i < range->rows; i++) range->data[i] = from + i * step;
    if (range->rows > 1 && fabs(range->data[range->rows - 1] - to) <= slack)
        range->data[range->rows - 1] = to;
    return 1;
}

static cs_matrix *push_range(lua_State *L, const char *where) {
    double from = check_finite_number(L, 1, where, "from"), to = check_finite_number(L, 2, where, "to");
    int count = cs_check_size(L, 3, where, "count");
    cs_matrix *range = cs_push_matrix(L, count, 1);
    double half_step = count > 1 ? (to / 2 - from / 2) / (count - 1) : 0; /* to − from can overflow */
    for (int i = 0; i < count; i++) range->data[i] = 2 * (from / 2 + i * half_step);
    if (count > 1) range->data[count - 1] = to;
    return range;
}

static int construct_linspace(lua_State *L) {
    push_range(L, "matrix.linspace");
    return 1;
}

static int construct_logspace(lua_State *L) {
    cs_matrix *range = push_range(L, "matrix.logspace");
    for (int i = 0; i < range->rows; i++) range->data[i] = pow(10, range->data[i]);
    if (!cs_finite(range->rows, range->data))
        cs_raise(L, "matrix.logspace: overflow; from and to are exponents of 10");
    return 1;
}

static int construct_copy(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "matrix", "the argument");
    cs_mark_mask(cs_push_copy(L, a->rows, a->cols, a->data), cs_is_mask(a));
    return 1;
}

static void push_list(lua_State *L, const cs_matrix *a, int count, const double *values, size_t step) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        cs_push_entry(L, a, values[i * step]);
        lua_rawseti(L, -2, i + 1);
    }
}

static int construct_totable(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "totable", "A");
    lua_createtable(L, a->rows, 0);
    for (int i = 0; i < a->rows; i++) {
        push_list(L, a, a->cols, a->data + i, a->rows);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int construct_tolist(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "tolist", "A");
    push_list(L, a, a->rows * a->cols, a->data, 1);
    return 1;
}

static int construct_tobytes(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "tobytes", "A");
    lua_pushlstring(L, (const char *)a->data, cs_matrix_size(a) * sizeof *a->data);
    return 1;
}

static int construct_frombytes(lua_State *L) {
    const char *where = "matrix.frombytes";
    if (lua_type(L, 1) != LUA_TSTRING) cs_raise_mismatch(L, 1, where, "bytes", "a string");
    int rows = cs_check_size(L, 2, where, "rows"), cols = cs_check_size(L, 3, where, "cols");
    size_t length = lua_rawlen(L, 1);
    if (length % sizeof(double) != 0 || length / sizeof(double) != (size_t)rows * cols)
        cs_raise(L, "%s: %zu bytes do not make a %dx%d matrix", where, length, rows, cols);
    memcpy(cs_push_matrix(L, rows, cols)->data, lua_tostring(L, 1), length);
    return 1;
}

int luaopen_costate_native_construct(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"zeros", construct_zeros},
        {"ones", construct_ones},
        {"eye", construct_eye},
        {"full", construct_full},
        {"range", construct_range},
        {"linspace", construct_linspace},
        {"logspace", construct_logspace},
        {"copy", construct_copy},
        {"totable", construct_totable},
        {"tolist", construct_tolist},
        {"tobytes", construct_tobytes},
        {"frombytes", construct_frombytes},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
