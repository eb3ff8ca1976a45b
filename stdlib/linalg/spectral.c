#include "linalg/spectral.h"

#include <lapacke.h>
#include <limits.h>

#include "linalg/dense.h"

cs_status cs_eigh(cs_arena *arena, int n, double *a, bool want_vectors, double *values) {
    if (n == 0) return CS_OK;
    for (size_t j = 0; j < (size_t)n; j++)
        if (!cs_finite(n - j, a + j * (n + 1))) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    /* LAPACK's stated minimum, and room for its blocked reduction: cheaper than asking. */
    double size = 1 + 70.0 * n + (want_vectors ? 2.0 * n * n : 0);
    if (size > INT_MAX) return CS_ENOMEM;
    int integer_size = 3 + 5 * n, *integer_work = cs_arena_ints(arena, integer_size);
    double *work = cs_arena_doubles(arena, (size_t)size);
    if (arena->exhausted) return CS_ENOMEM;
    int info = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, want_vectors ? 'V' : 'N', 'L', n, a, n, values, work,
                                   (int)size, integer_work, integer_size);
    return info != 0 ? CS_ENOCONVERGE : cs_finite(n, values) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_eigenvalues(cs_arena *arena, int n, double *a, double *real, double *imaginary) {
    if (n == 0) return CS_OK;
    if (!cs_finite((size_t)n * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    int size = 70 * n + 4200; /* room for the blocked reduction */
    double *work = cs_arena_doubles(arena, size);
    if (!work) return CS_ENOMEM;
    int info = LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'N', n, a, n, real, imaginary, NULL, 1, NULL, 1,
                                  work, size);
    return info == 0 ? CS_OK : CS_ENOCONVERGE;
}

cs_status cs_svd(cs_arena *arena, int m, int n, const double *a, double *u, double *s, double *vt) {
    int k = m < n ? m : n;
    if (k == 0) return CS_OK;
    if (!cs_finite((size_t)m * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    char job = u ? 'S' : 'N';
    double *copy = cs_arena_doubles(arena, (size_t)m * n), size = 0;
    int *integer_work = cs_arena_ints(arena, 8 * (size_t)k);
    if (arena->exhausted) return CS_ENOMEM;
    LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, job, m, n, copy, m, s, u, m, vt, k, &size, -1, integer_work);
    double *work = size >= 1 && size <= INT_MAX ? cs_arena_doubles(arena, (size_t)size) : NULL;
    if (!work) return CS_ENOMEM;
    cs_copy((size_t)m * n, a, copy);
    int info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, job, m, n, copy, m, s, u, m, vt, k, work, (int)size,
                                   integer_work);
    return info != 0 ? CS_ENOCONVERGE : cs_finite(k, s) ? CS_OK : CS_EOVERFLOW;
}

void cs_balance(int n, double *a, double *scales) {
    int low, high;
    LAPACKE_dgebal_work(LAPACK_COL_MAJOR, 'S', n, a, n, &low, &high, scales);
}
