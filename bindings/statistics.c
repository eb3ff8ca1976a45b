/* Reductions and other statistics. Each takes (A, dim, skip_missing, parameter). */
#include "linalg/statistics.h"

#include <math.h>

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/order.h"

/* The Lua side has checked dim: 1 runs down each column, 2 along each row, and nil over the whole matrix. */
static cs_lines lines_along(const cs_matrix *a, lua_Integer dim) {
    if (dim == 0) return (cs_lines){a->rows * a->cols, 1, a->data, false};
    return (cs_lines){a->rows, a->cols, a->data, dim == 2};
}

/* Pushes a matrix with `length` entries in place of each line. */
static cs_matrix *push_lines(lua_State *L, cs_lines a, int length) {
    return cs_push_matrix(L, a.across ? a.rows : length, a.across ? length : a.cols);
}

static cs_statistic_options read_options(lua_State *L) {
    if (lua_gettop(L) < 3) return (cs_statistic_options){.ddof = 1};
    double parameter = luaL_optnumber(L, 4, 1);
    return (cs_statistic_options){.skip_missing = lua_toboolean(L, 3), .ddof = parameter, .p = parameter};
}

static void check_length(lua_State *L, const char *where, const cs_matrix *a, cs_lines lines, double least) {
    if (cs_line_length(lines) < least && cs_line_count(lines) > 0)
        cs_raise(L, "%s: needs at least %g value%s, but gets %d from a %dx%d matrix", where, least,
                 least == 1 ? "" : "s", cs_line_length(lines), a->rows, a->cols);
}

/* A position cannot be NaN, so a missing value is an error. */
static void check_positions(lua_State *L, const char *where, const cs_matrix *a, int count,
                            const double *positions, bool skipped) {
    for (int k = 0; k < count; k++)
        if (isnan(positions[k]))
            cs_check_present(L, a, where, "A",
                             skipped ? ", and a line with no other value"
                                     : "; {skip_missing = true} passes over it");
}

static int push_place(lua_State *L, const cs_matrix *a, int entry) {
    lua_pushinteger(L, cs_is_vector(a) ? entry + 1 : entry % a->rows + 1);
    if (cs_is_vector(a)) return 1;
    lua_pushinteger(L, entry / a->rows + 1);
    return 2;
}

/* Turns (A, dim?, options?) into (A, dim, skip_missing, ddof). Upvalue 1 is the Lua function that checks
 * them, which the plainest calls do without. */
static void read_arguments(lua_State *L, const char *where) {
    int given = lua_gettop(L);
    if (given == 1 || (given == 2 && lua_isinteger(L, 2) && (lua_Unsigned)lua_tointeger(L, 2) - 1 < 2))
        return;
    lua_settop(L, 3);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushstring(L, where);
    lua_rotate(L, 2, 2);
    lua_call(L, 3, 3);
}

static int push_reduction(lua_State *L, const char *where, cs_statistic statistic) {
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    lua_Integer dim = lua_tointeger(L, 2);
    cs_lines lines = lines_along(a, dim);
    cs_statistic_options options = read_options(L);
    if (statistic == CS_VARIANCE || statistic == CS_DEVIATION)
        check_length(L, where, a, lines, floor(options.ddof) + 1);
    else if (statistic != CS_SUM && statistic != CS_PRODUCT && statistic != CS_NONZEROS &&
             statistic != CS_NORM)
        check_length(L, where, a, lines, 1);
    double single, *out = dim ? push_lines(L, lines, 1)->data : &single;
    cs_check_status(L, where, cs_reduce(cs_scratch(), statistic, lines, options, out));
    if (statistic >= CS_ARGMIN) check_positions(L, where, a, cs_line_count(lines), out, options.skip_missing);
    if (dim || isnan(single)) cs_check_defined(L, where, cs_line_count(lines), out, a, a);
    if (dim) return 1;
    if (statistic >= CS_ARGMIN) return push_place(L, a, (int)single - 1);
    if (statistic == CS_NONZEROS && !isnan(single))
        lua_pushinteger(L, (lua_Integer)single);
    else
        lua_pushnumber(L, single);
    return 1;
}

/* clang-format off */
#define REDUCTIONS(X) \
    X(sum, CS_SUM) X(prod, CS_PRODUCT) X(min, CS_MIN) X(max, CS_MAX) X(count, CS_NONZEROS) X(mean, CS_MEAN) \
    X(var, CS_VARIANCE) X(std, CS_DEVIATION) X(argmin, CS_ARGMIN) X(argmax, CS_ARGMAX)
/* clang-format on */
#define DEFINE_REDUCTION(name, statistic)                                                                    \
    static int statistics_##name(lua_State *L) {                                                             \
        read_arguments(L, #name);                                                                            \
        return push_reduction(L, #name, statistic);                                                          \
    }
REDUCTIONS(DEFINE_REDUCTION)

static int statistics_norm(lua_State *L) { return push_reduction(L, "norm", CS_NORM); }

static int push_truth(lua_State *L, const char *where, bool all) {
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    lua_Integer dim = lua_tointeger(L, 2);
    cs_lines lines = lines_along(a, dim);
    double single, *out = dim ? cs_mark_mask(push_lines(L, lines, 1), true)->data : &single;
    cs_fold(CS_FOLD_NONZEROS, lines, nullptr, out);
    for (int k = 0; k < cs_line_count(lines); k++) {
        if (isnan(out[k])) cs_check_present(L, a, where, "A", "");
        out[k] = all ? out[k] == cs_line_length(lines) : out[k] > 0;
    }
    if (!dim) lua_pushboolean(L, single != 0);
    return 1;
}

static int statistics_any(lua_State *L) { return push_truth(L, "any", false); }
static int statistics_all(lua_State *L) { return push_truth(L, "all", true); }

static int statistics_center(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "center", "A");
    cs_lines lines = lines_along(a, lua_tointeger(L, 2));
    bool skip_missing = lua_toboolean(L, 3);
    double *out = cs_push_matrix(L, a->rows, a->cols)->data;
    cs_check_status(L, "center", cs_center(cs_scratch(), lines, skip_missing, out));
    cs_check_defined(L, "center", cs_matrix_size(a), out, a, a);
    return 1;
}

static cs_lines push_standardized(lua_State *L, const char *where, const char *name, const cs_matrix *a,
                                  cs_statistic_options options) {
    cs_lines lines = lines_along(a, lua_tointeger(L, 2));
    check_length(L, where, a, lines, floor(options.ddof) + 1);
    int constant = 0;
    double *out = cs_push_matrix(L, a->rows, a->cols)->data;
    cs_status status = cs_standardize(cs_scratch(), lines, options, out, &constant);
    if (status == CS_EDOMAIN)
        cs_raise(L, "%s: %s %d of %s is constant, so it has no scale; %s keeps those that vary", where,
                 lines.across ? "row" : "column", constant + 1, name,
                 lines.across ? "A:row(A:std(2):gt(0))" : "A:col(A:std(1):gt(0))");
    cs_check_status(L, where, status);
    cs_check_defined(L, where, cs_matrix_size(a), out, a, a);
    lines.data = out;
    return lines;
}

static int statistics_zscore(lua_State *L) {
    push_standardized(L, "zscore", "A", cs_check_matrix(L, 1, "zscore", "A"), read_options(L));
    return 1;
}

static cs_matrix *push_for_pairs(lua_State *L, const char *where, cs_lines x, cs_lines y) {
    if (cs_line_length(x) != cs_line_length(y))
        cs_raise(L, "%s: A has %d samples (%s), but B has %d", where, cs_line_length(x),
                 x.across ? "columns" : "rows", cs_line_length(y));
    return cs_push_matrix(L, cs_line_count(x), cs_line_count(y));
}

/* cov(A, dim, B, ddof) */
static int statistics_cov(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "cov", "A"), *b = cs_check_matrix(L, 3, "cov", "B");
    cs_lines x = lines_along(a, luaL_checkinteger(L, 2)), y = lines_along(b, lua_tointeger(L, 2));
    double ddof = luaL_optnumber(L, 4, 1);
    check_length(L, "cov", a, x, floor(ddof) + 1);
    cs_matrix *out = push_for_pairs(L, "cov", x, y);
    cs_check_status(L, "cov", cs_covariance(cs_scratch(), x, y, ddof, out->data));
    cs_check_defined(L, "cov", cs_matrix_size(out), out->data, a, b);
    return 1;
}

/* corr(A, dim, B) */
static int statistics_corr(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "corr", "A"), *b = cs_check_matrix(L, 3, "corr", "B");
    cs_statistic_options options = {.ddof = 1};
    cs_lines x = push_standardized(L, "corr", "A", a, options),
             y = a == b ? x : push_standardized(L, "corr", "B", b, options);
    cs_correlation(x, y, push_for_pairs(L, "corr", x, y)->data);
    return 1;
}

static int push_accumulated(lua_State *L, const char *where, bool multiply) {
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    cs_lines lines = lines_along(a, lua_tointeger(L, 2));
    double *out = cs_push_matrix(L, a->rows, a->cols)->data;
    cs_accumulate(lines, multiply, out);
    cs_check_defined(L, where, cs_matrix_size(a), out, a, a);
    return 1;
}

static int statistics_cumsum(lua_State *L) { return push_accumulated(L, "cumsum", false); }
static int statistics_cumprod(lua_State *L) { return push_accumulated(L, "cumprod", true); }

/* sort(A, dim, descending) */
static int push_sorted(lua_State *L, const char *where,
                       cs_status (*sort)(cs_arena *, cs_lines, bool, double *)) {
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    cs_lines lines = lines_along(a, lua_tointeger(L, 2));
    bool descending = lua_toboolean(L, 3);
    cs_check_status(L, where,
                    sort(cs_scratch(), lines, descending, cs_push_matrix(L, a->rows, a->cols)->data));
    return 1;
}

static int statistics_sort(lua_State *L) { return push_sorted(L, "sort", cs_sort); }
static int statistics_argsort(lua_State *L) { return push_sorted(L, "argsort", cs_argsort); }

/* quantile(A, dim, skip_missing, levels, where) */
static int statistics_quantile(lua_State *L) {
    const char *where = luaL_checkstring(L, 5);
    bool single = lua_isnil(L, 2) && lua_type(L, 4) == LUA_TNUMBER;
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A"),
                    *levels = cs_check_matrix(L, 4, where, "the level");
    int count = levels->rows * levels->cols;
    for (int k = 0; k < count; k++)
        if (!(levels->data[k] >= 0 && levels->data[k] <= 1))
            cs_raise(L, "%s: a level must be from 0 to 1, but is %g", where, levels->data[k]);
    cs_lines lines = lines_along(a, lua_tointeger(L, 2));
    check_length(L, where, a, lines, 1);
    double *out = push_lines(L, lines, count)->data;
    cs_check_status(L, where,
                    cs_quantiles(cs_scratch(), lines, count, levels->data, lua_toboolean(L, 3), out));
    cs_check_defined(L, where, (size_t)count * cs_line_count(lines), out, a, a);
    if (single) lua_pushnumber(L, *out);
    return 1;
}

#define LIST(name, statistic) {#name, statistics_##name},
/* reductions(read) returns the methods, given the function that checks their arguments. */
static int statistics_reductions(lua_State *L) {
    static const luaL_Reg methods[] = {REDUCTIONS(LIST){nullptr, nullptr}};
    luaL_checktype(L, 1, LUA_TFUNCTION);
    luaL_newlibtable(L, methods);
    lua_pushvalue(L, 1);
    luaL_setfuncs(L, methods, 1);
    return 1;
}

int luaopen_costate_native_statistics(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"center", statistics_center},
        {"zscore", statistics_zscore},
        {"cov", statistics_cov},
        {"corr", statistics_corr},
        {"any", statistics_any},
        {"all", statistics_all},
        {"norm", statistics_norm},
        {"sort", statistics_sort},
        {"argsort", statistics_argsort},
        {"quantile", statistics_quantile},
        {"cumsum", statistics_cumsum},
        {"cumprod", statistics_cumprod},
        {"reductions", statistics_reductions},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
