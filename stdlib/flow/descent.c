#include "flow/descent.h"

#include <math.h>

#include "core/cancel.h"
#include "flow/single.h"
#include "linalg/dense.h"

enum { STEPS_IN_BLOCK = 256 };
constexpr double variance_decay = 0.999;
constexpr double least_deviation = 1e-8;

static void adam(size_t size, const double *gradient, double rate, cs_descent *descent) {
    double steps = (double)descent->step + 1, decay = descent->momentum;
    double mean_scale = rate / (1 - pow(decay, steps)), variance_scale = 1 / (1 - pow(variance_decay, steps));
    double *mean = descent->velocity, *variance = descent->variance, *weights = descent->weights;
    _Pragma("omp simd") for (size_t i = 0; i < size; i++) {
        mean[i] = decay * mean[i] + (1 - decay) * gradient[i];
        variance[i] = variance_decay * variance[i] + (1 - variance_decay) * gradient[i] * gradient[i];
        weights[i] -= mean_scale * mean[i] / (sqrt(variance_scale * variance[i]) + least_deviation);
    }
}

static cs_status step(cs_arena *arena, const cs_network *network, const cs_samples *batch, double rate,
                      cs_descent *descent) {
    CS_ARENA_SCOPE(arena);
    size_t size = cs_network_size(network);
    cs_pull pull = {1 - rate * network->lambda, rate, descent->weights};
    if (descent->optimizer != CS_SGD) {
        pull = (cs_pull){network->lambda, -1, cs_arena_doubles(arena, size)};
        if (!pull.out) return CS_ENOMEM;
        cs_copy(size, descent->weights, pull.out);
    }
    double cost;
    cs_status status = cs_network_pass(arena, network, descent->weights, batch, &cost, &pull);
    if (status == CS_EOVERFLOW || (status == CS_OK && !(cost <= descent->ceiling))) return CS_EDIVERGED;
    CS_TRY(status);
    if (descent->optimizer == CS_ADAM) adam(size, pull.out, rate, descent);
    if (descent->optimizer == CS_MOMENTUM) {
        cs_combine(size, descent->momentum, descent->velocity, 1, pull.out, descent->velocity);
        cs_combine(size, 1, descent->weights, -rate, descent->velocity, descent->weights);
    }
    descent->data_costs += cost;
    descent->step++;
    return CS_OK;
}

/* One step for each sample. */
static cs_status single_steps(cs_arena *arena, const cs_network *network, const cs_samples *samples,
                              const double *rates, cs_descent *descent) {
    const cs_single_kernels *kernels =
        network->d <= CS_WIDEST_NARROW ? CS_DISPATCH(cs_narrow) : CS_DISPATCH(cs_wide);
    for (int done = 0; done < samples->count; done++) {
        cs_single_run run = {network, samples, rates, descent->ceiling, descent->weights, done, 0};
        CS_TRY(kernels->descend(arena, &run));
        descent->step += run.done - done;
        descent->data_costs += run.cost_sum;
        if ((done = run.done) == samples->count) break;
        size_t offset = (size_t)done * network->d;
        cs_samples one = {1, samples->X + offset, samples->Z + offset, 0};
        CS_TRY(step(arena, network, &one, rates[done], descent));
    }
    return CS_OK;
}

cs_status cs_descend(cs_arena *arena, const cs_network *network, cs_source *source, cs_descent *descent,
                     int count, const double *rates, double rate, double slope) {
    bool single = descent->batch == 1 && source->kind != CS_WHOLE && descent->optimizer == CS_SGD &&
                  cs_is_linear(network) && network->d <= CS_WIDEST_SINGLE;
    for (int done = 0, steps; done < count; done += steps) {
        CS_ARENA_SCOPE(arena);
        CS_TRY(cs_poll_cancel());
        steps = !single ? 1 : count - done < STEPS_IN_BLOCK ? count - done : STEPS_IN_BLOCK;
        double block_rates[STEPS_IN_BLOCK] = {};
        for (int i = 0; i < steps; i++) block_rates[i] = rates ? rates[done + i] : rate + (done + i) * slope;
        cs_samples drawn;
        CS_TRY(cs_source_draw(arena, source, network->d, steps * descent->batch, &drawn));
        CS_TRY(single ? single_steps(arena, network, &drawn, block_rates, descent)
                      : step(arena, network, &drawn, block_rates[0], descent));
    }
    return CS_OK;
}
