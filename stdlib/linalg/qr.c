#include "linalg/qr.h"

#include <lapacke.h>
#include <limits.h>

#include "linalg/dense.h"

/* Room for LAPACK's blocked reflections: cheaper than asking. */
enum { BLOCK = 66 };

/* From the reflections in `factors` (m × max(n, width)), which it destroys. */
static void form_factors(int m, int n, double *factors, const double *scales, int width, double *q, double *r,
                         double *signs, double *work, int size) {
    int k = m < n ? m : n;
    for (size_t i = 0; i < (size_t)width; i++) signs[i] = i < (size_t)k && factors[i + i * m] < 0 ? -1 : 1;
    for (size_t j = 0; r && j < (size_t)n; j++) {
        size_t filled = j < (size_t)k ? j + 1 : (size_t)k;
        for (size_t i = 0; i < filled; i++) r[i + j * width] = signs[i] * factors[i + j * m] + 0;
        cs_zero(width - filled, r + filled + j * width);
    }
    if (!q) return;
    LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, m, width, k, factors, m, scales, work, size);
    for (size_t j = 0; j < (size_t)width; j++)
        for (size_t i = 0; i < (size_t)m; i++) q[i + j * m] = signs[j] * factors[i + j * m] + 0;
}

cs_status cs_qr(cs_arena *arena, int m, int n, const double *a, int width, double *q, double *r, int *order) {
    for (int j = 0; order && j < n; j++) order[j] = m == 0 ? j + 1 : 0; /* 0 leaves a column free to move */
    if (m == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    size_t widest = n > width ? n : width, size = BLOCK * (widest + 1);
    if (size > INT_MAX) size = INT_MAX;
    double *factors = cs_arena_doubles(arena, m * widest), *work = cs_arena_doubles(arena, size);
    double *scales = cs_arena_doubles(arena, width), *signs = cs_arena_doubles(arena, width);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy((size_t)m * n, a, factors);
    if (order)
        LAPACKE_dgeqp3_work(LAPACK_COL_MAJOR, m, n, factors, m, order, scales, work, (int)size);
    else
        LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, m, n, factors, m, scales, work, (int)size);
    if (!cs_finite((size_t)m * n, factors)) return CS_EOVERFLOW;
    form_factors(m, n, factors, scales, width, q, r, signs, work, (int)size);
    return CS_OK;
}

cs_status cs_least_squares(cs_arena *arena, int m, int n, const double *a, int count, const double *b,
                           double tolerance, double *x, int *rank) {
    int k = m < n ? m : n, tallest = m + n - k, found = 0, integer_size = 0;
    if (!rank) rank = &found;
    *rank = 0;
    cs_zero((size_t)n * count, x);
    if (k == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    int sides = count > 0 ? count : 1; /* dgelsd needs one */
    double *copy = cs_arena_doubles(arena, (size_t)m * n), *values = cs_arena_doubles(arena, k), size = 0;
    double *solution = cs_arena_doubles(arena, (size_t)tallest * sides);
    if (arena->exhausted) return CS_ENOMEM;
    LAPACKE_dgelsd_work(LAPACK_COL_MAJOR, m, n, sides, copy, m, solution, tallest, values, tolerance, rank,
                        &size, -1, &integer_size);
    if (!(size >= 1 && size <= INT_MAX)) return CS_ENOMEM;
    double *work = cs_arena_doubles(arena, (size_t)size);
    int *integer_work = cs_arena_ints(arena, integer_size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy((size_t)m * n, a, copy);
    cs_zero((size_t)tallest * sides, solution);
    cs_copy_block(m, count, b, m, solution, tallest);
    if (LAPACKE_dgelsd_work(LAPACK_COL_MAJOR, m, n, sides, copy, m, solution, tallest, values, tolerance,
                            rank, work, (int)size, integer_work))
        return CS_ENOCONVERGE;
    cs_copy_block(n, count, solution, tallest, x, n);
    return cs_finite((size_t)n * count, x) ? CS_OK : CS_EOVERFLOW;
}

/* The Q of a normal matrix is uniform once R's diagonal is positive. */
cs_status cs_random_orthogonal(cs_arena *arena, cs_random *random, int m, int n, double *q) {
    CS_ARENA_SCOPE(arena);
    double *tall = m < n ? cs_arena_doubles(arena, (size_t)m * n) : q;
    if (arena->exhausted) return CS_ENOMEM;
    int k = m < n ? m : n;
    cs_random_normal(random, (size_t)m * n, tall);
    CS_TRY(cs_qr(arena, m + n - k, k, tall, k, tall, nullptr, nullptr));
    if (m < n) cs_transpose(n, m, tall, q);
    return CS_OK;
}
