/* Every scheme is a Runge–Kutta method in which a stage looks only at the one before it:
 *     u₀ = x,    k_j = σ(A u_j + b),    u_{j+1} = x + h lead_j k_j,    next x = x + h Σ share_j k_j.
 * Horner's rule for the exponential has that form too. A Hessian product runs a tangent beside each pass. */
#include "flow/stages.h"

#include <math.h>

#include "core/cancel.h"
#include "flow/layer_kernel.h"
#include "flow/series.h"
#include "linalg/dense.h"

enum { MOST_REPEATS = 1024 };

/* A layer is `repeats` steps of length h, each of `stages` stages. */
typedef struct {
    int stages, repeats;
    double h;
} layer_plan;

/* What the value and its tangent each need. Every array is made of blocks of d × columns. */
typedef struct {
    double *inputs; /* u for every stage in turn, and last the output */
    double *rate;   /* k on the way forward; on the way back, the costate of A u + b */
    double *costate, *stage_costate, *sum;
} track;

typedef struct {
    const cs_network *network;
    const double *weights, *direction; /* no direction, no tangent */
    layer_plan *plans;
    size_t stages;
    int most_columns, columns;
    size_t block;
    track value, tangent;
    double *ones;           /* one for each column */
    double *slopes, *bends; /* for every stage: σ′, and σ″ times the tangent of its argument */
} tape;

static double lead(const tape *pass, const layer_plan *plan, int j) {
    if (j == plan->stages - 1) return 0;
    return plan->h * (pass->network->scheme == CS_RK4 ? (j == 2 ? 1 : 0.5) : 1.0 / (plan->stages - j));
}

static double share(const tape *pass, const layer_plan *plan, int j) {
    if (pass->network->scheme == CS_RK4) return plan->h / (j == 0 || j == 3 ? 6 : 3);
    return j == plan->stages - 1 ? plan->h : 0;
}

static cs_status plan_layer(const cs_network *network, const double *A, layer_plan *plan) {
    *plan = (layer_plan){cs_scheme_degree(network->scheme), 1, cs_layer_step(network)};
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

static track take_track(cs_arena *arena, size_t stages, size_t block) {
    return (track){cs_arena_doubles(arena, (stages + 1) * block), cs_arena_doubles(arena, block),
                   cs_arena_doubles(arena, block), cs_arena_doubles(arena, block),
                   cs_arena_doubles(arena, block)};
}

/* At middling widths smaller groups keep the tape in cache, and their products are still efficient. */
static cs_status open_tape(cs_arena *arena, int count, tape *pass) {
    const cs_network *network = pass->network;
    if (!(pass->plans = cs_arena_take(arena, network->layers, sizeof *pass->plans))) return CS_ENOMEM;
    for (int k = 0; k < network->layers; k++) {
        CS_TRY(plan_layer(network, pass->weights + k * cs_layer_size(network), &pass->plans[k]));
        pass->stages += (size_t)pass->plans[k].stages * pass->plans[k].repeats;
    }
    int group = network->d > 4 && network->d <= 64 ? CS_SAMPLES_IN_GROUP / 4 : CS_SAMPLES_IN_GROUP;
    pass->most_columns = count < group ? count : group;
    size_t block = (size_t)network->d * pass->most_columns;
    pass->value = take_track(arena, pass->stages, block);
    if (pass->direction) pass->tangent = take_track(arena, pass->stages, block);
    if (network->activation != CS_LINEAR) {
        pass->slopes = cs_arena_doubles(arena, pass->stages * block);
        if (pass->direction) pass->bends = cs_arena_doubles(arena, pass->stages * block);
    }
    pass->ones = cs_arena_doubles(arena, pass->most_columns);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < pass->most_columns; i++) pass->ones[i] = 1;
    return CS_OK;
}

/* out = A u + b */
static void affine(const cs_network *network, const double *layer, int columns, const double *u,
                   double *out) {
    int d = network->d;
    if (network->bias) {
        size_t filled = d, entries = (size_t)d * columns;
        cs_copy(d, layer + (size_t)d * d, out);
        for (; filled < entries; filled *= 2)
            cs_copy(filled < entries - filled ? filled : entries - filled, out, out + filled);
    }
    cs_gemm(CS_NN, d, columns, d, 1, layer, u, network->bias, out);
}

void cs_layer_velocity(const cs_network *network, const double *layer, int count, const double *X,
                       double *out) {
    affine(network, layer, count, X, out);
    CS_DISPATCH(cs_layer)->activate(network->activation, (size_t)network->d * count, out, NULL, NULL);
}

static void multiply_entries(size_t count, const double *factors, double *x) {
    CS_DISPATCH(cs_layer)->multiply(count, factors, x);
}

/* Spends stage j's rate on the next stage's input and on the step's output. `at` is where the stage is. */
static void spend_rate(const tape *pass, const layer_plan *plan, int j, size_t at, const track *on) {
    size_t block = pass->block;
    double *x = on->inputs + at - j * block, *next = x + plan->stages * block, part = share(pass, plan, j);
    if (j + 1 < plan->stages) cs_combine(block, 1, x, lead(pass, plan, j), on->rate, on->inputs + at + block);
    bool started = j > 0 && pass->network->scheme == CS_RK4;
    if (part != 0) cs_combine(block, 1, started ? next : x, part, on->rate, next);
}

static void stage_forward(const tape *pass, int k, int j, size_t at) {
    const cs_network *network = pass->network;
    const track *value = &pass->value, *tangent = &pass->tangent;
    size_t offset = k * cs_layer_size(network);
    affine(network, pass->weights + offset, pass->columns, value->inputs + at, value->rate);
    if (pass->slopes)
        CS_DISPATCH(cs_layer)->activate(network->activation, pass->block, value->rate, pass->slopes + at,
                                        pass->bends ? pass->bends + at : NULL);
    spend_rate(pass, &pass->plans[k], j, at, value);
    if (!pass->direction) return;
    affine(network, pass->direction + offset, pass->columns, value->inputs + at, tangent->rate);
    cs_gemm(CS_NN, network->d, pass->columns, network->d, 1, pass->weights + offset, tangent->inputs + at, 1,
            tangent->rate);
    if (pass->slopes) {
        multiply_entries(pass->block, tangent->rate, pass->bends + at);
        multiply_entries(pass->block, pass->slopes + at, tangent->rate);
    }
    spend_rate(pass, &pass->plans[k], j, at, tangent);
}

/* Carries the group of samples that starts at `first` to the output, and sets the costates there. */
static cs_status forward(tape *pass, const cs_samples *samples, size_t first) {
    size_t left = samples->count - first, d = pass->network->d, at = 0;
    pass->columns = left < (size_t)pass->most_columns ? (int)left : pass->most_columns;
    size_t block = pass->block = d * pass->columns;
    cs_copy(block, samples->X + first * d, pass->value.inputs);
    if (pass->direction) cs_zero(block, pass->tangent.inputs);
    for (int k = 0; k < pass->network->layers; k++) {
        CS_TRY(cs_poll_cancel());
        for (int step = 0; step < pass->plans[k].repeats; step++)
            for (int j = 0; j < pass->plans[k].stages; j++, at += block) stage_forward(pass, k, j, at);
    }
    if (samples->Z)
        cs_combine(block, 1, samples->Z + first * d, -1, pass->value.inputs + at, pass->value.costate);
    if (pass->direction)
        cs_combine(block, -1, pass->tangent.inputs + at, 0, pass->tangent.inputs + at, pass->tangent.costate);
    return CS_OK;
}

/* The adjoint of spend_rate. */
static void gather_rate(const tape *pass, const layer_plan *plan, int j, const track *on) {
    cs_combine(pass->block, share(pass, plan, j), on->costate, lead(pass, plan, j),
               j + 1 < plan->stages ? on->stage_costate : on->costate, on->rate);
}

/* Adds a stage's costate to that of the step's input, which replaces the output's after the last of them. */
static void collect_costate(const tape *pass, const layer_plan *plan, int j, const track *on) {
    cs_combine(pass->block, 1, j + 1 < plan->stages ? on->sum : on->costate, 1, on->stage_costate,
               j > 0 ? on->sum : on->costate);
}

/* The adjoint of affine: layer += [rate uᵀ, rate 1] */
static void add_outer(const tape *pass, const double *rate, const double *u, double *layer) {
    int d = pass->network->d;
    cs_gemm(CS_NT, d, d, pass->columns, 1, rate, u, 1, layer);
    if (pass->network->bias)
        cs_gemm(CS_NN, d, 1, pass->columns, 1, rate, pass->ones, 1, layer + (size_t)d * d);
}

static void stage_backward(const tape *pass, int k, int j, size_t at, double *total) {
    const track *value = &pass->value, *tangent = &pass->tangent;
    const layer_plan *plan = &pass->plans[k];
    int d = pass->network->d, columns = pass->columns;
    size_t offset = k * cs_layer_size(pass->network);
    gather_rate(pass, plan, j, value);
    if (pass->direction) gather_rate(pass, plan, j, tangent);
    if (pass->bends) {
        multiply_entries(pass->block, pass->slopes + at, tangent->rate);
        multiply_entries(pass->block, value->rate, pass->bends + at);
        cs_combine(pass->block, 1, tangent->rate, 1, pass->bends + at, tangent->rate);
    }
    if (pass->slopes) multiply_entries(pass->block, pass->slopes + at, value->rate);
    cs_gemm(CS_TN, d, columns, d, 1, pass->weights + offset, value->rate, 0, value->stage_costate);
    collect_costate(pass, plan, j, value);
    if (total)
        add_outer(pass, pass->direction ? tangent->rate : value->rate, value->inputs + at, total + offset);
    if (!pass->direction) return;
    cs_gemm(CS_NT, d, d, columns, 1, value->rate, tangent->inputs + at, 1, total + offset);
    cs_gemm(CS_TN, d, columns, d, 1, pass->weights + offset, tangent->rate, 0, tangent->stage_costate);
    cs_gemm(CS_TN, d, columns, d, 1, pass->direction + offset, value->rate, 1, tangent->stage_costate);
    collect_costate(pass, plan, j, tangent);
}

/* Goes back through layer k, whose stages end at `at`, and returns where they start. */
static size_t layer_backward(const tape *pass, int k, size_t at, double *total) {
    for (int step = 0; step < pass->plans[k].repeats; step++)
        for (int j = pass->plans[k].stages - 1; j >= 0; j--)
            stage_backward(pass, k, j, at -= pass->block, total);
    return at;
}

/* With a direction, the pull is that of the tangent. */
static cs_status sweep(cs_arena *arena, tape *pass, const cs_samples *samples, double *data_cost,
                       const cs_pull *pull) {
    CS_ARENA_SCOPE(arena);
    size_t size = cs_network_size(pass->network);
    double *total = pull ? cs_arena_doubles(arena, size) : NULL, squares = 0;
    if (pull && !total) return CS_ENOMEM;
    CS_TRY(open_tape(arena, samples->count, pass));
    if (pull) cs_zero(size, total);
    for (size_t first = 0; first < (size_t)samples->count; first += pass->columns) {
        CS_TRY(forward(pass, samples, first));
        squares += cs_dot(pass->block, pass->value.costate, pass->value.costate);
        size_t at = pass->stages * pass->block;
        for (int k = pass->network->layers - 1; pull && k >= 0; k--) at = layer_backward(pass, k, at, total);
    }
    *data_cost = squares / 2 / samples->count + samples->floor;
    if (pull)
        cs_combine(size, pull->keep, pull->keep == 0 ? total : pull->out,
                   pull->gain / cs_layer_step(pass->network) / samples->count, total, pull->out);
    return CS_OK;
}

cs_status cs_stages_pass(cs_arena *arena, const cs_network *network, const double *weights,
                         const cs_samples *samples, double *data_cost, const cs_pull *pull) {
    return sweep(arena, &(tape){.network = network, .weights = weights}, samples, data_cost, pull);
}

cs_status cs_network_hessian(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, const double *direction, double *out) {
    double data_cost;
    cs_copy(cs_network_size(network), direction, out);
    CS_TRY(sweep(arena, &(tape){.network = network, .weights = weights, .direction = direction}, samples,
                 &data_cost, &(cs_pull){network->lambda, -1, out}));
    return cs_finite(cs_network_size(network), out) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_network_predict(cs_arena *arena, const cs_network *network, const double *weights,
                             const cs_samples *samples, double *out) {
    CS_ARENA_SCOPE(arena);
    tape pass = {.network = network, .weights = weights};
    CS_TRY(open_tape(arena, samples->count, &pass));
    for (size_t first = 0; first < (size_t)samples->count; first += pass.columns) {
        CS_TRY(forward(&pass, samples, first));
        cs_copy(pass.block, pass.value.inputs + pass.stages * pass.block, out + first * network->d);
    }
    return cs_finite((size_t)network->d * samples->count, out) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_network_trajectory(cs_arena *arena, const cs_network *network, const double *weights,
                                const cs_samples *samples, double *X, double *Y) {
    CS_ARENA_SCOPE(arena);
    tape pass = {.network = network, .weights = weights};
    CS_TRY(open_tape(arena, samples->count, &pass));
    size_t entries = (size_t)network->d * samples->count, all = entries * (network->layers + 1);
    for (size_t first = 0; first < (size_t)samples->count; first += pass.columns) {
        CS_TRY(forward(&pass, samples, first));
        size_t at = pass.stages * pass.block;
        for (int k = network->layers; k >= 0; k--) {
            cs_copy(pass.block, pass.value.inputs + at, X + k * entries + first * network->d);
            cs_copy(pass.block, pass.value.costate, Y + k * entries + first * network->d);
            if (k > 0) at = layer_backward(&pass, k - 1, at, NULL);
        }
    }
    return cs_finite(all, X) && cs_finite(all, Y) ? CS_OK : CS_EOVERFLOW;
}
