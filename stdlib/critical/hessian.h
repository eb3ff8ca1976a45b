/* The stability of a critical point: the Hessian of the cost over all paths A_t, in unit time.
 * A perturbation is δA_t = e^{tK} B_t e^{−tK}, with B held at Gauss nodes. At 0⁺ the operator is the limit of
 * the Hessian over μ: the second variation of ½ ∫ |A_t|² among the paths that end at R. */
#pragma once

#include "critical/equation.h"
#include "solve/lanczos.h"

typedef struct {
    int wanted;
    bool want_directions;
    int extra_nodes; /* beyond the number that is chosen from X */
    const cs_progress *progress;
} cs_stability_options;

typedef struct {
    cs_spectrum spectrum; /* a vector is d² × nodes: B at each node, with ∫ |B_t|² dt = 1 */
    int nodes;
} cs_stability;

/* The result stays in the arena: the caller releases it. */
cs_status cs_point_stability(cs_arena *arena, const cs_problem *problem, const double *X,
                             const cs_stability_options *options, cs_stability *stability);

/* out = δA_t, for t in [0, 1], from one of those vectors. */
cs_status cs_direction_at(cs_arena *arena, int d, const double *X, int nodes, const double *vector, double t,
                          double *out);
