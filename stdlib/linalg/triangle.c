#include "linalg/triangle.h"

#include <lapacke.h>

#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"

static void mirror_lower(int n, double *a) {
    enum { BLOCK = 8 }; /* one cache line */
    for (size_t first = 0; first < (size_t)n; first += BLOCK) {
        size_t end = first + BLOCK < (size_t)n ? first + BLOCK : (size_t)n;
        for (size_t j = 0; j < end; j++)
            for (size_t i = j < first ? first : j + 1; i < end; i++) a[j + i * n] = a[i + j * n];
    }
}

void cs_symmetric_product(int n, int k, const double *a, const double *b, double *out) {
    enum { PANEL = 128 };
    for (int j = 0; j < n; j += PANEL)
        cs_gemm_strided(CS_NT, n - j, n - j < PANEL ? n - j : PANEL, k, 1, a + j, n, b + j, n, 0,
                        out + (size_t)j * (n + 1), n);
    mirror_lower(n, out);
}

void cs_congruence(int rows, int cols, const double *a, const double *middle, double *half, double *out) {
    cs_gemm(CS_NN, rows, cols, rows, 1, middle, a, 0, half);
    cs_gemm(CS_TN, cols, cols, rows, 1, a, half, 0, out);
    cs_symmetrize(cols, out);
}

cs_status cs_cholesky_factor(int n, double *a) {
    CS_TRY(cs_cholesky(n, a));
    for (size_t j = 1; j < (size_t)n; j++) cs_zero(j, a + j * n);
    return cs_finite((size_t)n * n, a) ? CS_OK : CS_ENOTPD;
}

void cs_invert_lower(int n, double *l) {
    if (n > 0) LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', n, l, n);
}

cs_status cs_eigh_pencil(cs_arena *arena, int n, double *a, double *b, double *v) {
    CS_ARENA_SCOPE(arena);
    double *values = cs_arena_doubles(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_cholesky_factor(n, b));
    cs_invert_lower(n, b);
    cs_multiply(n, b, a, v);
    cs_gemm(CS_NT, n, n, n, 1, v, b, 0, a);
    CS_TRY(cs_eigh(arena, n, a, true, values));
    cs_gemm(CS_TN, n, n, n, 1, b, a, 0, v);
    return CS_OK;
}
