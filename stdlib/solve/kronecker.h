/* Solves shift Y + Σ A_i Y B_i = C for many right-hand sides C, where all are d × d, and each A_i and B_i is
 * symmetric and semidefinite. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int d, terms;
    const double *A, *B; /* the terms, one matrix after another */
    /* At large d the solver iterates, and shrinks the residual by `reduction`. That is fast if the sum is
     * near the operator that multiplies each entry by that of `diagonal` (d × d). */
    const double *diagonal;
    double shift, reduction;

    /* Set by cs_kronecker_prepare: */
    double *factor, *shifted_diagonal, *given, *work;
    bool is_factored;
} cs_kronecker_sum;

/* What it takes from the arena serves the solves; the caller releases it. */
cs_status cs_kronecker_prepare(cs_arena *arena, cs_kronecker_sum *sum);

/* Overwrites C with Y. */
cs_status cs_kronecker_solve(cs_arena *arena, cs_kronecker_sum *sum, double *C);
