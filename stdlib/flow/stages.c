#include "flow/stages.h"

#include "flow/layer_kernel.h"
#include "flow/tape.h"
#include "linalg/dense.h"

void cs_layer_velocity(const cs_network *network, const double *layer, int count, const double *X,
                       double *out) {
    cs_stage_affine(&(cs_tape){.network = network, .columns = count}, layer, X, out);
    CS_DISPATCH(cs_layer)->activate(network->activation, (size_t)network->d * count, out, nullptr, nullptr);
}

cs_status cs_stages_pass(cs_arena *arena, const cs_network *network, const double *weights,
                         const cs_samples *samples, double *data_cost, const cs_pull *pull) {
    CS_ARENA_SCOPE(arena);
    cs_tape tape;
    CS_TRY(cs_tape_open(arena, network, weights, samples->count, &tape));
    /* With one group, each layer's pull is spent while it is in the cache, and the next takes its place. */
    size_t count = samples->count, size = cs_layer_size(network),
           step = count > (size_t)tape.most_columns ? size : 0;
    double *totals = pull ? cs_arena_doubles(arena, size + step * (network->layers - 1)) : nullptr,
           squares = 0;
    if (pull && !totals) return CS_ENOMEM;
    for (size_t first = 0; first < count; first += tape.columns) {
        CS_TRY(cs_tape_forward(&tape, samples, first));
        squares += cs_dot(tape.block, tape.value.costate, tape.value.costate);
        size_t at = tape.stages * tape.block;
        for (int k = network->layers - 1; pull && k >= 0; k--) {
            double *total = totals + k * step, *out = pull->out + k * size;
            if (first == 0) cs_zero(size, total);
            at = cs_tape_layer_backward(&tape, k, at, total);
            if (first + tape.columns == count)
                cs_combine(size, pull->keep, pull->keep == 0 ? total : out,
                           pull->gain / cs_layer_step(network) / samples->count, total, out);
        }
    }
    *data_cost = squares / 2 / samples->count + samples->floor;
    return CS_OK;
}

cs_status cs_network_predict(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, double *out) {
    CS_ARENA_SCOPE(arena);
    cs_tape tape;
    CS_TRY(cs_tape_open(arena, network, weights, samples->count, &tape));
    for (size_t first = 0; first < (size_t)samples->count; first += tape.columns) {
        CS_TRY(cs_tape_forward(&tape, samples, first));
        cs_tape_read(&tape, tape.value.inputs + tape.stages * tape.block, out + first * network->d);
    }
    return cs_finite((size_t)network->d * samples->count, out) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_network_trajectory(cs_arena *arena, const cs_network *network, const double *weights,
                                const cs_samples *samples, double *X, double *Y) {
    CS_ARENA_SCOPE(arena);
    cs_tape tape;
    CS_TRY(cs_tape_open(arena, network, weights, samples->count, &tape));
    size_t entries = (size_t)network->d * samples->count, all = entries * (network->layers + 1);
    for (size_t first = 0; first < (size_t)samples->count; first += tape.columns) {
        CS_TRY(cs_tape_forward(&tape, samples, first));
        size_t at = tape.stages * tape.block;
        for (int k = network->layers; k >= 0; k--) {
            cs_tape_read(&tape, tape.value.inputs + at, X + k * entries + first * network->d);
            cs_tape_read(&tape, tape.value.costate, Y + k * entries + first * network->d);
            if (k > 0) at = cs_tape_layer_backward(&tape, k - 1, at, nullptr);
        }
    }
    return cs_finite(all, X) && cs_finite(all, Y) ? CS_OK : CS_EOVERFLOW;
}
