#include "flow/landscape.h"

#include <math.h>

#include "core/random.h"
#include "flow/tangent.h"
#include "linalg/dense.h"
#include "solve/lbfgs.h"
#include "solve/newton.h"

enum { LBFGS_MEMORY = 20, POWER_ITERATIONS = 6 };

typedef struct {
    cs_arena *arena;
    const cs_landscape *landscape;
    const cs_minimize_options *options;
    double unit; /* the weights are unit · x */
} scaled_cost;

static cs_status evaluate_scaled(void *context, const double *x, double *value, double *gradient) {
    const scaled_cost *cost = context;
    const cs_landscape *at = cost->landscape;
    size_t size = cs_network_size(at->network);
    cs_combine(size, cost->unit, x, 0, x, at->weights);
    CS_TRY(cs_network_cost(cost->arena, at->network, at->weights, at->samples, value, gradient));
    cs_scale(size, cost->unit * cs_layer_step(at->network), gradient);
    return CS_OK;
}

static cs_status observe_scaled(void *context, const double *, double value, const double *, bool *stop) {
    const cs_minimize_options *options = ((const scaled_cost *)context)->options;
    return options->observe ? options->observe(options->context, value, stop) : CS_OK;
}

cs_status cs_landscape_minimize(cs_arena *arena, const cs_landscape *landscape,
                                const cs_minimize_options *options) {
    CS_ARENA_SCOPE(arena);
    size_t size = cs_network_size(landscape->network);
    scaled_cost cost = {arena, landscape, options,
                        options->first_step / sqrt(cs_layer_step(landscape->network))};
    double *x = cs_arena_doubles(arena, size);
    if (!x) return CS_ENOMEM;
    cs_combine(size, 1 / cost.unit, landscape->weights, 0, landscape->weights, x);
    cs_objective objective = {(int)size, &cost, evaluate_scaled, observe_scaled};
    cs_lbfgs_options limits = {options->max_iterations, LBFGS_MEMORY,
                               options->tolerance * options->first_step};
    cs_lbfgs_result result;
    cs_status status = cs_lbfgs(&objective, &limits, x, &result);
    cs_combine(size, cost.unit, x, 0, x, landscape->weights);
    return status;
}

static cs_status apply_to_block(void *context, cs_arena *arena, int count, const double *v, double *out) {
    const cs_landscape *at = context;
    return cs_network_hessian(arena, at->network, at->weights, at->samples, count, v, out);
}

static cs_status apply_hessian(void *context, cs_arena *arena, const double *v, double *out) {
    return apply_to_block(context, arena, 1, v, out);
}

/* A rough |H|, from the power method. */
static cs_status largest_curvature(cs_arena *arena, cs_landscape *landscape, double *largest) {
    CS_ARENA_SCOPE(arena);
    size_t size = cs_network_size(landscape->network);
    double *v = cs_arena_doubles(arena, size), *image = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_random random = cs_random_new(0, 0);
    cs_random_normal(&random, size, image);
    *largest = cs_norm(size, image);
    for (int i = 0; *largest > 0 && i < POWER_ITERATIONS; i++) {
        cs_combine(size, 1 / *largest, image, 0, image, v);
        CS_TRY(apply_hessian(landscape, arena, v, image));
        *largest = cs_norm(size, image);
    }
    return CS_OK;
}

/* The landscape comes first, so that apply_hessian takes either. */
typedef struct {
    cs_landscape latest;
    double curvature;
} gradient_system;

static cs_status evaluate_gradient(void *context, cs_arena *arena, const double *x, double *value,
                                   double *scale) {
    const gradient_system *system = context;
    const cs_landscape *at = &system->latest;
    size_t size = cs_network_size(at->network);
    double cost;
    cs_copy(size, x, at->weights);
    *scale = system->curvature * (cs_norm(size, x) + sqrt((double)size) / at->network->T);
    return cs_network_cost(arena, at->network, x, at->samples, &cost, value);
}

/* The Hessian is λI plus a part of low rank, so its inverse is taken to be a multiple of I. */
static cs_status keep_preconditioner(void *, cs_arena *) { return CS_OK; }

static void precondition(void *context, double *v) {
    const gradient_system *system = context;
    const cs_network *network = system->latest.network;
    cs_scale(cs_network_size(network), 1 / fmax(network->lambda, 1e-6 * system->curvature), v);
}

cs_status cs_landscape_newton(cs_arena *arena, const cs_landscape *landscape, int max_iterations) {
    CS_ARENA_SCOPE(arena);
    const cs_network *network = landscape->network;
    size_t size = cs_network_size(network);
    gradient_system context = {{network, landscape->samples, cs_arena_doubles(arena, size)}, 0};
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, landscape->weights, context.latest.weights);
    CS_TRY(largest_curvature(arena, &context.latest, &context.curvature));
    cs_system system = {.size = (int)size,
                        .context = &context,
                        .evaluate = evaluate_gradient,
                        .apply = apply_hessian,
                        .build_preconditioner = keep_preconditioner,
                        .precondition = precondition};
    cs_newton_options options = {.max_iterations = max_iterations,
                                 .longest_step = sqrt(network->layers) / network->T};
    cs_newton_result result;
    return cs_newton(arena, &system, &options, landscape->weights, &result);
}

cs_status cs_landscape_spectrum(cs_arena *arena, const cs_landscape *landscape, cs_spectrum_options options,
                                cs_spectrum *spectrum) {
    cs_landscape context = *landscape;
    double largest, lambda = landscape->network->lambda;
    CS_TRY(largest_curvature(arena, &context, &largest));
    double scale = lambda > 0 ? fmin(lambda, largest) : largest;
    options.zero = fmax(1e-6 * scale, 1e-12 * largest);
    options.tolerance = options.zero;
    cs_symmetric_operator hessian = {(int)cs_network_size(landscape->network), &context, apply_to_block,
                                     nullptr};
    return cs_lowest_spectrum(arena, &hessian, &options, spectrum);
}
