/* Layers and states are kept transposed. Then no product in either direction has a transposed factor. */
#include "flow/transition.h"

#include "core/cancel.h"
#include "flow/series.h"
#include "linalg/dense.h"
#include "matfun/expm.h"

typedef struct {
    double *map;     /* the transpose of the layer's map */
    double *state;   /* the transpose of the transition matrix up to the layer's input */
    double *base;    /* hAᵀ */
    double *factors; /* for CS_RK4: the three inner factors of Horner's rule, innermost first */
    cs_expm_plan plan;
} layer_record;

enum { RK4_DEGREE = 4 };

static cs_status prepare(cs_arena *arena, const cs_network *network, const double *A, bool for_derivative,
                         layer_record *layer) {
    int d = network->d;
    size_t size = (size_t)d * d;
    layer->map = cs_arena_doubles(arena, size);
    layer->base = network->scheme == CS_EULER ? layer->map : cs_arena_doubles(arena, size);
    if (network->scheme == CS_RK4) layer->factors = cs_arena_doubles(arena, (RK4_DEGREE - 1) * size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_transpose_scaled(d, d, cs_layer_step(network), A, layer->base);
    if (network->scheme == CS_EXACT) {
        cs_status status = for_derivative ? cs_expm_prepare(arena, d, layer->base, layer->map, &layer->plan)
                                          : cs_expm(arena, d, layer->base, layer->map);
        return status == CS_ENONFINITE ? CS_EOVERFLOW : status;
    }
    if (network->scheme == CS_RK4) {
        double *factor = layer->factors;
        cs_combine(size, cs_reciprocal[RK4_DEGREE], layer->base, 0, layer->base, factor);
        for (int j = RK4_DEGREE - 1; j > 0; j--, factor += size) {
            cs_add_identity(d, 1, factor);
            cs_gemm(CS_NN, d, d, d, cs_reciprocal[j], layer->base, factor, 0,
                    j > 1 ? factor + size : layer->map);
        }
    }
    cs_add_identity(d, 1, layer->map);
    return CS_OK;
}

/* The derivative of the layer's map along `direction`, into work. work holds two matrices. */
static cs_status differentiate(cs_arena *arena, const cs_network *network, const layer_record *layer,
                               const double *direction, double *work) {
    if (network->scheme == CS_EXACT) return cs_expm_derivative(arena, &layer->plan, 1, direction, work);
    int d = network->d;
    size_t size = (size_t)d * d;
    const double *factor = layer->factors;
    cs_combine(size, cs_reciprocal[RK4_DEGREE], direction, 0, direction, work + size);
    for (int j = RK4_DEGREE - 1; j > 0; j--, factor += size) {
        double *inner = work + j % 2 * size, *outer = work + (j - 1) % 2 * size;
        cs_gemm(CS_NN, d, d, d, cs_reciprocal[j], direction, factor, 0, outer);
        cs_gemm(CS_NN, d, d, d, cs_reciprocal[j], layer->base, inner, 1, outer);
    }
    return CS_OK;
}

/* Y is the costate at the end, followed by room for three more matrices. */
static cs_status pull_back(cs_arena *arena, const cs_network *network, const layer_record *layers, double *Y,
                           const cs_pull *pull) {
    int d = network->d;
    size_t size = (size_t)d * d;
    double *spare = Y + size, *work = Y + 2 * size;
    for (int k = network->layers - 1; k >= 0; k--) {
        CS_TRY(cs_poll_cancel());
        double *out = pull->out + k * size;
        if (network->scheme == CS_EULER) {
            cs_gemm(CS_NN, d, d, d, pull->gain, Y, layers[k].state, pull->keep, out);
        } else {
            cs_multiply(d, Y, layers[k].state, spare);
            CS_TRY(differentiate(arena, network, &layers[k], spare, work));
            cs_combine(size, pull->keep, pull->keep == 0 ? work : out, pull->gain, work, out);
        }
        if (k > 0) cs_multiply(d, layers[k].map, Y, spare);
        double *earlier = spare;
        spare = Y;
        Y = earlier;
    }
    return CS_OK;
}

/* Returns the data's cost, and writes Y = E[(Z − ΦX) Xᵀ] unless that is null. Taking the error first, and not
 * the moments, leaves nothing to cancel. */
static double compare(int d, const double *transition, const cs_samples *samples, double *error, double *Y) {
    double squares = 0;
    for (int first = 0, count; first < samples->count; first += count) {
        count = cs_group_size(first, samples->count);
        const double *X = samples->X + (size_t)first * d;
        cs_copy((size_t)d * count, samples->Z + (size_t)first * d, error);
        cs_gemm(CS_NN, d, count, d, -1, transition, X, 1, error);
        squares += cs_dot((size_t)d * count, error, error);
        if (Y) cs_gemm(CS_NT, d, d, count, 1.0 / samples->count, error, X, first > 0, Y);
    }
    return squares / 2 / samples->count + samples->floor;
}

cs_status cs_transition_pass(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, double *data_cost, const cs_pull *pull) {
    CS_ARENA_SCOPE(arena);
    int d = network->d;
    size_t size = (size_t)d * d;
    layer_record *layers = cs_arena_take(arena, network->layers, sizeof *layers);
    /* Without a backward pass, two states take turns. */
    size_t kept = pull ? (size_t)network->layers + 1 : 2;
    double *states = cs_arena_doubles(arena, kept * size), *state = states;
    double *error = cs_arena_doubles(arena, (size_t)d * CS_SAMPLES_IN_GROUP),
           *Y = cs_arena_doubles(arena, 4 * size);
    if (arena->exhausted) return CS_ENOMEM;

    cs_identity(d, state);
    for (int k = 0; k < network->layers; k++) {
        CS_TRY(cs_poll_cancel());
        cs_arena_mark before = cs_arena_here(arena);
        CS_TRY(prepare(arena, network, weights + k * size, pull != nullptr, &layers[k]));
        layers[k].state = state;
        state = state + size == states + kept * size ? states : state + size;
        cs_multiply(d, layers[k].state, layers[k].map, state);
        if (!pull) cs_arena_release(&before);
    }
    cs_transpose(d, d, state, Y + size);
    *data_cost = compare(d, Y + size, samples, error, pull ? Y : nullptr);
    return pull ? pull_back(arena, network, layers, Y, pull) : CS_OK;
}
