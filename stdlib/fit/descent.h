/* A local minimum of the loss + λ/2 |Z − I|² within a family, by rounds of L-BFGS. Each round anchors the
 * family afresh, and scales its parameters by their curvature. */
#pragma once

#include "core/progress.h"
#include "fit/family.h"

typedef struct {
    int max_iterations;
    bool polish; /* go on with Newton steps, past where rounding hides the fall of the cost */
    const cs_progress *progress;
} cs_descent_options;

typedef struct {
    double cost;
    double slope; /* the norm of the gradient by the family's parameters, which a lateral fit has scaled */
    int iterations;
    bool converged;
    bool unbounded; /* it stopped on its way to the family's edge, once the cost had all but settled */
} cs_descent;

/* The caller sets the member's arena, problem, family, low, high, hidden, Z and outside; the last two are the
 * start, and then the result. */
cs_status cs_fit_descend(cs_member *member, const cs_descent_options *options, cs_descent *result);
