/* The unknowns move each Φ_k to (I + W_k) Φ_k. The data term is then quadratic in the last W, and can be
 * scaled away exactly, so that a small μ is no harder than a large one. The coordinates go stale as the chain
 * moves, so L-BFGS runs in legs. */
#include "critical/descent.h"

#include <limits.h>
#include <math.h>

#include "critical/equation.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "solve/lbfgs.h"

enum { LEGS_PER_STAGE = 3, ROUGH_LEGS = 8, POLISHING_LEGS = 10, SETTLING_LEGS = 13, MEMORY = 8 };
/* Gradients at which a descent stops, for each unit of the square root of the energy. */
constexpr double rough_gradient = 2e-3;
constexpr double polished_gradient = 5e-5;
constexpr double settled_gradient = 2e-7;
/* A descent starts at no smaller a μ than this, relative to the data's curvature, so that the end of the path
 * does not outrun the rest. */
constexpr double first_mu = 0.01;
constexpr double mu_ratio = 10;

typedef struct {
    cs_arena *arena;
    cs_problem problem;
    cs_chain *base, moved;
    double length;     /* of a unit step in z */
    double *softening; /* (I + F Σ Fᵀ / μ)^−½ − I */
    double *P, *Pinv;  /* I + W_k and its inverse, for k = 1 … layers */
    double *z, *first, *second, *third;
    int *pivots;
    double energy;
} descent;

static size_t matrix_size(const descent *run) { return (size_t)run->problem.d * run->problem.d; }

/* Applies the softening to the mean of the increments, which is what moves F. This map is its own adjoint. */
static void soften(const descent *run, double *increments) {
    int d = run->problem.d, layers = run->base->layers;
    size_t size = matrix_size(run);
    cs_zero(size, run->first);
    for (int k = 0; k < layers; k++)
        cs_combine(size, 1, run->first, 1.0 / layers, increments + k * size, run->first);
    cs_multiply(d, run->first, run->softening, run->second);
    double scale = run->length / sqrt(layers);
    for (int k = 0; k < layers; k++)
        cs_combine(size, scale, increments + k * size, scale, run->second, increments + k * size);
}

/* CS_EOVERFLOW for a step that has crossed a singular matrix. */
static cs_status invert(const descent *run, const double *P, double *inverse) {
    int d = run->problem.d;
    bool positive = true;
    cs_copy(matrix_size(run), P, run->first);
    if (!cs_finite(matrix_size(run), P) || cs_lu(d, run->first, run->pivots) != CS_OK) return CS_EOVERFLOW;
    for (int i = 0; i < d; i++)
        positive ^= (run->first[(size_t)i * (d + 1)] < 0) != (run->pivots[i] != i + 1);
    cs_identity(d, inverse);
    cs_lu_solve(d, run->first, run->pivots, d, inverse);
    return positive ? CS_OK : CS_EOVERFLOW;
}

static cs_status move_chain(descent *run, const double *z) {
    int d = run->problem.d, layers = run->base->layers;
    size_t size = matrix_size(run);
    cs_copy(size * layers, z, run->P);
    soften(run, run->P);
    cs_add_identity(d, 1, run->P);
    for (size_t at = 0; at < size * layers; at += size) {
        double *P = run->P + at, *Pinv = run->Pinv + at, *M = run->moved.M + at,
               *inverse = run->moved.inverses + at;
        if (at > 0) cs_combine(size, 1, P, 1, P - size, P);
        CS_TRY(invert(run, P, Pinv));
        cs_multiply(d, P, run->base->M + at, at > 0 ? run->first : M);
        cs_multiply(d, run->base->inverses + at, Pinv, at > 0 ? run->second : inverse);
        if (at == 0) continue;
        cs_multiply(d, run->first, Pinv - size, M);
        cs_multiply(d, P - size, run->second, inverse);
    }
    cs_multiply(d, run->P + (layers - 1) * size, run->base->F, run->moved.F);
    return CS_OK;
}

/* Adds a layer's energy, and its gradient with respect to δP P⁻¹ at its two ends. `before` is null for the
 * first. */
static void add_layer(descent *run, const double *M, const double *inverse, double *before, double *after) {
    int d = run->problem.d;
    size_t size = matrix_size(run);
    double weight = run->base->layers / 2.0, *gap = run->first, *inverse_gap = run->second;
    cs_copy(size, M, gap);
    cs_copy(size, inverse, inverse_gap);
    cs_add_identity(d, -1, gap);
    cs_add_identity(d, -1, inverse_gap);
    run->energy += weight / 2 * (cs_dot(size, gap, gap) + cs_dot(size, inverse_gap, inverse_gap));
    cs_gemm(CS_NT, d, d, d, weight, gap, M, 0, after);
    cs_gemm(CS_TN, d, d, d, -weight, inverse, inverse_gap, 1, after);
    if (!before) return;
    cs_gemm(CS_TN, d, d, d, -weight, M, gap, 1, before);
    cs_gemm(CS_NT, d, d, d, weight, inverse_gap, inverse, 1, before);
}

static cs_status evaluate(void *context, const double *z, double *value, double *gradient) {
    descent *run = context;
    int d = run->problem.d;
    size_t size = matrix_size(run), last = (run->base->layers - 1) * size;
    CS_TRY(move_chain(run, z));
    run->energy = 0;
    for (size_t at = 0; at <= last; at += size)
        add_layer(run, run->moved.M + at, run->moved.inverses + at, at > 0 ? gradient + at - size : nullptr,
                  gradient + at);
    double mu = run->problem.lambda;
    double merit = run->energy + cs_data_cost(&run->problem, run->moved.F, run->first, run->second) / mu;

    /* Each increment moves every later P. */
    cs_gemm(CS_NT, d, d, d, -1 / mu, run->second, run->base->F, 0, run->third);
    for (size_t at = last + size; at > 0;) {
        at -= size;
        cs_gemm(CS_NT, d, d, d, 1, gradient + at, run->Pinv + at, 1, run->third);
        cs_copy(size, run->third, gradient + at);
    }
    soften(run, gradient);
    *value = merit / (run->length * run->length);
    cs_scale(last + size, 1 / (run->length * run->length), gradient);
    return CS_OK;
}

static cs_status build_softening(descent *run) {
    int d = run->problem.d;
    double *vectors = run->second, *values = run->third;
    cs_multiply(d, run->base->F, run->problem.Sigma, run->first);
    cs_gemm(CS_NT, d, d, d, 1, run->first, run->base->F, 0, vectors);
    cs_status status = cs_eigh(run->arena, d, vectors, true, values);
    CS_TRY(status == CS_ENONFINITE ? CS_EOVERFLOW : status);
    for (size_t j = 0; j < (size_t)d; j++)
        cs_combine(d, 1 / sqrt(1 + fabs(values[j]) / run->problem.lambda) - 1, vectors + j * d, 0,
                   vectors + j * d, run->first + j * d);
    cs_gemm(CS_NT, d, d, d, 1, run->first, vectors, 0, run->softening);
    return CS_OK;
}

/* Runs legs until the gradient is small, or `legs` of them have run. */
static cs_status run_legs(descent *run, int legs, double tolerance) {
    cs_chain *chain = run->base;
    size_t size = matrix_size(run), length = size * chain->layers;
    double unused, *gradient = run->z + length;
    for (int leg = 0, iterations = 8; leg < legs; leg++) {
        CS_TRY(build_softening(run));
        run->length = 1;
        cs_zero(length, run->z);
        CS_TRY(evaluate(run, run->z, &unused, gradient));
        double slope = cs_norm(length, gradient), goal = tolerance * sqrt(run->energy + 1e-6);
        if (slope <= goal) break;

        run->length = slope / 2; /* the first trial is half a Newton step */
        cs_lbfgs_result result;
        CS_TRY(cs_lbfgs(&(cs_objective){(int)length, run, evaluate, nullptr},
                        &(cs_lbfgs_options){iterations, MEMORY, goal / 2 / run->length}, run->z, &result));
        if (result.iterations == 0) break;
        CS_TRY(evaluate(run, run->z, &unused, gradient));
        cs_copy(length, run->moved.M, chain->M);
        cs_copy(length, run->moved.inverses, chain->inverses);
        cs_copy(size, run->moved.F, chain->F);
        iterations += iterations / 2;
    }
    return CS_OK;
}

cs_status cs_descent_problem(cs_arena *arena, const cs_problem *problem, cs_problem *plain) {
    int d = problem->d;
    *plain = (cs_problem){d, problem->R, problem->Sigma, cs_unit_time_lambda(problem), 1, 0};
    if (problem->lambda > 0) return CS_OK;
    double *identity = cs_arena_doubles(arena, (size_t)d * d), *values = cs_arena_doubles(arena, d);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, d, d, problem->R, nullptr, values, nullptr));
    cs_identity(d, identity);
    plain->Sigma = identity;
    plain->lambda = 1e-5 * pow(fmin(values[d - 1], 1), 2);
    return CS_OK;
}

cs_status cs_chain_descend(cs_arena *arena, const cs_problem *plain, cs_descent_kind kind, cs_chain *chain) {
    CS_ARENA_SCOPE(arena);
    int d = plain->d;
    size_t size = (size_t)d * d, length = size * chain->layers;
    descent run = {arena, *plain, .base = chain};
    CS_TAKE_DOUBLES(arena, size, &run.softening, &run.first, &run.second, &run.third);
    run.P = cs_arena_doubles(arena, length);
    run.Pinv = cs_arena_doubles(arena, length);
    run.z = cs_arena_doubles(arena, 2 * length);
    run.pivots = cs_arena_ints(arena, d);
    CS_TRY(cs_chain_new(arena, d, chain->layers, &run.moved));
    if (length > INT_MAX) return CS_ENOMEM;
    if (kind == CS_POLISH) return run_legs(&run, POLISHING_LEGS, polished_gradient);
    if (kind == CS_SETTLE) return run_legs(&run, SETTLING_LEGS, settled_gradient);

    double mu = fmin(first_mu * cs_data_cost(plain, chain->F, run.first, run.second) / d, 1e100);
    for (run.problem.lambda = mu; run.problem.lambda > 2 * plain->lambda; run.problem.lambda /= mu_ratio)
        CS_TRY(run_legs(&run, LEGS_PER_STAGE, 10 * rough_gradient));
    run.problem.lambda = plain->lambda;
    return run_legs(&run, ROUGH_LEGS, rough_gradient);
}
