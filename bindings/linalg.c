/* Norms, determinants and solves. Each refuses NaN and Inf. */
#include <math.h>

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
#include "linalg/derived.h"
#include "linalg/factor.h"
#include "linalg/qr.h"
#include "linalg/spectral.h"

static int linalg_norm(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "norm", "A");
    double norm = cs_norm(cs_matrix_size(a), a->data);
    if (!isfinite(norm)) cs_check_finite(L, a, "norm", "A");
    lua_pushnumber(L, norm);
    return 1;
}

static int linalg_trace(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "trace", "A");
    lua_pushnumber(L, cs_trace(a->rows, a->data));
    return 1;
}

static int linalg_det(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "det", "A");
    double fraction;
    int exponent;
    cs_check_status(L, "det", cs_determinant(cs_scratch(), a->rows, a->data, &fraction, &exponent));
    double determinant = ldexp(fraction, exponent) + 0; /* never −0 */
    cs_check_status(L, "det", isfinite(determinant) ? CS_OK : CS_EOVERFLOW);
    lua_pushnumber(L, determinant);
    return 1;
}

static int linalg_inv(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "inv", "A");
    double *inverse = cs_push_matrix(L, a->rows, a->rows)->data;
    cs_identity(a->rows, inverse);
    cs_check_status(L, "inv", cs_solve(cs_scratch(), a->rows, a->data, a->rows, inverse));
    return 1;
}

static int linalg_logdet(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "logdet", "A");
    double fraction;
    int exponent;
    cs_check_status(L, "logdet", cs_determinant(cs_scratch(), a->rows, a->data, &fraction, &exponent));
    lua_pushnumber(L, fraction == 0 ? -INFINITY : log(2 * fabs(fraction)) + (exponent - 1) * M_LN2);
    lua_pushinteger(L, (fraction > 0) - (fraction < 0));
    return 2;
}

static int linalg_dot(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "dot", "A"), *b = cs_check_matrix(L, 2, "dot", "B");
    if (!cs_is_vector(a) || !cs_is_vector(b) || cs_matrix_size(a) != cs_matrix_size(b))
        cs_raise(L,
                 "dot: needs two vectors of one length, but has %dx%d and %dx%d; A * B is the matrix product",
                 a->rows, a->cols, b->rows, b->cols);
    double dot = cs_dot(cs_matrix_size(a), a->data, b->data);
    if (isnan(dot)) cs_check_defined(L, "dot", 1, &dot, a, b);
    lua_pushnumber(L, dot);
    return 1;
}

static const cs_matrix *check_right_side(lua_State *L, const char *where, const cs_matrix *a) {
    const cs_matrix *b = cs_check_finite_matrix(L, 2, where, "B");
    if (b->rows != a->rows)
        cs_raise(L, "%s: A is %dx%d, but B is %dx%d", where, a->rows, a->cols, b->rows, b->cols);
    return b;
}

static int linalg_solve(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "solve", "A");
    if (a->rows != a->cols) cs_raise_mismatch(L, 1, "solve", "A", "square (A:lstsq(B) takes any shape)");
    const cs_matrix *b = check_right_side(L, "solve", a);
    double *x = cs_push_copy(L, b->rows, b->cols, b->data)->data;
    cs_status status = cs_solve(cs_scratch(), a->rows, a->data, b->cols, x);
    if (status == CS_ESINGULAR)
        cs_raise(L, "solve: the matrix is singular; A:lstsq(B) gives the solution of least norm");
    cs_check_status(L, "solve", status);
    return 1;
}

/* lstsq(A, B, tolerance?) */
static int linalg_lstsq(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "lstsq", "A"), *b = check_right_side(L, "lstsq", a);
    double tolerance = luaL_optnumber(L, 3, cs_rank_tolerance(a->rows, a->cols));
    double *x = cs_push_matrix(L, a->cols, b->cols)->data;
    cs_check_status(
        L, "lstsq",
        cs_least_squares(cs_scratch(), a->rows, a->cols, a->data, b->cols, b->data, tolerance, x, nullptr));
    return 1;
}

/* pinv(A, tolerance?) */
static int linalg_pinv(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "pinv", "A");
    double tolerance = luaL_optnumber(L, 2, cs_rank_tolerance(a->rows, a->cols));
    double *out = cs_push_matrix(L, a->cols, a->rows)->data;
    cs_check_status(L, "pinv", cs_pseudo_inverse(cs_scratch(), a->rows, a->cols, a->data, tolerance, out));
    return 1;
}

static int push_sylvester(lua_State *L, const char *where) {
    const cs_matrix *a = cs_check_finite_square(L, 1, where, "A"),
                    *b = cs_check_finite_square(L, 2, where, "B");
    const cs_matrix *c = cs_check_shape(L, 3, where, "C", a->rows, b->rows);
    cs_check_finite(L, c, where, "C");
    double *x = cs_push_matrix(L, c->rows, c->cols)->data;
    cs_status status = cs_sylvester(cs_scratch(), c->rows, c->cols, a->data, b->data, c->data, x);
    if (status == CS_ESINGULAR)
        cs_raise(L, "%s: the equation is singular: two eigenvalues, one from each side of X, add up to zero",
                 where);
    cs_check_status(L, where, status);
    return 1;
}

static int linalg_sylvester(lua_State *L) { return push_sylvester(L, "sylvester"); }

/* lyapunov(A, Aᵀ, C) */
static int linalg_lyapunov(lua_State *L) { return push_sylvester(L, "lyapunov"); }

int luaopen_costate_native_linalg(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"norm", linalg_norm},           {"trace", linalg_trace},       {"det", linalg_det},
        {"logdet", linalg_logdet},       {"dot", linalg_dot},           {"inv", linalg_inv},
        {"solve", linalg_solve},         {"lstsq", linalg_lstsq},       {"pinv", linalg_pinv},
        {"sylvester", linalg_sylvester}, {"lyapunov", linalg_lyapunov}, {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
