/* Functions, arithmetic and comparisons of every entry. NaN means a missing value, so no function makes one.
 */
#include "bindings/elementwise.h"

#include <math.h>

#include "bindings/error.h"
#include "bindings/row.h"
#include "linalg/dense.h"

/* A number is kept in *number, so that it needs no matrix. */
static inline cs_operand check_operand(lua_State *L, int index, const char *where, const char *name,
                                       double *number) {
    const cs_matrix *a = cs_to_matrix(L, index);
    if (!a) {
        if (cs_to_number(L, index, number)) return (cs_operand){1, 1, number};
        if (!lua_istable(L, index) && !cs_to_row(L, index))
            cs_raise_mismatch(L, index, where, name, "a matrix or a number");
        a = cs_check_matrix(L, index, where, name);
    }
    return (cs_operand){a->rows, a->cols, a->data};
}

static inline cs_operand common_shape(lua_State *L, const char *where, cs_operand a, cs_operand b) {
    if ((a.rows != b.rows && a.rows != 1 && b.rows != 1) || (a.cols != b.cols && a.cols != 1 && b.cols != 1))
        cs_raise(L, "%s: the shapes %dx%d and %dx%d do not match", where, a.rows, a.cols, b.rows, b.cols);
    return (cs_operand){a.rows == 1 ? b.rows : a.rows, a.cols == 1 ? b.cols : a.cols, nullptr};
}

/* Raises for the first NaN that did not come from a NaN. b is null for a function of one number. */
static void check_defined(lua_State *L, const char *where, const cs_matrix *out, cs_operand a,
                          const cs_operand *b) {
    for (int j = 0; j < out->cols; j++)
        for (int i = 0; i < out->rows; i++) {
            if (!isnan(out->data[i + j * out->rows])) continue;
            double x = cs_operand_at(a, i, j), y = b ? cs_operand_at(*b, i, j) : 0;
            if (isnan(x) || isnan(y)) continue;
            if (b)
                cs_raise(L, "%s: there is no real result for %g and %g, at row %d, column %d", where, x, y,
                         i + 1, j + 1);
            cs_raise(L, "%s: there is no real result for %g, at row %d, column %d", where, x, i + 1, j + 1);
        }
}

[[gnu::noinline]] static int push_broadcast(lua_State *L, const char *where, cs_operation operation) {
    double x, y;
    cs_operand a = check_operand(L, 1, where, "the left side", &x),
               b = check_operand(L, 2, where, "the right side", &y);
    cs_operand shape = common_shape(L, where, a, b);
    cs_matrix *out = cs_mark_mask(cs_push_matrix(L, shape.rows, shape.cols), operation >= CS_EACH_lt);
    bool square = operation == CS_EACH_pow && b.data == &y && y == 2;
    if (cs_broadcast(square ? CS_EACH_times : operation, a, square ? a : b, out->rows, out->cols, out->data))
        check_defined(L, where, out, a, &b);
    return 1;
}

/* Matrices of one shape, or a matrix and a number, take a short way: at small sizes the set-up is the whole
 * cost. */
int cs_push_elementwise(lua_State *L, const char *where, cs_operation operation) {
    const cs_matrix *a = cs_to_matrix(L, 1), *b = cs_to_matrix(L, 2), *shape = a ? a : b;
    bool plain =
        a && b ? a->rows == b->rows && a->cols == b->cols : shape && lua_type(L, a ? 2 : 1) == LUA_TNUMBER;
    if (!plain || operation == CS_EACH_pow) return push_broadcast(L, where, operation);
    double number = a && b ? 0 : lua_tonumber(L, a ? 2 : 1);
    const double *x = a ? a->data : &number, *y = b ? b->data : &number;
    cs_matrix *out = cs_mark_mask(cs_push_matrix(L, shape->rows, shape->cols), operation >= CS_EACH_lt);
    if (cs_operate(operation, cs_matrix_size(out), x, a != nullptr, y, b != nullptr, out->data))
        check_defined(L, where, out, (cs_operand){a ? a->rows : 1, a ? a->cols : 1, x},
                      &(cs_operand){b ? b->rows : 1, b ? b->cols : 1, y});
    return 1;
}

static int push_function(lua_State *L, const char *where, cs_function function) {
    if (lua_gettop(L) > 1) cs_raise(L, "%s: takes one matrix, but more arguments follow it", where);
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    cs_matrix *out = cs_mark_mask(cs_push_matrix(L, a->rows, a->cols), function >= CS_EACH_isnan);
    if (cs_apply(function, cs_matrix_size(a), a->data, out->data))
        check_defined(L, where, out, (cs_operand){a->rows, a->cols, a->data}, nullptr);
    return 1;
}

#define DEFINE_FUNCTION(name)                                                                                \
    static int each_##name(lua_State *L) { return push_function(L, #name, CS_EACH_##name); }
#define DEFINE_OPERATION(name)                                                                               \
    static int each_##name(lua_State *L) { return cs_push_elementwise(L, #name, CS_EACH_##name); }
#define METHODS(X)                                                                                           \
    X(times) X(divide) X(atan2) X(hypot) X(minimum) X(maximum) X(lt) X(le) X(gt) X(ge) X(eq) X(ne)
CS_FUNCTIONS(DEFINE_FUNCTION)
METHODS(DEFINE_OPERATION)

static int each_power(lua_State *L) { return cs_push_elementwise(L, "power", CS_EACH_pow); }

/* The operand at the full size, pushing a copy if it must be repeated. */
static const double *expanded(lua_State *L, cs_operand a, cs_operand shape) {
    if (a.rows == shape.rows && a.cols == shape.cols) return a.data;
    double *copy = cs_push_matrix(L, shape.rows, shape.cols)->data;
    cs_expand(a, shape.rows, shape.cols, copy);
    return copy;
}

static int each_where(lua_State *L) {
    const char *where = "where";
    double x, y;
    const cs_matrix *mask = cs_check_matrix(L, 1, where, "mask");
    if (!cs_is_mask(mask)) cs_check_present(L, mask, where, "mask", "");
    cs_operand test = {mask->rows, mask->cols, mask->data};
    cs_operand yes = check_operand(L, 2, where, "yes", &x), no = check_operand(L, 3, where, "no", &y);
    cs_operand shape = common_shape(L, where, test, common_shape(L, where, yes, no));
    const double *tests = expanded(L, test, shape), *yeses = expanded(L, yes, shape);
    double *out = cs_push_matrix(L, shape.rows, shape.cols)->data;
    cs_expand(no, shape.rows, shape.cols, out);
    cs_where((size_t)shape.rows * shape.cols, tests, yeses, out, out);
    return 1;
}

static int each_map(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "map", "A");
    if (!lua_isfunction(L, 2)) cs_raise_mismatch(L, 2, "map", "f", "a function");
    /* math.log and math.atan would take the row for their second argument. */
    bool with_position = !lua_iscfunction(L, 2);
    cs_matrix *out = cs_push_matrix(L, a->rows, a->cols);
    for (int j = 0, k = 0; j < a->cols; j++)
        for (int i = 0; i < a->rows; i++, k++) {
            lua_pushvalue(L, 2);
            cs_push_entry(L, a, a->data[k]);
            if (with_position) lua_pushinteger(L, i + 1), lua_pushinteger(L, j + 1);
            lua_call(L, with_position ? 3 : 1, 1);
            if (k == 0) cs_mark_mask(out, lua_isboolean(L, -1));
            if (!cs_to_entry(L, -1, out, out->data + k)) {
                int result = lua_gettop(L);
                cs_raise_mismatch(L, result, "map",
                                  lua_pushfstring(L, "the result at row %d, column %d", i + 1, j + 1),
                                  cs_is_mask(out) ? "true or false, like the first" : "a number");
            }
            lua_pop(L, 1);
        }
    return 1;
}

/* close(A, B, relative, absolute?) returns a mask. */
static int each_close(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "isclose", "A");
    double number, relative = luaL_checknumber(L, 3);
    cs_operand b = check_operand(L, 2, "isclose", "B", &number);
    if (b.data != &number && (a->rows != b.rows || a->cols != b.cols))
        cs_raise(L, "isclose: the shapes %dx%d and %dx%d do not match", a->rows, a->cols, b.rows, b.cols);
    double absolute = luaL_optnumber(L, 4, NAN);
    double *out = cs_mark_mask(cs_push_matrix(L, a->rows, a->cols), true)->data;
    cs_close(cs_matrix_size(a), a->data, b.data, b.data != &number, relative, absolute, out);
    return 1;
}

#define LIST(name) {#name, each_##name},
int luaopen_costate_native_elementwise(lua_State *L) {
    static const luaL_Reg methods[] = {CS_FUNCTIONS(LIST) METHODS(LIST) LIST(power) LIST(where)
                                           LIST(map){nullptr, nullptr}};
    static const luaL_Reg functions[] = {LIST(close){nullptr, nullptr}};
    luaL_newlib(L, functions);
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "methods");
    return 1;
}
