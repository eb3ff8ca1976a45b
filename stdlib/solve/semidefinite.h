/* The minimum of a strictly convex quadratic over the positive semidefinite matrices, by semismooth Newton
 * steps on its forward-backward envelope (Patrinos and Bemporad 2013): one eigendecomposition a step. */
#pragma once

#include "core/progress.h"
#include "solve/cg.h"

/* f(W) = ½⟨W, H W⟩ − ⟨linear, W⟩ + a constant, for symmetric n × n W. Scale W so that H's diagonal is even.
 */
typedef struct {
    int n;
    cs_definite_operator hessian; /* its diagonal is required */
    const double *linear;
    const double
        *floor; /* positive entries with ⟨W, H W⟩ >= Σ floor W²; the diagonal itself if that is all of H */
    /* The gap that is small enough at this W. */
    double (*goal)(void *context, const double *W);
} cs_quadratic;

typedef struct {
    double gap; /* f(W) is no further than this above the minimum */
    int iterations, products;
} cs_certificate;

/* Moves W from any symmetric start to the best semidefinite point that it finds. The caller judges the gap.
 */
cs_status cs_minimize_semidefinite(cs_arena *arena, const cs_quadratic *f, const cs_progress *progress,
                                   double *W, cs_certificate *certificate);
