#include "linalg/derived.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/schur.h"
#include "linalg/spectral.h"

typedef struct {
    int k;
    double *u, *s, *vt;
} thin_svd;

/* Leaves the factors in the arena. */
static cs_status decompose(cs_arena *arena, int m, int n, const double *a, thin_svd *svd) {
    size_t k = m < n ? m : n;
    *svd = (thin_svd){(int)k, cs_arena_doubles(arena, m * k), cs_arena_doubles(arena, k),
                      cs_arena_doubles(arena, k * n)};
    return arena->exhausted ? CS_ENOMEM : cs_svd(arena, m, n, a, svd->u, svd->s, svd->vt);
}

cs_status cs_pseudo_inverse(cs_arena *arena, int m, int n, const double *a, double tolerance, double *out) {
    CS_ARENA_SCOPE(arena);
    thin_svd svd;
    CS_TRY(decompose(arena, m, n, a, &svd));
    size_t rank = 0;
    for (; rank < (size_t)svd.k && svd.s[rank] > tolerance * svd.s[0]; rank++)
        cs_scale(m, 1 / svd.s[rank], svd.u + rank * m);
    cs_gemm_strided(CS_TT, n, m, (int)rank, 1, svd.vt, svd.k, svd.u, m, 0, out, n);
    return cs_finite((size_t)m * n, out) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_polar(cs_arena *arena, int m, int n, const double *a, double *u, double *p) {
    CS_ARENA_SCOPE(arena);
    thin_svd svd;
    CS_TRY(decompose(arena, m, n, a, &svd));
    cs_gemm(CS_NN, m, n, svd.k, 1, svd.u, svd.vt, 0, u);
    for (int i = 0; i < svd.k; i++) svd.s[i] = sqrt(svd.s[i]);
    for (size_t j = 0; j < (size_t)n; j++)
        for (int i = 0; i < svd.k; i++) svd.vt[i + j * svd.k] *= svd.s[i];
    cs_gram(true, n, svd.k, 1, svd.vt, p);
    return CS_OK;
}

/* Rounding parts a shared eigenvalue, by much more if it is defective, and then leaves a huge finite answer.
 * So a second equation with an unrelated right side shows how much the solve magnifies. */
static cs_status check_separation(int m, int n, const double *s, const double *t, double *probe) {
    size_t size = (size_t)m * n;
    double norm = cs_norm((size_t)m * m, s) + cs_norm((size_t)n * n, t);
    cs_fill_probe(size, probe);
    cs_scale(size, norm * DBL_EPSILON, probe);
    if (cs_schur_sylvester(m, n, s, t, probe) != CS_OK) return CS_ESINGULAR;
    /* This is about ε times the condition number. The margin allows for a probe that barely meets the weak
     * direction. */
    return cs_norm(size, probe) < 1e-3 ? CS_OK : CS_ESINGULAR;
}

/* Bartels and Stewart's method. */
cs_status cs_sylvester(cs_arena *arena, int m, int n, const double *a, const double *b, const double *c,
                       double *x) {
    if (m == 0 || n == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    double *s = cs_arena_doubles(arena, (size_t)m * m), *u = cs_arena_doubles(arena, (size_t)m * m);
    double *t = cs_arena_doubles(arena, (size_t)n * n), *v = cs_arena_doubles(arena, (size_t)n * n);
    double *half = cs_arena_doubles(arena, (size_t)m * n);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy((size_t)m * m, a, s);
    cs_copy((size_t)n * n, b, t);
    CS_TRY(cs_schur(arena, m, s, u));
    CS_TRY(cs_schur(arena, n, t, v));
    cs_gemm(CS_TN, m, n, m, 1, u, c, 0, half);
    cs_gemm(CS_NN, m, n, n, 1, half, v, 0, x);
    CS_TRY(check_separation(m, n, s, t, half));
    CS_TRY(cs_schur_sylvester(m, n, s, t, x));
    cs_gemm(CS_NN, m, n, m, 1, u, x, 0, half);
    cs_gemm(CS_NT, m, n, n, 1, half, v, 0, x);
    return cs_finite((size_t)m * n, x) ? CS_OK : CS_EOVERFLOW;
}
