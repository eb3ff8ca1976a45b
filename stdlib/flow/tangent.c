#include "flow/tangent.h"

#include "core/cancel.h"
#include "flow/layer_kernel.h"
#include "flow/tape.h"
#include "linalg/dense.h"

/* The derivative of a finished tape along one direction of the weights. */
typedef struct {
    const cs_tape *tape;
    cs_track track;
    double *arguments; /* the tangent of A u + b at every stage; null without an activation */
    const double *direction;
    double *total;
} tangent;

static void stage_forward(const tangent *pass, int k, int j, size_t at) {
    const cs_tape *tape = pass->tape;
    size_t offset = k * cs_layer_size(tape->network);
    double *argument = pass->arguments ? pass->arguments + at : pass->track.rate;
    cs_stage_affine(tape, pass->direction + offset, tape->value.inputs + at, argument);
    cs_stage_apply(tape, false, tape->weights + offset, pass->track.inputs + at, 1, argument);
    if (pass->arguments)
        CS_DISPATCH(cs_layer)->multiply(tape->block, tape->slopes + at, argument, pass->track.rate);
    cs_stage_spend(tape, &tape->plans[k], j, at, &pass->track);
}

static void stage_backward(const tangent *pass, int k, int j, size_t at) {
    const cs_tape *tape = pass->tape;
    const cs_track *track = &pass->track;
    size_t offset = k * cs_layer_size(tape->network);
    cs_stage_gather(tape, &tape->plans[k], j, track);
    if (pass->arguments)
        CS_DISPATCH(cs_layer)->blend(tape->block, tape->slopes + at, tape->bends + at, pass->arguments + at,
                                     track->rate);
    cs_stage_add_outer(tape, track->rate, tape->value.inputs + at, true, pass->total + offset);
    cs_stage_add_outer(tape, tape->pulls + at, track->inputs + at, false, pass->total + offset);
    cs_stage_apply(tape, true, tape->weights + offset, track->rate, 0, track->stage_costate);
    cs_stage_apply(tape, true, pass->direction + offset, tape->pulls + at, 1, track->stage_costate);
    cs_stage_collect(tape, &tape->plans[k], j, track);
}

static cs_status there_and_back(const tangent *pass) {
    const cs_tape *tape = pass->tape;
    const cs_track *track = &pass->track;
    size_t at = 0;
    cs_zero(tape->block, track->inputs);
    for (int k = 0; k < tape->network->layers; k++) {
        CS_TRY(cs_poll_cancel());
        for (int step = 0; step < tape->plans[k].repeats; step++)
            for (int j = 0; j < tape->plans[k].stages; j++, at += tape->block) stage_forward(pass, k, j, at);
    }
    cs_combine(tape->block, -1, track->inputs + at, 0, track->inputs + at, track->costate);
    for (int k = tape->network->layers - 1; k >= 0; k--)
        for (int step = 0; step < tape->plans[k].repeats; step++)
            for (int j = tape->plans[k].stages - 1; j >= 0; j--)
                stage_backward(pass, k, j, at -= tape->block);
    return CS_OK;
}

cs_status cs_network_hessian(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, int count, const double *directions, double *out) {
    CS_ARENA_SCOPE(arena);
    cs_tape tape;
    CS_TRY(cs_tape_open(arena, network, weights, samples->count, &tape));
    tangent pass = {.tape = &tape, .track = cs_tape_take_track(arena, &tape)};
    size_t size = cs_network_size(network), length = tape.stages * network->d * tape.most_columns;
    tape.pulls = cs_arena_doubles(arena, length);
    if (tape.slopes) CS_TAKE_DOUBLES(arena, length, &tape.bends, &pass.arguments);
    if (arena->exhausted) return CS_ENOMEM;
    cs_zero(size * count, out);
    for (size_t first = 0; first < (size_t)samples->count; first += tape.columns) {
        CS_TRY(cs_tape_forward(&tape, samples, first));
        size_t at = tape.stages * tape.block;
        for (int k = network->layers - 1; k >= 0; k--) at = cs_tape_layer_backward(&tape, k, at, nullptr);
        for (size_t i = 0; i < (size_t)count; i++) {
            pass.direction = directions + i * size;
            pass.total = out + i * size;
            CS_TRY(there_and_back(&pass));
        }
    }
    cs_combine(size * count, network->lambda, directions, -1 / cs_layer_step(network) / samples->count, out,
               out);
    return cs_finite(size * count, out) ? CS_OK : CS_EOVERFLOW;
}
