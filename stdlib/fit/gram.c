#include "fit/gram.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/triangle.h"

enum { MOST_PRODUCTS = 20000 };

/* The loss in the balanced unknown D W D, where D⁴ = S⁴ + λ. For one pair, its Hessian multiplies each entry
 * by a weight in (0, 1]. */
typedef struct {
    const cs_fit_problem *problem;
    cs_quadratic quadratic;
    double *scales;  /* D_i D_j */
    double *weights; /* the Hessian's diagonal */
    double *penalty; /* the penalty's part of it */
    double *linear, *plain, *half, *similarity;
} balanced_loss;

/* similarity = XᵀWX */
static void predict(const balanced_loss *loss, const cs_fit_pair *pair, const double *W) {
    cs_congruence(loss->problem->n, pair->size, pair->inputs, W, loss->half, loss->similarity);
}

/* out += X similarity Xᵀ */
static void add_adjoint(const balanced_loss *loss, const cs_fit_pair *pair, const double *similarity,
                        double *out) {
    int n = loss->problem->n;
    if (loss->problem->count == 1) {
        for (size_t j = 0; j < (size_t)n; j++)
            for (size_t i = 0; i < (size_t)n; i++)
                out[i + j * n] +=
                    pair->inputs[i * (n + 1)] * pair->inputs[j * (n + 1)] * similarity[i + j * n];
        return;
    }
    cs_gemm(CS_NN, n, pair->size, pair->size, 1, pair->inputs, similarity, 0, loss->half);
    cs_gemm(CS_NT, n, n, pair->size, 1, loss->half, pair->inputs, 1, out);
}

static void unbalance(const balanced_loss *loss, const double *balanced, double *W) {
    for (size_t i = 0; i < loss->quadratic.hessian.size; i++) W[i] = balanced[i] / loss->scales[i];
}

static cs_status apply_hessian(void *context, const double *v, double *out) {
    const balanced_loss *loss = context;
    const cs_fit_problem *problem = loss->problem;
    size_t size = loss->quadratic.hessian.size;
    if (problem->count == 1) {
        for (size_t i = 0; i < size; i++) out[i] = loss->weights[i] * v[i];
        return CS_OK;
    }
    unbalance(loss, v, loss->plain);
    cs_combine(size, problem->lambda, loss->plain, 0, loss->plain, out);
    for (int k = 0; k < problem->count; k++) {
        predict(loss, &problem->pairs[k], loss->plain);
        add_adjoint(loss, &problem->pairs[k], loss->similarity, out);
    }
    cs_symmetrize(problem->n, out);
    unbalance(loss, out, out);
    return CS_OK;
}

/* A gap that leaves W with eight digits, and the cost with all of its own. */
static double goal(void *context, const double *balanced) {
    const balanced_loss *loss = context;
    const cs_fit_problem *problem = loss->problem;
    size_t size = loss->quadratic.hessian.size;
    unbalance(loss, balanced, loss->plain);
    double cost = 0, whole = problem->lambda * cs_dot(size, loss->plain, loss->plain);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        size_t entries = (size_t)pair->size * pair->size;
        predict(loss, pair, loss->plain);
        cs_combine(entries, 1, loss->similarity, -1, pair->target, loss->similarity);
        cost += cs_dot(entries, loss->similarity, loss->similarity);
    }
    cs_add_identity(problem->n, -1, loss->plain);
    cost += problem->lambda * cs_dot(size, loss->plain, loss->plain);
    return 1e-16 * fmin(cost, whole) / 2;
}

static cs_status balance(cs_arena *arena, const cs_fit_problem *problem, balanced_loss *loss) {
    size_t n = problem->n, size = n * n;
    *loss = (balanced_loss){.problem = problem};
    CS_TAKE_DOUBLES(arena, size, &loss->scales, &loss->weights, &loss->penalty, &loss->linear, &loss->plain,
                    &loss->half, &loss->similarity);
    double *power = cs_arena_doubles(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    loss->quadratic = (cs_quadratic){problem->n,
                                     {size, loss, apply_hessian, loss->weights},
                                     loss->linear,
                                     problem->count == 1 ? loss->weights : loss->penalty,
                                     goal};

    for (size_t i = 0; i < size; i++) loss->weights[i] = problem->lambda;
    cs_zero(size, loss->linear);
    cs_add_identity(problem->n, problem->lambda, loss->linear);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        cs_fit_add_powers(problem->n, pair->size, pair->inputs, power, loss->weights);
        add_adjoint(loss, pair, pair->target, loss->linear);
    }
    cs_symmetrize(problem->n, loss->linear);
    for (size_t i = 0; i < n; i++) power[i] = sqrt(sqrt(loss->weights[i * (n + 1)]));
    cs_gemm(CS_NT, problem->n, problem->n, 1, 1, power, power, 0, loss->scales);
    for (size_t i = 0; i < size; i++) {
        double inverse = 1 / loss->scales[i];
        loss->weights[i] *= inverse * inverse;
        loss->penalty[i] = problem->lambda * inverse * inverse;
        loss->linear[i] *= inverse;
    }
    return cs_finite(size, loss->weights) && cs_finite(size, loss->linear) ? CS_OK : CS_EOVERFLOW;
}

static cs_status solve_freely(cs_arena *arena, const balanced_loss *loss, double *balanced,
                              cs_certificate *certificate) {
    const cs_quadratic *f = &loss->quadratic;
    size_t size = f->hessian.size;
    *certificate = (cs_certificate){};
    if (loss->problem->count == 1) {
        for (size_t i = 0; i < size; i++) balanced[i] = loss->linear[i] / loss->weights[i];
        return CS_OK;
    }
    CS_ARENA_SCOPE(arena);
    double *image = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_cg(arena, &f->hessian, f->linear, 1e-15, MOST_PRODUCTS, balanced, &certificate->products));
    CS_TRY(apply_hessian(f->hessian.context, balanced, image));
    for (size_t i = 0; i < size; i++) certificate->gap += pow(image[i] - f->linear[i], 2) / (2 * f->floor[i]);
    return CS_OK;
}

cs_status cs_fit_closed_form(cs_arena *arena, const cs_fit_problem *problem, double *W, double *balanced,
                             cs_certificate *certificate) {
    CS_ARENA_SCOPE(arena);
    balanced_loss loss;
    CS_TRY(balance(arena, problem, &loss));
    CS_TRY(solve_freely(arena, &loss, balanced, certificate));
    unbalance(&loss, balanced, W);
    return cs_finite(loss.quadratic.hessian.size, W) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_fit_gram(cs_arena *arena, const cs_fit_problem *problem, bool warm, const cs_progress *progress,
                      double *W, cs_certificate *certificate) {
    CS_ARENA_SCOPE(arena);
    balanced_loss loss;
    CS_TRY(balance(arena, problem, &loss));
    size_t size = loss.quadratic.hessian.size;
    double *balanced = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(solve_freely(arena, &loss, balanced, certificate));
    cs_copy(size, balanced, loss.plain);
    if (cs_cholesky(problem->n, loss.plain) != CS_OK) {
        for (size_t i = 0; warm && i < size; i++) balanced[i] = W[i] * loss.scales[i];
        CS_TRY(cs_minimize_semidefinite(arena, &loss.quadratic, progress, balanced, certificate));
    }
    unbalance(&loss, balanced, W);
    return cs_finite(size, W) ? CS_OK : CS_EOVERFLOW;
}
