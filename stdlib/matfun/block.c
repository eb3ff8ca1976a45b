#include "matfun/block.h"

#include <math.h>

#include "core/cancel.h"
#include "linalg/spectral.h"

double *cs_take_block(cs_arena *arena, int rows, int cols, const double *a, int lda) {
    double *copy = cs_arena_doubles(arena, (size_t)rows * cols);
    if (copy) cs_copy_block(rows, cols, a, lda, copy, rows);
    return copy;
}

cs_status cs_rotate_block(cs_arena *arena, int n, double *t, double *q, int start, int size,
                          const double *block, const double *u) {
    CS_ARENA_SCOPE(arena);
    double *old = cs_arena_doubles(arena, (size_t)n * size);
    if (!old) return CS_ENOMEM;
    int after = n - start - size;
    double *above = t + (size_t)start * n, *basis = q + (size_t)start * n;
    cs_copy_block(start, size, above, n, old, start);
    cs_gemm_strided(CS_NN, start, size, size, 1, old, start, u, size, 0, above, n);
    if (after > 0) {
        double *right = above + start + (size_t)size * n;
        cs_copy_block(size, after, right, n, old, size);
        cs_gemm_strided(CS_TN, size, after, size, 1, u, size, old, size, 0, right, n);
    }
    cs_copy((size_t)n * size, basis, old);
    cs_gemm(CS_NN, n, size, size, 1, old, u, 0, basis);
    cs_copy_block(size, size, block, size, above + start, n);
    return CS_OK;
}

cs_status cs_deflate(cs_arena *arena, int n, double *t, double *q, int start, double *tolerance,
                     int *nullity) {
    CS_TRY(cs_poll_cancel());
    CS_ARENA_SCOPE(arena);
    int m = n - start;
    size_t size = (size_t)m * m;
    double *corner = t + (size_t)start * (n + 1), *block = cs_take_block(arena, m, m, corner, n);
    double *u = cs_arena_doubles(arena, size), *work = cs_arena_doubles(arena, size);
    double *values = cs_arena_doubles(arena, m);
    if (arena->exhausted) return CS_ENOMEM;
    int rank = 0;
    if (cs_norm(size, block) > *tolerance) {
        CS_TRY(cs_svd(arena, m, m, block, u, values, work));
        while (rank < m && values[rank] > *tolerance) rank++;
    }
    *nullity = m - rank;
    if (rank == 0) cs_scale_block(m, m, 0, corner, n);
    if (rank == 0 || rank == m) return CS_OK;

    /* The null space is uncertain by the tolerance over the least value kept. */
    double least = values[rank - 1];
    *tolerance = fmax(*tolerance, fmin(16 * *tolerance * (values[0] / least), 1e-6 * least));
    for (size_t j = 0; j < (size_t)m; j++)
        for (size_t i = 0; i < (size_t)m; i++) u[i + j * m] = work[(j + rank) % m + i * m];
    cs_multiply(m, block, u, work);
    cs_gemm(CS_TN, m, m, m, 1, u, work, 0, block);
    cs_zero((size_t)m * *nullity, block);
    return cs_rotate_block(arena, n, t, q, start, m, block, u);
}
