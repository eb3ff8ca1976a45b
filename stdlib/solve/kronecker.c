#include "solve/kronecker.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "solve/cg.h"

cs_status cs_kronecker_prepare(cs_arena *arena, cs_kronecker_sum *sum) {
    int d = sum->d, size = d * d;
    if (!(sum->work = cs_arena_doubles(arena, 2 * (size_t)size))) return CS_ENOMEM;
    bool iterates = d > CS_LARGEST_FACTORED_SUM;
    if (!(sum->factor = cs_arena_doubles(arena, (size_t)size * (iterates ? 1 : size)))) return CS_ENOMEM;
    if (iterates) {
        for (int i = 0; i < size; i++) sum->factor[i] = sum->diagonal[i] + sum->shift;
        return CS_OK;
    }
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
    enum { MOST_ITERATIONS = 5000 };
    int size = sum->d * sum->d, iterations = 0;
    if (sum->d <= CS_LARGEST_FACTORED_SUM) {
        cs_cholesky_solve(size, sum->factor, 1, C);
        return CS_OK;
    }
    double *given = sum->work + size;
    cs_copy(size, C, given);
    CS_TRY(cs_cg(arena, &(cs_definite_operator){size, sum, apply, sum->factor}, given, sum->reduction,
                 MOST_ITERATIONS, C, &iterations));
    return iterations < MOST_ITERATIONS ? CS_OK : CS_ENOCONVERGE;
}
