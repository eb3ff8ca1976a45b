/* Gauss–Legendre rules on [0, 1]. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* `count` nodes in rising order, and their weights. */
void cs_gauss_rule(int count, double *nodes, double *weights);

/* out (count × count): entry (i, j) is the integral from 0 to node i of the polynomial that is 1 at node j
 * and 0 at the others. */
cs_status cs_gauss_integrals(cs_arena *arena, int count, const double *nodes, const double *weights,
                             double *out);

/* out[j]: the value at t of that same polynomial. */
void cs_gauss_interpolants(int count, const double *nodes, const double *weights, double t, double *out);
