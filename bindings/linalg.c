/* Norms, solves and decompositions, as methods of a matrix. */
#include <math.h>

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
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

static int linalg_solve(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "solve", "A"), *b = cs_check_matrix(L, 2, "solve", "B");
    if (b->rows != a->rows)
        cs_raise(L, "solve: A is %dx%d, but B is %dx%d", a->rows, a->cols, b->rows, b->cols);
    cs_check_finite(L, b, "solve", "B");
    double *x = cs_push_copy(L, b->rows, b->cols, b->data)->data;
    cs_check_status(L, "solve", cs_solve(cs_scratch(), a->rows, a->data, b->cols, x));
    return 1;
}

static int linalg_svd(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "svd", "A");
    cs_check_finite(L, a, "svd", "A");
    int k = a->rows < a->cols ? a->rows : a->cols;
    double *vt = cs_push_matrix(L, k, a->cols)->data;
    double *u = cs_push_matrix(L, a->rows, k)->data, *s = cs_push_matrix(L, k, 1)->data;
    cs_check_status(L, "svd", cs_svd(cs_scratch(), a->rows, a->cols, a->data, u, s, vt));
    cs_transpose(k, a->cols, vt, cs_push_matrix(L, a->cols, k)->data);
    return 3;
}

static int linalg_eigh(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "eigh", "A");
    if (!cs_is_symmetric(a->rows, a->data)) cs_check_status(L, "eigh", CS_ENOTSYMMETRIC);
    double *values = cs_push_matrix(L, a->rows, 1)->data;
    double *vectors = cs_push_copy(L, a->rows, a->rows, a->data)->data;
    cs_check_status(L, "eigh", cs_eigh(cs_scratch(), a->rows, vectors, true, values));
    return 2;
}

/* qr(A, full, pivot) */
static int linalg_qr(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "qr", "A");
    int m = a->rows, n = a->cols, width = lua_toboolean(L, 2) || m < n ? m : n;
    int *order = lua_toboolean(L, 3) ? lua_newuserdatauv(L, n * sizeof *order, 0) : NULL;
    double *q = cs_push_matrix(L, m, width)->data, *r = cs_push_matrix(L, width, n)->data;
    cs_check_status(L, "qr", cs_pivoted_qr(cs_scratch(), m, n, a->data, width, q, r, order));
    if (!order) return 2;
    double *positions = cs_push_matrix(L, n, 1)->data;
    for (int j = 0; j < n; j++) positions[j] = order[j];
    return 3;
}

static int linalg_cholesky(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "cholesky", "A");
    if (!cs_is_symmetric(a->rows, a->data)) cs_check_status(L, "cholesky", CS_ENOTSYMMETRIC);
    double *lower = cs_push_copy(L, a->rows, a->rows, a->data)->data;
    cs_check_status(L, "cholesky", cs_cholesky(a->rows, lower));
    for (size_t j = 0; j < (size_t)a->rows; j++) cs_zero(j, lower + j * a->rows);
    return 1;
}

/* lstsq(A, B, tolerance?) */
static int linalg_lstsq(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "lstsq", "A"),
                    *b = cs_check_finite_matrix(L, 2, "lstsq", "B");
    if (b->rows != a->rows)
        cs_raise(L, "lstsq: A is %dx%d, but B is %dx%d", a->rows, a->cols, b->rows, b->cols);
    double tolerance = luaL_optnumber(L, 3, cs_rank_tolerance(a->rows, a->cols));
    double *x = cs_push_matrix(L, a->cols, b->cols)->data;
    cs_check_status(
        L, "lstsq",
        cs_least_squares(cs_scratch(), a->rows, a->cols, a->data, b->cols, b->data, tolerance, x, NULL));
    return 1;
}

int luaopen_costate_native_linalg(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"norm", linalg_norm},         {"trace", linalg_trace}, {"det", linalg_det},   {"inv", linalg_inv},
        {"solve", linalg_solve},       {"svd", linalg_svd},     {"eigh", linalg_eigh}, {"qr", linalg_qr},
        {"cholesky", linalg_cholesky}, {"lstsq", linalg_lstsq}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
