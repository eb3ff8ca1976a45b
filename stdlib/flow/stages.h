/* Passes that carry the samples themselves, through any network. */
#pragma once

#include "flow/network.h"

/* As cs_network_pass. */
cs_status cs_stages_pass(cs_arena *arena, const cs_network *network, const double *weights,
                         const cs_samples *samples, double *data_cost, const cs_pull *pull);

/* out (d × count) = X_T. The samples need no Z. */
cs_status cs_network_predict(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, double *out);

/* The states and costates at the layers + 1 ends of the layers: d × count each, one after another. */
cs_status cs_network_trajectory(cs_arena *arena, const cs_network *network, const double *weights,
                                const cs_samples *samples, double *X, double *Y);

/* out (d × count) = σ(A X + b), for the weights of one layer. */
void cs_layer_velocity(const cs_network *network, const double *layer, int count, const double *X,
                       double *out);
