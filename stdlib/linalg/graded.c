#include "linalg/graded.h"

#include <lapacke.h>

#include "linalg/dense.h"
#include "linalg/factor.h"

cs_status cs_graded_eigh(cs_arena *arena, int n, const double *a, double *vectors, double *values) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    int work_size = 2 * n + 6;
    double *lower = cs_arena_doubles(arena, size), *upper = cs_arena_doubles(arena, size);
    double *work = cs_arena_doubles(arena, work_size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, a, lower);
    CS_TRY(cs_cholesky(n, lower));
    for (size_t j = 1; j < (size_t)n; j++) cs_zero(j, lower + j * n);
    cs_transpose(n, n, lower, upper);
    if (LAPACKE_dgesvj_work(LAPACK_COL_MAJOR, 'G', 'U', 'V', n, n, upper, n, values, 0, vectors, n, work,
                            work_size))
        return CS_ENOCONVERGE;
    for (int i = 0; i < n; i++) values[i] = (work[0] * values[i]) * (work[0] * values[i]);
    return CS_OK;
}
