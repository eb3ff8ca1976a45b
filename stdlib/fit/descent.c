#include "fit/descent.h"

#include <limits.h>
#include <math.h>

#include "linalg/dense.h"
#include "solve/cg.h"
#include "solve/lbfgs.h"

enum {
    MEMORY = 12,
    FIRST_ROUND = 50,
    CRAWLING_ROUND = 400,
    LONGEST_ROUND = 1600,
    PATIENCE = 10,
    NEWTON_STEPS = 4,
    MOST_PRODUCTS = 3000
};

/* A round that lowers the cost by less than this share of it has converged, or has gone far enough to an
 * edge. */
constexpr double SETTLED = 1e-12;
constexpr double SETTLED_AT_EDGE = 1e-3;

typedef struct {
    cs_member *member;
    const cs_descent_options *options;
    cs_descent *result;
    size_t entries, size;               /* of Z, and of θ */
    double *gradient;                   /* by Z */
    double *scales, *theta, *x, *slope; /* θ = scales x, and slope is the gradient by x */
    double *probe;
    double rounding, record;
    int idle;
} descent;

/* The cost at the member's Z, with its gradient. */
static cs_status measure(const descent *d, double *cost) {
    const cs_member *member = d->member;
    const cs_fit_problem *problem = member->problem;
    size_t n = problem->n;
    bool diagonal = member->family->diagonal;
    cs_copy(d->entries, member->Z, d->gradient);
    for (size_t i = 0; i < n; i++) d->gradient[diagonal ? i : i * (n + 1)] -= 1;
    double penalty =
        cs_dot(d->entries, d->gradient, d->gradient) + member->hidden * pow(member->outside - 1, 2);
    cs_scale(d->entries, problem->lambda, d->gradient);
    CS_TRY(cs_fit_misfit(member->arena, problem, diagonal, member->Z, cost, d->gradient));
    *cost += problem->lambda / 2 * penalty;
    return CS_OK;
}

static cs_status evaluate(void *context, const double *x, double *cost, double *slope) {
    const descent *d = context;
    for (size_t i = 0; i < d->size; i++) d->theta[i] = d->scales[i] * x[i];
    CS_TRY(d->member->family->build(d->member, d->theta));
    CS_TRY(measure(d, cost));
    d->member->family->pull_back(d->member, d->gradient, d->theta);
    for (size_t i = 0; i < d->size; i++) slope[i] = d->scales[i] * d->theta[i];
    return CS_OK;
}

/* Puts the member, the result and d->slope at d->x. */
static cs_status settle(descent *d) {
    CS_TRY(evaluate(d, d->x, &d->result->cost, d->slope));
    d->result->slope = cs_norm(d->size, d->theta);
    return isfinite(d->result->cost) ? CS_OK : CS_EOVERFLOW;
}

static cs_status anchor(descent *d) {
    cs_member *member = d->member;
    if (!member->family->diagonal)
        CS_TRY(cs_fit_powers(member->arena, member->problem, member->Z, member->output_power,
                             member->input_power));
    CS_TRY(member->family->anchor(member, d->scales));
    /* With no penalty, a parameter that the data do not reach has no curvature, and stays where it is. */
    double largest = 0;
    for (size_t i = 0; i < d->size; i++)
        if (isfinite(d->scales[i])) largest = fmax(largest, d->scales[i]);
    for (size_t i = 0; i < d->size; i++)
        d->scales[i] = d->scales[i] > 1e-26 * largest ? 1 / sqrt(d->scales[i]) : 0;
    cs_zero(d->size, d->x);
    return settle(d);
}

static cs_status observe(void *context, const double *, double cost, const double *, bool *stop) {
    descent *d = context;
    if (d->record - cost > SETTLED / 100 * cost + d->rounding) {
        d->record = cost;
        d->idle = 0;
    }
    *stop = ++d->idle > PATIENCE;
    return cs_report_progress(d->options->progress, ++d->result->iterations, 0);
}

static cs_status run_round(descent *d, int iterations) {
    double slope = cs_norm(d->size, d->slope);
    if (slope == 0) return CS_OK;
    /* The first step has length 1: make it the one that the curvatures suggest. */
    cs_scale(d->size, fmin(slope, sqrt(d->result->cost)), d->scales);
    d->record = d->result->cost;
    d->idle = 0;
    cs_objective objective = {(int)d->size, d, evaluate, observe};
    cs_lbfgs_result unused;
    CS_TRY(cs_lbfgs(&objective, &(cs_lbfgs_options){iterations, MEMORY, 0}, d->x, &unused));
    return settle(d);
}

/* The Hessian's product, by a difference of gradients, which is exact for a quadratic cost. */
static cs_status apply_hessian(void *context, const double *v, double *out) {
    const descent *d = context;
    double cost, largest = 0;
    for (size_t i = 0; i < d->size; i++) largest = fmax(largest, fabs(d->scales[i] * v[i]));
    double length = 1e-6 * fmax(1, cs_max_abs(d->entries, d->member->anchor)) / largest;
    cs_combine(d->size, length, v, 0, v, d->probe);
    CS_TRY(evaluate(context, d->probe, &cost, out));
    cs_combine(d->size, 1 / length, out, -1 / length, d->slope, out);
    return CS_OK;
}

static cs_status polish(descent *d) {
    cs_definite_operator hessian = {d->size, d, apply_hessian, nullptr};
    for (int k = 0; k < NEWTON_STEPS; k++) {
        CS_TRY(anchor(d));
        cs_descent before = *d->result;
        CS_TRY(
            cs_cg(d->member->arena, &hessian, d->slope, 1e-5, MOST_PRODUCTS, d->x, &d->result->iterations));
        cs_scale(d->size, -1, d->x);
        CS_TRY(settle(d));
        if (d->result->slope >= before.slope || d->result->cost > before.cost * (1 + SETTLED) + d->rounding) {
            cs_zero(d->size, d->x);
            return settle(d);
        }
    }
    return CS_OK;
}

static cs_status take_workspace(descent *d) {
    cs_member *member = d->member;
    cs_arena *arena = member->arena;
    CS_TAKE_DOUBLES(arena, d->size, &d->gradient, &d->scales, &d->theta, &d->x, &d->slope, &d->probe,
                    &member->anchor, &member->work[0], &member->work[1], &member->work[2], &member->kept[0],
                    &member->kept[1], &member->kept[2], &member->kept[3], &member->kept[4]);
    member->input_power = cs_arena_doubles(arena, member->problem->n);
    member->output_power = cs_arena_doubles(arena, member->problem->n);
    return arena->exhausted || d->size > INT_MAX ? CS_ENOMEM : CS_OK;
}

cs_status cs_fit_descend(cs_member *member, const cs_descent_options *options, cs_descent *result) {
    CS_ARENA_SCOPE(member->arena);
    size_t n = member->problem->n, entries = member->family->diagonal ? n : n * n;
    descent d = {.member = member,
                 .options = options,
                 .result = result,
                 .entries = entries,
                 .size = entries + member->family->extra,
                 .rounding = cs_fit_rounding(member->problem)};
    CS_TRY(take_workspace(&d));
    *result = (cs_descent){.cost = INFINITY};
    for (int length = FIRST_ROUND; !result->converged && result->iterations < options->max_iterations;) {
        double before = result->cost;
        CS_TRY(anchor(&d));
        int left = options->max_iterations - result->iterations++;
        CS_TRY(run_round(&d, left < length ? left : length));
        bool crawling = length >= CRAWLING_ROUND && left >= length &&
                        before - result->cost <= SETTLED_AT_EDGE * result->cost;
        result->unbounded =
            crawling && d.idle <= PATIENCE && member->family->near_edge && member->family->near_edge(member);
        result->converged = result->unbounded || before - result->cost <= SETTLED * result->cost + d.rounding;
        if (length < LONGEST_ROUND) length *= 2;
    }
    return options->polish ? polish(&d) : CS_OK;
}
