/* The decompositions of a matrix. Each refuses NaN and Inf. */
#include <math.h>

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
#include "linalg/derived.h"
#include "linalg/factor.h"
#include "linalg/qr.h"
#include "linalg/schur.h"
#include "linalg/spectral.h"

static int shorter_side(const cs_matrix *a) { return a->rows < a->cols ? a->rows : a->cols; }

static const cs_matrix *check_symmetric_named(lua_State *L, const char *where, const char *name) {
    const cs_matrix *a = cs_check_finite_square(L, 1, where, name);
    int n = a->rows, row = 0, col = 0;
    if (cs_is_symmetric(n, a->data)) return a;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < j; i++)
            if (fabs(a->data[i + j * n] - a->data[j + i * n]) >
                fabs(a->data[row + col * n] - a->data[col + row * n]))
                row = i, col = j;
    cs_raise(L, "%s: the matrix is not symmetric: %s(%d, %d) is %.15g, but %s(%d, %d) is %.15g", where, name,
             row + 1, col + 1, a->data[row + col * n], name, col + 1, row + 1, a->data[col + row * n]);
}

static const cs_matrix *check_symmetric(lua_State *L, const char *where) {
    return check_symmetric_named(L, where, "A");
}

/* symmetric(A, where, name) returns A as a matrix, or raises. */
static int decompose_symmetric(lua_State *L) {
    check_symmetric_named(L, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
    lua_settop(L, 1);
    return 1;
}

/* qr(A, full, pivot) */
static int decompose_qr(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "qr", "A");
    int m = a->rows, n = a->cols, width = lua_toboolean(L, 2) || m < n ? m : n;
    int *order = lua_toboolean(L, 3) ? lua_newuserdatauv(L, n * sizeof *order, 0) : nullptr;
    double *q = cs_push_matrix(L, m, width)->data, *r = cs_push_matrix(L, width, n)->data;
    cs_check_status(L, "qr", cs_qr(cs_scratch(), m, n, a->data, width, q, r, order));
    if (!order) return 2;
    double *positions = cs_push_matrix(L, n, 1)->data;
    for (int j = 0; j < n; j++) positions[j] = order[j];
    return 3;
}

static int decompose_cholesky(lua_State *L) {
    const cs_matrix *a = check_symmetric(L, "cholesky");
    double *lower = cs_push_copy(L, a->rows, a->rows, a->data)->data;
    cs_check_status(L, "cholesky", cs_cholesky(a->rows, lower));
    for (size_t j = 0; j < (size_t)a->rows; j++) cs_zero(j, lower + j * a->rows);
    return 1;
}

static int decompose_lu(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "lu", "A");
    double *lower = cs_push_matrix(L, a->rows, shorter_side(a))->data,
           *upper = cs_push_matrix(L, shorter_side(a), a->cols)->data;
    double *order = cs_push_matrix(L, a->rows, 1)->data;
    cs_check_status(L, "lu", cs_lu_factors(cs_scratch(), a->rows, a->cols, a->data, lower, upper, order));
    return 3;
}

/* svd(A, full) */
static int decompose_svd(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "svd", "A");
    bool full = lua_toboolean(L, 2);
    int m = a->rows, n = a->cols, k = shorter_side(a);
    cs_matrix *vt = cs_push_matrix(L, full ? n : k, n);
    double *u = cs_push_matrix(L, m, full ? m : k)->data, *s = cs_push_matrix(L, k, 1)->data;
    cs_check_status(L, "svd", (full ? cs_full_svd : cs_svd)(cs_scratch(), m, n, a->data, u, s, vt->data));
    cs_transpose(vt->rows, n, vt->data, cs_push_matrix(L, n, vt->rows)->data);
    return 3;
}

static int decompose_svdvals(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "svdvals", "A");
    double *s = cs_push_matrix(L, shorter_side(a), 1)->data;
    cs_check_status(L, "svdvals", cs_svd(cs_scratch(), a->rows, a->cols, a->data, nullptr, s, nullptr));
    return 1;
}

static int push_symmetric_eigen(lua_State *L, const char *where, bool want_vectors) {
    const cs_matrix *a = check_symmetric(L, where);
    double *values = cs_push_matrix(L, a->rows, 1)->data;
    double *vectors = cs_push_copy(L, a->rows, a->rows, a->data)->data;
    cs_check_status(L, where, cs_eigh(cs_scratch(), a->rows, vectors, want_vectors, values));
    if (!want_vectors) lua_pop(L, 1);
    return 1 + want_vectors;
}

static int decompose_eigh(lua_State *L) { return push_symmetric_eigen(L, "eigh", true); }

static void refuse_second(lua_State *L, const char *where) {
    if (!lua_isnoneornil(L, 2))
        cs_raise(L, "%s: takes one matrix; for A v = λ B v, use A:eigh(B) or B:solve(A):eig()", where);
}

static int decompose_eigvalsh(lua_State *L) {
    refuse_second(L, "eigvalsh");
    return push_symmetric_eigen(L, "eigvalsh", false);
}

static int push_eigen(lua_State *L, const char *where, bool want_vectors) {
    refuse_second(L, where);
    const cs_matrix *a = cs_check_finite_square(L, 1, where, "A");
    int n = a->rows;
    double *real = cs_push_matrix(L, n, 1)->data, *imaginary = cs_push_matrix(L, n, 1)->data;
    double *real_vectors = want_vectors ? cs_push_matrix(L, n, n)->data : nullptr;
    double *imaginary_vectors = want_vectors ? cs_push_matrix(L, n, n)->data : nullptr;
    cs_check_status(L, where,
                    cs_eig(cs_scratch(), n, a->data, real, imaginary, real_vectors, imaginary_vectors));
    return want_vectors ? 4 : 2;
}

static int decompose_eig(lua_State *L) { return push_eigen(L, "eig", true); }
static int decompose_eigvals(lua_State *L) { return push_eigen(L, "eigvals", false); }

static int decompose_schur(lua_State *L) {
    const cs_matrix *a = cs_check_finite_square(L, 1, "schur", "A");
    double *t = cs_push_copy(L, a->rows, a->rows, a->data)->data,
           *q = cs_push_matrix(L, a->rows, a->rows)->data;
    cs_check_status(L, "schur", cs_schur(cs_scratch(), a->rows, t, q));
    return 2;
}

static int decompose_polar(lua_State *L) {
    const cs_matrix *a = cs_check_finite_matrix(L, 1, "polar", "A");
    double *u = cs_push_matrix(L, a->rows, a->cols)->data, *p = cs_push_matrix(L, a->cols, a->cols)->data;
    cs_check_status(L, "polar", cs_polar(cs_scratch(), a->rows, a->cols, a->data, u, p));
    return 2;
}

int luaopen_costate_native_decompose(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"qr", decompose_qr},
        {"cholesky", decompose_cholesky},
        {"lu", decompose_lu},
        {"svd", decompose_svd},
        {"svdvals", decompose_svdvals},
        {"eigh", decompose_eigh},
        {"eigvalsh", decompose_eigvalsh},
        {"eig", decompose_eig},
        {"eigvals", decompose_eigvals},
        {"schur", decompose_schur},
        {"polar", decompose_polar},
        {"symmetric", decompose_symmetric},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
