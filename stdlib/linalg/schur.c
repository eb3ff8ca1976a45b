#include "linalg/schur.h"

#include <lapacke.h>
#include <math.h>

#include "linalg/dense.h"

cs_status cs_schur(cs_arena *arena, int n, double *a, double *q) {
    if (n == 0) return CS_OK;
    if (!cs_finite((size_t)n * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    int size = 70 * n + 4200, unused; /* room for the blocked reduction */
    double *work = cs_arena_doubles(arena, size), *values = cs_arena_doubles(arena, 2 * (size_t)n);
    if (arena->exhausted) return CS_ENOMEM;
    int info = LAPACKE_dgees_work(LAPACK_COL_MAJOR, q ? 'V' : 'N', 'N', NULL, n, a, n, &unused, values,
                                  values + n, q, n, work, size, NULL);
    return info != 0 ? CS_ENOCONVERGE : cs_finite((size_t)n * n, a) ? CS_OK : CS_EOVERFLOW;
}

void cs_schur_eigenvalues(int n, const double *t, double *real, double *imaginary) {
    for (int i = 0; i < n; i++) {
        const double *entry = t + (size_t)i * (n + 1);
        real[i] = entry[0];
        imaginary[i] = 0;
        if (i > 0 && entry[-n] != 0) {
            imaginary[i - 1] = sqrt(fabs(entry[-n])) * sqrt(fabs(entry[-1]));
            imaginary[i] = -imaginary[i - 1];
        }
    }
}

cs_status cs_schur_sylvester(int m, int n, const double *s, const double *t, double *c) {
    if (m == 0 || n == 0) return CS_OK;
    size_t size = (size_t)m * n;
    if (!cs_finite(size, c)) return CS_ENONFINITE;
    double scale;
    if (LAPACKE_dtrsyl_work(LAPACK_COL_MAJOR, 'N', 'N', 1, m, n, s, m, t, n, c, m, &scale))
        return CS_ESINGULAR;
    if (scale != 1) cs_scale(size, 1 / scale, c);
    return cs_finite(size, c) ? CS_OK : CS_EOVERFLOW;
}
