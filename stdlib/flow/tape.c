#include "flow/tape.h"

#include <math.h>

#include "core/cancel.h"
#include "flow/layer_kernel.h"
#include "flow/series.h"
#include "linalg/dense.h"
#include "linalg/elementwise.h"

enum { MOST_REPEATS = 1024, NARROW = 8 };

static double lead(const cs_tape *tape, const cs_layer_plan *plan, int j) {
    if (j == plan->stages - 1) return 0;
    return plan->h * (tape->network->scheme == CS_RK4 ? (j == 2 ? 1 : 0.5) : 1.0 / (plan->stages - j));
}

static double share(const cs_tape *tape, const cs_layer_plan *plan, int j) {
    if (tape->network->scheme == CS_RK4) return plan->h / (j == 0 || j == 3 ? 6 : 3);
    return j == plan->stages - 1 ? plan->h : 0;
}

static cs_status plan_layer(const cs_network *network, const double *A, cs_layer_plan *plan) {
    *plan = (cs_layer_plan){cs_scheme_degree(network->scheme), 1, cs_layer_step(network)};
    if (network->scheme != CS_EXACT) return CS_OK;
    double norm = plan->h * cs_norm((size_t)network->d * network->d, A);
    if (!(norm <= MOST_REPEATS)) return CS_EOVERFLOW;
    plan->repeats = norm > 1 ? (int)ceil(norm) : 1;
    plan->h /= plan->repeats;
    norm /= plan->repeats;
    /* One more term serves a bias or a second derivative. */
    plan->stages = cs_series_degree(norm * norm, 1e-15) + 1;
    return CS_OK;
}

cs_track cs_tape_take_track(cs_arena *arena, const cs_tape *tape) {
    size_t block = (size_t)tape->network->d * tape->most_columns;
    cs_track track = {.inputs = cs_arena_doubles(arena, (tape->stages + 1) * block)};
    CS_TAKE_DOUBLES(arena, block, &track.rate, &track.costate, &track.stage_costate, &track.sum);
    return track;
}

cs_status cs_tape_open(cs_arena *arena, const cs_network *network, const double *weights, int count,
                       cs_tape *tape) {
    /* At middling widths smaller groups keep the tape in cache, and their products are still efficient. */
    int group = network->d >= NARROW && network->d <= 64 ? CS_SAMPLES_IN_GROUP / 4 : CS_SAMPLES_IN_GROUP;
    *tape = (cs_tape){.network = network,
                      .weights = weights,
                      .plans = cs_arena_take(arena, network->layers, sizeof *tape->plans),
                      .most_columns = count < group ? count : group,
                      .across = network->d < NARROW && count >= NARROW};
    if (!tape->plans) return CS_ENOMEM;
    for (int k = 0; k < network->layers; k++) {
        CS_TRY(plan_layer(network, weights + k * cs_layer_size(network), &tape->plans[k]));
        tape->stages += (size_t)tape->plans[k].stages * tape->plans[k].repeats;
    }
    tape->value = cs_tape_take_track(arena, tape);
    if (network->activation != CS_LINEAR)
        tape->slopes = cs_arena_doubles(arena, tape->stages * network->d * tape->most_columns);
    tape->ones = cs_arena_doubles(arena, tape->most_columns);
    if (arena->exhausted) return CS_ENOMEM;
    cs_fill(tape->most_columns, 1, tape->ones);
    return CS_OK;
}

void cs_tape_read(const cs_tape *tape, const double *block, double *out) {
    cs_transpose(tape->across ? tape->columns : 1, tape->across ? tape->network->d : (int)tape->block, block,
                 out);
}

static void write_block(const cs_tape *tape, const double *samples, double *block) {
    cs_transpose(tape->across ? tape->network->d : (int)tape->block, tape->across ? tape->columns : 1,
                 samples, block);
}

/* Then the set-up of a general product would cost more than its arithmetic. */
static bool is_tiny(const cs_tape *tape) { return tape->columns == 1 && tape->network->d <= 4; }

void cs_stage_apply(const cs_tape *tape, bool transposed, const double *A, const double *u, double keep,
                    double *out) {
    int d = tape->network->d;
    if (is_tiny(tape))
        for (int i = 0; i < d; i++) {
            double sum = keep == 0 ? 0 : keep * out[i];
            for (int j = 0; j < d; j++) sum += A[transposed ? j + i * d : i + j * d] * u[j];
            out[i] = sum;
        }
    else if (tape->across)
        cs_gemm(transposed ? CS_NN : CS_NT, tape->columns, d, d, 1, u, A, keep, out);
    else
        cs_gemm(transposed ? CS_TN : CS_NN, d, tape->columns, d, 1, A, u, keep, out);
}

void cs_stage_affine(const cs_tape *tape, const double *layer, const double *u, double *out) {
    int d = tape->network->d;
    const double *bias = layer + (size_t)d * d;
    if (tape->network->bias && tape->across)
        cs_expand((cs_operand){1, d, bias}, tape->columns, d, out);
    else if (tape->network->bias)
        cs_expand((cs_operand){d, 1, bias}, d, tape->columns, out);
    cs_stage_apply(tape, false, layer, u, tape->network->bias, out);
}

void cs_stage_add_outer(const cs_tape *tape, const double *rate, const double *u, bool whole, double *layer) {
    int d = tape->network->d;
    if (is_tiny(tape))
        for (int j = 0; j < d; j++)
            for (int i = 0; i < d; i++) layer[i + j * d] += rate[i] * u[j];
    else
        cs_gemm(tape->across ? CS_TN : CS_NT, d, d, tape->columns, 1, rate, u, 1, layer);
    if (whole && tape->network->bias)
        cs_gemm(tape->across ? CS_TN : CS_NN, d, 1, tape->columns, 1, rate, tape->ones, 1,
                layer + (size_t)d * d);
}

void cs_stage_spend(const cs_tape *tape, const cs_layer_plan *plan, int j, size_t at, const cs_track *on) {
    size_t block = tape->block;
    double *x = on->inputs + at - j * block, *next = x + plan->stages * block, part = share(tape, plan, j);
    if (j + 1 < plan->stages) cs_combine(block, 1, x, lead(tape, plan, j), on->rate, on->inputs + at + block);
    bool started = j > 0 && tape->network->scheme == CS_RK4;
    if (part != 0) cs_combine(block, 1, started ? next : x, part, on->rate, next);
}

void cs_stage_gather(const cs_tape *tape, const cs_layer_plan *plan, int j, const cs_track *on) {
    cs_combine(tape->block, share(tape, plan, j), on->costate, lead(tape, plan, j),
               j + 1 < plan->stages ? on->stage_costate : on->costate, on->rate);
}

void cs_stage_collect(const cs_tape *tape, const cs_layer_plan *plan, int j, const cs_track *on) {
    cs_combine(tape->block, 1, j + 1 < plan->stages ? on->sum : on->costate, 1, on->stage_costate,
               j > 0 ? on->sum : on->costate);
}

static void stage_forward(const cs_tape *tape, int k, int j, size_t at) {
    const cs_network *network = tape->network;
    const cs_track *value = &tape->value;
    cs_stage_affine(tape, tape->weights + k * cs_layer_size(network), value->inputs + at, value->rate);
    if (tape->slopes)
        CS_DISPATCH(cs_layer)->activate(network->activation, tape->block, value->rate, tape->slopes + at,
                                        tape->bends ? tape->bends + at : nullptr);
    cs_stage_spend(tape, &tape->plans[k], j, at, value);
}

cs_status cs_tape_forward(cs_tape *tape, const cs_samples *samples, size_t first) {
    size_t left = samples->count - first, d = tape->network->d, at = 0;
    const cs_track *value = &tape->value;
    tape->columns = left < (size_t)tape->most_columns ? (int)left : tape->most_columns;
    tape->block = d * tape->columns;
    write_block(tape, samples->X + first * d, value->inputs);
    for (int k = 0; k < tape->network->layers; k++) {
        CS_TRY(cs_poll_cancel());
        for (int step = 0; step < tape->plans[k].repeats; step++)
            for (int j = 0; j < tape->plans[k].stages; j++, at += tape->block) stage_forward(tape, k, j, at);
    }
    if (!samples->Z) return CS_OK;
    write_block(tape, samples->Z + first * d, value->costate);
    cs_combine(tape->block, 1, value->costate, -1, value->inputs + at, value->costate);
    return CS_OK;
}

static void stage_backward(const cs_tape *tape, int k, int j, size_t at, double *total) {
    const cs_track *value = &tape->value;
    const cs_layer_kernels *kernels = CS_DISPATCH(cs_layer);
    size_t offset = k * cs_layer_size(tape->network);
    cs_stage_gather(tape, &tape->plans[k], j, value);
    if (tape->bends) kernels->multiply(tape->block, value->rate, tape->bends + at, tape->bends + at);
    if (tape->slopes) kernels->multiply(tape->block, tape->slopes + at, value->rate, value->rate);
    if (tape->pulls) cs_copy(tape->block, value->rate, tape->pulls + at);
    cs_stage_apply(tape, true, tape->weights + offset, value->rate, 0, value->stage_costate);
    cs_stage_collect(tape, &tape->plans[k], j, value);
    if (total) cs_stage_add_outer(tape, value->rate, value->inputs + at, true, total);
}

size_t cs_tape_layer_backward(const cs_tape *tape, int k, size_t at, double *total) {
    for (int step = 0; step < tape->plans[k].repeats; step++)
        for (int j = tape->plans[k].stages - 1; j >= 0; j--)
            stage_backward(tape, k, j, at -= tape->block, total);
    return at;
}
