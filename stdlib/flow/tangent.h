/* Products with the Hessian of a network's cost. */
#pragma once

#include "flow/network.h"

/* out = the derivative of the gradient along each of `count` directions, exactly. They share one pass of the
 * samples themselves, so several at once are cheaper. */
cs_status cs_network_hessian(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, int count, const double *directions, double *out);
