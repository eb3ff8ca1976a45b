#include "solve/cg.h"

#include "core/cancel.h"
#include "linalg/dense.h"

/* Returns the squared norm of the residual, in the preconditioner's metric. */
static double precondition(const cs_definite_operator *A, const double *residual, double *out) {
    if (A->diagonal)
        for (size_t i = 0; i < A->size; i++) out[i] = residual[i] / A->diagonal[i];
    else
        cs_copy(A->size, residual, out);
    return cs_dot(A->size, residual, out);
}

cs_status cs_cg(cs_arena *arena, const cs_definite_operator *A, const double *b, double reduction,
                int max_iterations, double *x, int *iterations) {
    CS_ARENA_SCOPE(arena);
    size_t size = A->size;
    double *residual = cs_arena_doubles(arena, size), *direction = cs_arena_doubles(arena, size);
    double *image = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_zero(size, x);
    cs_copy(size, b, residual);
    double energy = precondition(A, residual, direction), enough = reduction * reduction * energy;
    for (int k = 0; k < max_iterations && energy > enough; k++) {
        CS_TRY(cs_poll_cancel());
        CS_TRY(A->apply(A->context, direction, image));
        ++*iterations;
        double curvature = cs_dot(size, direction, image), before = energy;
        if (!(curvature > 0)) break;
        cs_combine(size, 1, x, energy / curvature, direction, x);
        cs_combine(size, 1, residual, -energy / curvature, image, residual);
        energy = precondition(A, residual, image);
        cs_combine(size, 1, image, energy / before, direction, direction);
    }
    return CS_OK;
}
