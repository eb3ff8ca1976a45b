/* The arithmetic metamethods of a matrix. `*` is the matrix product; a number acts on every entry. */
#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
#include "linalg/factor.h"

static double check_scalar(lua_State *L, int index, const char *where) {
    if (lua_type(L, index) != LUA_TNUMBER)
        cs_raise_mismatch(L, index, where, index == 1 ? "the left side" : "the right side",
                          "a matrix or a number");
    return lua_tonumber(L, index);
}

/* Pushes factor · a + offset. */
static int push_affine(lua_State *L, const cs_matrix *a, double factor, double offset) {
    double *out = cs_push_matrix(L, a->rows, a->cols)->data;
    for (size_t i = 0, size = cs_matrix_size(a); i < size; i++) out[i] = factor * a->data[i] + offset;
    return 1;
}

static int push_sum(lua_State *L, const char *where, double sign) {
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2);
    if (!a)
        return push_affine(L, cs_check_matrix(L, 2, where, "the right side"), sign,
                           check_scalar(L, 1, where));
    if (!b) return push_affine(L, a, 1, sign * check_scalar(L, 2, where));
    if (a->rows != b->rows || a->cols != b->cols)
        cs_raise(L, "%s: the shapes %dx%d and %dx%d do not match", where, a->rows, a->cols, b->rows, b->cols);
    cs_combine(cs_matrix_size(a), 1, a->data, sign, b->data, cs_push_matrix(L, a->rows, a->cols)->data);
    return 1;
}

static int operator_add(lua_State *L) { return push_sum(L, "A + B", 1); }

static int operator_subtract(lua_State *L) { return push_sum(L, "A - B", -1); }

static int operator_negate(lua_State *L) { return push_affine(L, cs_check_matrix(L, 1, "-A", "A"), -1, 0); }

static int operator_multiply(lua_State *L) {
    const char *where = "A * B";
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2);
    if (!a)
        return push_affine(L, cs_check_matrix(L, 2, where, "the right side"), check_scalar(L, 1, where), 0);
    if (!b) return push_affine(L, a, check_scalar(L, 2, where), 0);
    if (a->cols != b->rows)
        cs_raise(L, "%s: cannot multiply %dx%d by %dx%d; the inner sizes differ", where, a->rows, a->cols,
                 b->rows, b->cols);
    double *out = cs_push_matrix(L, a->rows, b->cols)->data;
    if (a->rows == a->cols && b->rows == b->cols)
        cs_multiply(a->rows, a->data, b->data, out);
    else
        cs_gemm(CS_NN, a->rows, b->cols, a->cols, 1, a->data, b->data, 0, out);
    return 1;
}

static int operator_divide(lua_State *L) {
    if (lua_type(L, 2) != LUA_TNUMBER)
        cs_raise_mismatch(L, 2, "A / x", "x", "a number (for a matrix, use B:solve(A) or B:inv())");
    const cs_matrix *a = cs_check_matrix(L, 1, "A / x", "A");
    double divisor = lua_tonumber(L, 2);
    if (divisor == 0) cs_raise(L, "A / x: division by zero");
    double *out = cs_push_matrix(L, a->rows, a->cols)->data;
    for (size_t i = 0, size = cs_matrix_size(a); i < size; i++) out[i] = a->data[i] / divisor;
    return 1;
}

static int operator_power(lua_State *L) {
    const char *where = "A ^ k";
    int is_whole = 0;
    lua_Integer exponent = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &is_whole) : 0;
    if (!is_whole) cs_raise_mismatch(L, 2, where, "k", "a whole number (see also sqrtm and expm)");
    const cs_matrix *a = cs_check_square(L, 1, where, "A");
    cs_check_finite(L, a, where, "A");
    double *out = cs_push_matrix(L, a->rows, a->rows)->data;
    cs_check_status(L, where, cs_power(cs_scratch(), a->rows, a->data, exponent, out));
    return 1;
}

static int operator_equal(lua_State *L) {
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2);
    bool equal = a && b && a->rows == b->rows && a->cols == b->cols;
    for (size_t i = 0; equal && i < cs_matrix_size(a); i++) equal = a->data[i] == b->data[i];
    lua_pushboolean(L, equal);
    return 1;
}

int luaopen_costate_native_operators(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__add", operator_add},    {"__sub", operator_subtract},
        {"__unm", operator_negate}, {"__mul", operator_multiply},
        {"__div", operator_divide}, {"__pow", operator_power},
        {"__eq", operator_equal},   {NULL, NULL},
    };
    luaL_newlib(L, metamethods);
    return 1;
}
