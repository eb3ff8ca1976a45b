#include "solve/semidefinite.h"

#include <float.h>
#include <math.h>

#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"

enum { MOST_STEPS = 500, MOST_PRODUCTS = 2000, MOST_BACKTRACKS = 30, POWER_STEPS = 30 };

/* A point, and its projected gradient step W − rate ∇f(W) = vectors diag(values) vectorsᵀ. */
typedef struct {
    double *W, *gradient, *vectors, *values, *projected, *residual; /* residual = W − projected */
} iterate;

typedef struct {
    cs_arena *arena;
    const cs_quadratic *f;
    int n;
    size_t size;
    double rate;
    iterate now, trial;
    double *clipped; /* the share of each entry, in the eigenbasis, that the projection removes */
    double *work[3];
} solver;

static cs_status hessian(const solver *s, const double *v, double *out) {
    return s->f->hessian.apply(s->f->hessian.context, v, out);
}

/* out = (I − rate H) v */
static cs_status contract(const solver *s, const double *v, double *out) {
    CS_TRY(hessian(s, v, out));
    cs_combine(s->size, 1, v, -s->rate, out, out);
    return CS_OK;
}

/* The envelope is convex for any rate below 1 / |H|. */
static cs_status choose_rate(solver *s) {
    double largest = cs_max_abs(s->size, s->f->hessian.diagonal), *v = s->work[0], *image = s->work[1];
    if (s->f->floor != s->f->hessian.diagonal) {
        cs_identity(s->n, v);
        for (int k = 0; k < POWER_STEPS; k++) {
            CS_TRY(hessian(s, v, image));
            double norm = cs_norm(s->size, image);
            largest = fmax(largest, 1.1 * norm / cs_norm(s->size, v));
            cs_combine(s->size, 1 / norm, image, 0, image, v);
        }
    }
    s->rate = 0.95 / largest;
    return CS_OK;
}

static cs_status evaluate(const solver *s, const iterate *at) {
    int n = s->n, dropped = 0;
    CS_TRY(hessian(s, at->W, at->gradient));
    cs_combine(s->size, 1, at->gradient, -1, s->f->linear, at->gradient);
    cs_combine(s->size, 1, at->W, -s->rate, at->gradient, at->vectors);
    CS_TRY(cs_eigh(s->arena, n, at->vectors, true, at->values));
    while (dropped < n && at->values[dropped] <= 0) dropped++;
    double *factor = s->work[0];
    cs_copy(s->size, at->vectors, factor);
    for (size_t j = dropped; j < (size_t)n; j++) cs_scale(n, sqrt(at->values[j]), factor + j * n);
    cs_gram(false, n, n - dropped, 1, factor + (size_t)dropped * n, at->projected);
    cs_combine(s->size, 1, at->W, -1, at->projected, at->residual);
    return CS_OK;
}

/* The envelope, less f(W). */
static double envelope_offset(const solver *s, const iterate *at) {
    return cs_dot(s->size, at->residual, at->residual) / (2 * s->rate) -
           cs_dot(s->size, at->gradient, at->residual);
}

/* rate times the envelope's generalized Hessian: R (rate H v + clip(R v)), with R = I − rate H. */
static cs_status apply_newton(void *context, const double *v, double *out) {
    const solver *s = context;
    int n = s->n;
    double *contracted = s->work[0], *half = s->work[1], *turned = s->work[2], *Q = s->now.vectors;
    CS_TRY(contract(s, v, contracted));
    cs_multiply(n, contracted, Q, half);
    cs_gemm(CS_TN, n, n, n, 1, Q, half, 0, turned);
    for (size_t i = 0; i < s->size; i++) turned[i] *= s->clipped[i];
    cs_multiply(n, Q, turned, half);
    cs_combine(s->size, 1, v, -1, contracted, turned);
    cs_gemm(CS_NT, n, n, n, 1, half, Q, 1, turned);
    cs_symmetrize(n, turned);
    return contract(s, turned, out);
}

static void prepare_newton(const solver *s, double *diagonal) {
    int n = s->n;
    const double *values = s->now.values;
    double *squares = s->work[0], *half = s->work[1];
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < (size_t)n; i++)
            s->clipped[i + j * n] = (fmax(-values[i], 0) + fmax(-values[j], 0)) /
                                    fmax(fabs(values[i]) + fabs(values[j]), DBL_MIN);
    for (size_t i = 0; i < s->size; i++) squares[i] = s->now.vectors[i] * s->now.vectors[i];
    cs_multiply(n, squares, s->clipped, half);
    cs_symmetric_product(n, n, half, squares, diagonal);
    for (size_t i = 0; i < s->size; i++) {
        double weight = s->rate * s->f->hessian.diagonal[i];
        diagonal[i] = (1 - weight) * (weight + (1 - weight) * diagonal[i]);
    }
}

/* Backtracks along `step`. Close to the minimum, rounding hides the decrease, and the residual decides. */
static cs_status search(solver *s, const double *step, double slope, bool *moved) {
    double offset = envelope_offset(s, &s->now), residual = cs_norm(s->size, s->now.residual), length = 1;
    double noise = 8 * DBL_EPSILON * cs_norm(s->size, s->now.W) * cs_norm(s->size, s->now.gradient);
    for (int k = 0; k < MOST_BACKTRACKS && !*moved; k++) {
        cs_combine(s->size, 1, s->now.W, length, step, s->trial.W);
        CS_TRY(evaluate(s, &s->trial));
        double mean_slope =
            (cs_dot(s->size, s->now.gradient, step) + cs_dot(s->size, s->trial.gradient, step)) / 2;
        double change = length * mean_slope + envelope_offset(s, &s->trial) - offset;
        bool hidden = -length * slope <= noise;
        *moved =
            hidden ? cs_norm(s->size, s->trial.residual) < 0.9 * residual : change <= 1e-4 * length * slope;
        if (hidden && length < 0.1) break;
        length *= 0.4;
    }
    if (*moved) {
        iterate old = s->now;
        s->now = s->trial;
        s->trial = old;
    }
    return CS_OK;
}

static iterate take_iterate(cs_arena *arena, int n) {
    iterate taken = {.values = cs_arena_doubles(arena, n)};
    CS_TAKE_DOUBLES(arena, (size_t)n * n, &taken.W, &taken.gradient, &taken.vectors, &taken.projected,
                    &taken.residual);
    return taken;
}

cs_status cs_minimize_semidefinite(cs_arena *arena, const cs_quadratic *f, const cs_progress *progress,
                                   double *W, cs_certificate *certificate) {
    CS_ARENA_SCOPE(arena);
    size_t size = f->hessian.size;
    solver s = {.arena = arena, .f = f, .n = f->n, .size = size, .clipped = cs_arena_doubles(arena, size)};
    s.now = take_iterate(arena, f->n);
    s.trial = take_iterate(arena, f->n);
    for (int k = 0; k < 3; k++) s.work[k] = cs_arena_doubles(arena, size);
    double *slope = cs_arena_doubles(arena, size), *step = cs_arena_doubles(arena, size);
    double *diagonal = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;

    CS_TRY(choose_rate(&s));
    cs_copy(size, W, s.now.W);
    CS_TRY(evaluate(&s, &s.now));
    certificate->gap = INFINITY;
    for (bool moved = true; moved && certificate->iterations < MOST_STEPS; certificate->iterations++) {
        CS_TRY(cs_report_progress(progress, certificate->iterations, 0));
        /* slope / rate is the envelope's gradient. It is also ∇f at the projection less a multiplier that is
         * semidefinite and orthogonal to the projection, so it gives the duality gap with no cancellation. */
        CS_TRY(contract(&s, s.now.residual, slope));
        double gap = 0;
        for (size_t i = 0; i < size; i++) gap += slope[i] * slope[i] / f->floor[i];
        gap /= 2 * s.rate * s.rate;
        if (gap < certificate->gap) {
            certificate->gap = gap;
            cs_copy(size, s.now.projected, W);
        }
        double goal = f->goal(f->hessian.context, s.now.projected);
        if (gap <= goal || cs_norm(size, s.now.residual) <= 8 * DBL_EPSILON * cs_norm(size, s.now.W)) break;

        prepare_newton(&s, diagonal);
        cs_definite_operator newton = {size, &s, apply_newton, diagonal};
        double reduction = fmin(0.03, fmax(1e-5, 1e-4 * pow(gap / goal, 0.25)));
        CS_TRY(cs_cg(arena, &newton, slope, reduction, MOST_PRODUCTS, step, &certificate->products));
        cs_scale(size, -1, step);
        moved = false;
        CS_TRY(search(&s, step, cs_dot(size, slope, step) / s.rate, &moved));
    }
    return CS_OK;
}
