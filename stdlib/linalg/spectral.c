#include "linalg/spectral.h"

#include <lapacke.h>
#include <limits.h>

#include "linalg/dense.h"
#include "linalg/order.h"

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

/* vectors is null, or gets them in LAPACK's form: a complex pair shares two columns, its real and imaginary
 * parts. */
static cs_status general_eigen(cs_arena *arena, int n, double *a, double *real, double *imaginary,
                               double *vectors) {
    if (n == 0) return CS_OK;
    if (!cs_finite((size_t)n * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    int size = (vectors ? 140 : 70) * n + 4200; /* room for the blocked reduction and back-substitution */
    double *work = cs_arena_doubles(arena, size);
    if (!work) return CS_ENOMEM;
    int info = LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', vectors ? 'V' : 'N', n, a, n, real, imaginary,
                                  nullptr, 1, vectors, n, work, size);
    return info == 0 ? CS_OK : CS_ENOCONVERGE;
}

cs_status cs_eigenvalues(cs_arena *arena, int n, double *a, double *real, double *imaginary) {
    return general_eigen(arena, n, a, real, imaginary, nullptr);
}

cs_status cs_eig(cs_arena *arena, int n, const double *a, double *real, double *imaginary,
                 double *real_vectors, double *imaginary_vectors) {
    CS_ARENA_SCOPE(arena);
    size_t size = n;
    double *copy = cs_arena_doubles(arena, size * n),
           *packed = real_vectors ? cs_arena_doubles(arena, size * n) : nullptr;
    double *re = cs_arena_doubles(arena, 2 * size), *order = cs_arena_doubles(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    double *im = re + n;
    cs_copy(size * n, a, copy);
    CS_TRY(general_eigen(arena, n, copy, re, im, packed));
    if (!cs_finite(2 * size, re)) return CS_EOVERFLOW;
    CS_TRY(cs_argsort(arena, (cs_lines){n, 1, re, false}, false, order));
    for (size_t j = 0; j < size; j++) {
        size_t from = (size_t)order[j] - 1;
        real[j] = re[from];
        imaginary[j] = im[from];
        if (!packed) continue;
        const double *pair = packed + (from - (im[from] < 0)) * size;
        cs_copy(size, pair, real_vectors + j * size);
        for (size_t i = 0; i < size; i++)
            imaginary_vectors[i + j * size] = im[from] == 0  ? 0
                                              : im[from] > 0 ? pair[size + i]
                                                             : -pair[size + i];
    }
    return CS_OK;
}

/* job is dgesdd's, and vt has ldvt rows. */
static cs_status singular_values(cs_arena *arena, char job, int m, int n, const double *a, double *u,
                                 double *s, double *vt, int ldvt) {
    int k = m < n ? m : n;
    if (k == 0) return CS_OK;
    if (!cs_finite((size_t)m * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    double *copy = cs_arena_doubles(arena, (size_t)m * n), size = 0;
    int *integer_work = cs_arena_ints(arena, 8 * (size_t)k);
    if (arena->exhausted) return CS_ENOMEM;
    LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, job, m, n, copy, m, s, u, m, vt, ldvt, &size, -1, integer_work);
    double *work = size >= 1 && size <= INT_MAX ? cs_arena_doubles(arena, (size_t)size) : nullptr;
    if (!work) return CS_ENOMEM;
    cs_copy((size_t)m * n, a, copy);
    int info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, job, m, n, copy, m, s, u, m, vt, ldvt, work, (int)size,
                                   integer_work);
    return info != 0 ? CS_ENOCONVERGE : cs_finite(k, s) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_svd(cs_arena *arena, int m, int n, const double *a, double *u, double *s, double *vt) {
    return singular_values(arena, u ? 'S' : 'N', m, n, a, u, s, vt, m < n ? m : n);
}

cs_status cs_full_svd(cs_arena *arena, int m, int n, const double *a, double *u, double *s, double *vt) {
    if (m == 0 || n == 0) cs_identity(m + n, m == 0 ? vt : u);
    return singular_values(arena, 'A', m, n, a, u, s, vt, n);
}

void cs_balance(int n, double *a, double *scales) {
    int low, high;
    LAPACKE_dgebal_work(LAPACK_COL_MAJOR, 'S', n, a, n, &low, &high, scales);
}
