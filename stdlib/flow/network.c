#include "flow/network.h"

#include <math.h>

#include "flow/stages.h"
#include "flow/transition.h"
#include "linalg/dense.h"

/* Whether one d × d transition matrix is cheaper to carry through the layers than the samples are. */
static bool prefers_transition(const cs_network *network, const double *weights, int count) {
    if (!cs_is_linear(network)) return false;
    if ((network->scheme == CS_EULER ? 1.0 : 2.0) * count >= network->d) return true;
    /* A series needs more terms as the weights grow, and squaring hardly does. */
    return network->scheme == CS_EXACT &&
           cs_layer_step(network) * cs_norm(cs_network_size(network), weights) > 4 * sqrt(network->layers);
}

cs_status cs_network_pass(cs_arena *arena, const cs_network *network, const double *weights,
                          const cs_samples *samples, double *data_cost, const cs_pull *pull) {
    if (prefers_transition(network, weights, samples->count))
        return cs_transition_pass(arena, network, weights, samples, data_cost, pull);
    return cs_stages_pass(arena, network, weights, samples, data_cost, pull);
}

cs_status cs_network_cost(cs_arena *arena, const cs_network *network, const double *weights,
                          const cs_samples *samples, double *cost, double *gradient) {
    size_t size = cs_network_size(network);
    if (gradient) cs_copy(size, weights, gradient);
    cs_pull pull = {network->lambda, -1, gradient};
    CS_TRY(cs_network_pass(arena, network, weights, samples, cost, gradient ? &pull : nullptr));
    *cost += network->lambda / 2 * cs_layer_step(network) * cs_dot(size, weights, weights);
    return isfinite(*cost) && (!gradient || cs_finite(size, gradient)) ? CS_OK : CS_EOVERFLOW;
}
