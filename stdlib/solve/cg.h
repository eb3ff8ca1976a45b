/* Conjugate gradients for a symmetric positive definite operator. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    size_t size;
    void *context;
    cs_status (*apply)(void *context, const double *v, double *out);
    const double *diagonal; /* positive, and near the operator's own: the preconditioner. May be null. */
} cs_definite_operator;

/* Solves A x = b from x = 0, until the preconditioned residual has shrunk by `reduction`, the iterations run
 * out, or a direction has no positive curvature. Adds its iterations to *iterations. */
cs_status cs_cg(cs_arena *arena, const cs_definite_operator *A, const double *b, double reduction,
                int max_iterations, double *x, int *iterations);
