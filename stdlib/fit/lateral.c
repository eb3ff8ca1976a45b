/* The lateral family: Z = (I + L)⁻¹, where L has a zero diagonal. The anchor is A = I + L, and it moves by
 * −U θ V, with U = A S and V = T A. Then Z moves by S θ T to first order, and S and T even out the curvature.
 * Steps in L itself would be scaled by the fourth power of Z's condition number.
 *
 * A gradient loses its part Uᵀ diag(y) Vᵀ, which would change the diagonal, so θ never has one. */
#include "fit/family.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/gauss_jordan.h"

enum { U, V, LEFT_GRAM, RIGHT_GRAM, NORMALS }; /* what is kept: UUᵀ, VᵀV, and their entries' products */

static size_t entries(const cs_member *member) { return (size_t)member->problem->n * member->problem->n; }

static void set_diagonal(int n, double value, double *a) {
    for (size_t i = 0; i < (size_t)n; i++) a[i * (n + 1)] = value;
}

static cs_status invert(const cs_member *member, double *a) {
    CS_TRY(cs_gauss_jordan(member->arena, member->problem->n, a));
    return cs_finite(entries(member), a) ? CS_OK : CS_EOVERFLOW;
}

/* Overwrites a with the inverse of its lower Cholesky factor. */
static cs_status whiten(const cs_member *member, double *a) {
    size_t n = member->problem->n;
    if (cs_cholesky((int)n, a) != CS_OK) return CS_EOVERFLOW;
    for (size_t j = 0; j < n; j++) cs_zero(j, a + j * n);
    return invert(member, a);
}

static cs_status anchor(cs_member *member, double *curvature) {
    int n = member->problem->n;
    double **kept = member->kept, *left = member->work[0], *right = member->work[1];
    cs_copy(entries(member), member->Z, member->anchor);
    CS_TRY(invert(member, member->anchor));
    set_diagonal(n, 1, member->anchor);
    CS_TRY(cs_fit_metric(member->arena, member->problem, member->Z, left, right));
    CS_TRY(whiten(member, left));
    CS_TRY(whiten(member, right));
    cs_gemm(CS_NT, n, n, n, 1, member->anchor, left, 0, kept[U]);
    cs_multiply(n, right, member->anchor, kept[V]);
    cs_gram(false, n, n, 1, kept[U], kept[LEFT_GRAM]);
    cs_gram(true, n, n, 1, kept[V], kept[RIGHT_GRAM]);
    for (size_t i = 0; i < entries(member); i++) {
        kept[NORMALS][i] = kept[LEFT_GRAM][i] * kept[RIGHT_GRAM][i];
        curvature[i] = 1;
    }
    for (size_t i = 0; i < (size_t)n; i++)
        kept[NORMALS][i * (n + 1)] *= 1 + 1e-13; /* definite despite rounding */
    return cs_cholesky(n, kept[NORMALS]) == CS_OK ? CS_OK : CS_EOVERFLOW;
}

static cs_status build(cs_member *member, const double *theta) {
    int n = member->problem->n;
    cs_multiply(n, member->kept[U], theta, member->work[0]);
    cs_copy(entries(member), member->anchor, member->Z);
    cs_gemm(CS_NN, n, n, n, -1, member->work[0], member->kept[V], 1, member->Z);
    set_diagonal(n, 1, member->Z);
    return invert(member, member->Z);
}

static void pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    int n = member->problem->n;
    double *const *kept = member->kept, *half = member->work[0], *by_move = member->work[1],
                  *y = member->work[2];
    cs_gemm(CS_TN, n, n, n, 1, member->Z, by_Z, 0, half);
    cs_gemm(CS_NT, n, n, n, 1, half, member->Z, 0, by_move);
    set_diagonal(n, 0, by_move);
    cs_multiply(n, by_move, kept[RIGHT_GRAM], half);
    for (size_t j = 0; j < (size_t)n; j++) y[j] = cs_dot(n, kept[LEFT_GRAM] + j * n, half + j * n);
    cs_cholesky_solve(n, kept[NORMALS], 1, y);
    for (size_t i = 0; i < (size_t)n; i++) by_move[i * (n + 1)] = -y[i];
    cs_gemm(CS_TN, n, n, n, 1, kept[U], by_move, 0, half);
    cs_gemm(CS_NT, n, n, n, 1, half, kept[V], 0, by_theta);
}

/* The cost can go on falling while L grows without bound and Z tends to a singular matrix. */
static bool near_edge(const cs_member *member) { return cs_norm(entries(member), member->anchor) > 100; }

const cs_family cs_lateral_family = {"lateral", false, 0, anchor, build, pull_back, near_edge};
