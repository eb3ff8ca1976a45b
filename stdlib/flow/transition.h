/* Passes through a linear network without biases that carry its transition matrix, so that their cost hardly
 * depends on the number of samples. Private to flow. */
#pragma once

#include "flow/network.h"

/* As cs_network_pass. */
cs_status cs_transition_pass(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, double *data_cost, const cs_pull *pull);
