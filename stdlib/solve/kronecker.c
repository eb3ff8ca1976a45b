#include "solve/kronecker.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "solve/cg.h"

/* The Cholesky factor has d⁴ entries. Between these sizes it is formed only once iterating proves slow. */
enum { LARGEST_ALWAYS_FACTORED = 32, LARGEST_FACTORED = 80 };
enum { SLOW_ITERATIONS = 100, MOST_ITERATIONS = 20000 };

static cs_status factor(cs_kronecker_sum *sum) {
    int d = sum->d, size = d * d;
    sum->is_factored = true;
    for (int block = 0; block < size; block++) {
        CS_TRY(cs_poll_cancel());
        cs_gemm_strided(CS_NT, size, 1, sum->terms, 1, sum->A, size, sum->B + block, size, 0, sum->work,
                        size);
        double *corner = sum->factor + (size_t)(block % d) * d + (size_t)(block / d) * d * size;
        for (int j = 0; j < d; j++) cs_copy(d, sum->work + j * d, corner + (size_t)j * size);
    }
    /* Definite despite rounding, and still accurate where the rows differ widely in scale. */
    for (size_t i = 0; i < (size_t)size; i++)
        sum->factor[i * (size + 1)] += fmax(sum->shift, 4 * DBL_EPSILON * sum->factor[i * (size + 1)]);
    return cs_cholesky(size, sum->factor);
}

cs_status cs_kronecker_prepare(cs_arena *arena, cs_kronecker_sum *sum) {
    size_t size = (size_t)sum->d * sum->d;
    sum->factor = cs_arena_doubles(arena, sum->d <= LARGEST_FACTORED ? size * size : 0);
    CS_TAKE_DOUBLES(arena, size, &sum->shifted_diagonal, &sum->given, &sum->work);
    if (arena->exhausted) return CS_ENOMEM;
    for (size_t i = 0; i < size; i++) sum->shifted_diagonal[i] = sum->diagonal[i] + sum->shift;
    sum->is_factored = false;
    return sum->d <= LARGEST_ALWAYS_FACTORED ? factor(sum) : CS_OK;
}

static cs_status apply(void *context, const double *Y, double *out) {
    const cs_kronecker_sum *sum = context;
    size_t size = (size_t)sum->d * sum->d;
    cs_combine(size, sum->shift, Y, 0, Y, out);
    for (size_t at = 0; at < size * sum->terms; at += size) {
        cs_multiply(sum->d, sum->A + at, Y, sum->work);
        cs_gemm(CS_NN, sum->d, sum->d, sum->d, 1, sum->work, sum->B + at, 1, out);
    }
    return CS_OK;
}

cs_status cs_kronecker_solve(cs_arena *arena, cs_kronecker_sum *sum, double *C) {
    int size = sum->d * sum->d;
    if (!sum->is_factored) {
        int iterations = 0, most = sum->d <= LARGEST_FACTORED ? SLOW_ITERATIONS : MOST_ITERATIONS;
        cs_copy(size, C, sum->given);
        CS_TRY(cs_cg(arena, &(cs_definite_operator){size, sum, apply, sum->shifted_diagonal}, sum->given,
                     sum->reduction, most, C, &iterations));
        if (iterations < most) return CS_OK;
        if (sum->d > LARGEST_FACTORED) return CS_ENOCONVERGE;
        CS_TRY(factor(sum));
        cs_copy(size, sum->given, C);
    }
    cs_cholesky_solve(size, sum->factor, 1, C);
    return CS_OK;
}
