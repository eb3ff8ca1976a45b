/* Solves shift Y + Σ A_i Y B_i = C for many right-hand sides C, where all are d × d, and each A_i and B_i is
 * symmetric and semidefinite. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int d, terms;
    const double *A, *B; /* the terms, one matrix after another */
    /* Above CS_LARGEST_FACTORED_SUM the solver iterates. It needs the sum to be near the operator that
     * multiplies each entry by that of `diagonal` (d × d), and shrinks the residual by `reduction`. */
    const double *diagonal;
    double shift, reduction;

    double *factor, *work; /* set by cs_kronecker_prepare */
} cs_kronecker_sum;

/* The Cholesky factor has d⁴ entries. */
enum { CS_LARGEST_FACTORED_SUM = 32 };

/* What it takes from the arena serves the solves; the caller releases it. */
cs_status cs_kronecker_prepare(cs_arena *arena, cs_kronecker_sum *sum);

/* Overwrites C with Y. */
cs_status cs_kronecker_solve(cs_arena *arena, cs_kronecker_sum *sum, double *C);
