/* The arithmetic metamethods of a matrix. `*` is the matrix product; a number acts on every entry. */
#include "bindings/elementwise.h"
#include "bindings/error.h"
#include "bindings/row.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
#include "linalg/factor.h"

static int operator_add(lua_State *L) { return cs_push_elementwise(L, "A + B", CS_EACH_add); }
static int operator_subtract(lua_State *L) { return cs_push_elementwise(L, "A - B", CS_EACH_subtract); }
static int operator_modulo(lua_State *L) { return cs_push_elementwise(L, "A % B", CS_EACH_mod); }

/* Lua passes the operand of a unary operator twice. */
static int push_with_number(lua_State *L, const char *where, cs_operation operation, double number) {
    lua_settop(L, 1);
    lua_pushnumber(L, number);
    return cs_push_elementwise(L, where, operation);
}

static int operator_negate(lua_State *L) { return push_with_number(L, "-A", CS_EACH_times, -1); }

static int operator_multiply(lua_State *L) {
    enum { LARGEST_PLAIN_GRAM = 100 };
    const char *where = "A * B";
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2);
    if (!a || !b) {
        int other = a ? 2 : 1;
        double number;
        if (cs_to_number(L, other, &number) || !(lua_istable(L, other) || cs_to_row(L, other)))
            return cs_push_elementwise(L, where, CS_EACH_times);
        a = cs_check_matrix(L, 1, where, "the left side");
        b = cs_check_matrix(L, 2, where, "the right side");
    }
    if (a->cols != b->rows)
        cs_raise(
            L, "%s: cannot multiply %dx%d by %dx%d; the inner sizes differ (A:times(B) goes entry by entry)",
            where, a->rows, a->cols, b->rows, b->cols);
    double *out = cs_push_matrix(L, a->rows, b->cols)->data;
    /* X * X.T is symmetric, so a large one takes half the work. */
    if (a->rows == b->cols && a->rows > LARGEST_PLAIN_GRAM &&
        cs_is_transpose(a->rows, a->cols, a->data, b->data))
        cs_gram(false, a->rows, a->cols, 1, a->data, out);
    else if (a->rows == a->cols && b->rows == b->cols)
        cs_multiply(a->rows, a->data, b->data, out);
    else
        cs_gemm(CS_NN, a->rows, b->cols, a->cols, 1, a->data, b->data, 0, out);
    cs_check_defined(L, where, (size_t)a->rows * b->cols, out, a, b);
    return 1;
}

static int operator_divide(lua_State *L) {
    double divisor;
    if (!cs_to_number(L, 2, &divisor))
        cs_raise_mismatch(L, 2, "A / x", "x",
                          "a number (for a matrix, use B:solve(A), B:inv() or matrix.divide(A, B))");
    if (divisor == 0) cs_raise(L, "A / x: division by zero");
    return cs_push_elementwise(L, "A / x", CS_EACH_divide);
}

static void check_mask(lua_State *L, int index, const char *where) {
    const cs_matrix *mask = cs_to_matrix(L, index);
    if (!mask || !cs_is_mask(mask))
        cs_raise_mismatch(L, index, where, index == 1 ? "A" : "B", "a mask, such as X:gt(0)");
}

static int push_logic(lua_State *L, const char *where, cs_operation operation) {
    check_mask(L, 1, where);
    check_mask(L, 2, where);
    return cs_push_elementwise(L, where, operation);
}

static int operator_and(lua_State *L) { return push_logic(L, "A & B", CS_EACH_both); }
static int operator_or(lua_State *L) { return push_logic(L, "A | B", CS_EACH_either); }
static int operator_xor(lua_State *L) { return push_logic(L, "A ~ B", CS_EACH_differ); }

static int operator_not(lua_State *L) {
    check_mask(L, 1, "~A");
    return push_with_number(L, "~A", CS_EACH_eq, 0);
}

static int operator_power(lua_State *L) {
    const char *where = "A ^ k";
    int is_whole = 0;
    lua_Integer exponent = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &is_whole) : 0;
    if (!is_whole)
        cs_raise_mismatch(L, 2, where, "k", "a whole number (see also sqrtm, expm and A:power(p))");
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    if (a->rows != a->cols) cs_raise_mismatch(L, 1, where, "A", "square (A:power(k) goes entry by entry)");
    cs_check_finite(L, a, where, "A");
    double *out = cs_push_matrix(L, a->rows, a->rows)->data;
    cs_check_status(L, where, cs_power(cs_scratch(), a->rows, a->data, exponent, out));
    return 1;
}

static int operator_equal(lua_State *L) {
    for (int side = 1; side <= 2; side++)
        if (cs_to_row(L, side)) cs_check_matrix(L, side, "A == B", "a row");
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2);
    bool equal = a && b && a->rows == b->rows && a->cols == b->cols;
    for (size_t i = 0; equal && i < cs_matrix_size(a); i++) equal = a->data[i] == b->data[i];
    lua_pushboolean(L, equal);
    return 1;
}

int luaopen_costate_native_operators(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__add", operator_add},      {"__sub", operator_subtract}, {"__unm", operator_negate},
        {"__mul", operator_multiply}, {"__div", operator_divide},   {"__pow", operator_power},
        {"__eq", operator_equal},     {"__mod", operator_modulo},   {"__band", operator_and},
        {"__bor", operator_or},       {"__bxor", operator_xor},     {"__bnot", operator_not},
        {nullptr, nullptr},
    };
    luaL_newlib(L, metamethods);
    return 1;
}
