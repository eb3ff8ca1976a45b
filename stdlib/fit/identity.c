#include "fit/identity.h"

#include <float.h>
#include <math.h>

#include "fit/step.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"

enum { MOST_STEPS = 300, MOST_WARM_STEPS = 10, MOST_IDLE_STEPS = 8, MOST_BACKTRACKS = 80 };

/* Of the cost: the gap that leaves B with eight digits, and one to settle for when rounding stands in the
 * way. */
constexpr double GOAL = 1e-16;
constexpr double ENOUGH = 1e-10;

/* Everything of size n is held in the coordinates in which M = LLᵀ is I. M is then never formed, and its
 * small eigenvalues keep their digits from step to step. */
typedef struct {
    cs_arena *arena;
    const cs_fit_problem *problem;
    int n;
    size_t entries;
    const double *prior;
    double *multipliers; /* 2E/λ, which gives the same M at any λ */
    double *inverse;     /* L⁻¹ */
    double *W;           /* Lᵀ W L */
    double *factor;      /* prior L⁻ᵀ, the B of the dual */
    double *W_dual;      /* its Gram matrix */
    double *gradient, *right, *candidate, *inputs, *sum;
    cs_fit_step step;
    double *work[4];
    double *best;
    cs_certificate *certificate;
    double cost, goal; /* at the best point */
} solver;

size_t cs_fit_identity_state_size(const cs_fit_problem *problem) {
    return cs_fit_total(problem, 2) + 2 * (size_t)problem->n * problem->n;
}

/* M = I, and a W as large as the data could ask for in each direction: a start that is too small jams. */
static void start_cold(const solver *s) {
    const cs_fit_problem *problem = s->problem;
    int n = s->n;
    double *scaled = s->work[0], *half = s->work[1];
    cs_zero(s->entries, s->multipliers);
    cs_identity(n, s->inverse);
    cs_identity(n, s->W);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        for (size_t j = 0; j < (size_t)pair->size; j++) {
            const double *x = pair->inputs + j * n;
            double power = cs_dot(n, x, x), target = cs_trace(pair->size, pair->target);
            double damped = power + problem->lambda / (2 * (target + power));
            cs_combine(n, 1 / sqrt(power) / sqrt(damped), x, 0, x, scaled + j * n);
        }
        cs_gemm(CS_NN, n, pair->size, pair->size, 1, scaled, pair->target, 0, half);
        cs_gemm(CS_NT, n, n, pair->size, 1.0 / problem->count, half, scaled, 1, s->W);
    }
    cs_symmetrize(n, s->W);
    for (size_t i = 0; i < (size_t)n; i++) s->W[i * (n + 1)] *= 1 + 1e-10; /* definite despite rounding */
}

/* Pairs that contradict one another leave a large E at any λ, and so an M of order 1/λ. From M = I the steps
 * would jam, so this moves a cold start to E = cI. */
static cs_status inflate(const solver *s) {
    const cs_fit_problem *problem = s->problem;
    int n = s->n;
    double *root = s->inverse, *multipliers = s->multipliers;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        double c = 2 / problem->lambda * cs_trace(pair->size, pair->target) / pair->size;
        cs_add_identity(pair->size, c, multipliers);
        cs_gemm(CS_NT, n, n, pair->size, c, pair->inputs, pair->inputs, 1, root);
        multipliers += (size_t)pair->size * pair->size;
    }
    CS_TRY(cs_cholesky_factor(n, root));
    cs_congruence(n, n, root, s->W, s->work[0], s->W);
    cs_invert_lower(n, root);
    return CS_OK;
}

/* Scores B = factor L⁻¹, and keeps it if it is the best yet. Its duality gap is a sum of squares:
 * ½|E − (XᵀBᵀBX − C)|² + λ/2 |factor − the dual's factor|². `mismatch` gets the first of those matrices. */
static double offer(solver *s, const double *factor, double *mismatch) {
    const cs_fit_problem *problem = s->problem;
    size_t size = (size_t)s->n * s->n;
    double half_lambda = problem->lambda / 2, cost = 0, *B = s->candidate, *work = s->work[0],
           *error = mismatch;
    cs_gemm(CS_NN, s->n, s->n, s->n, 1, factor, s->inverse, 0, B);
    for (int k = 0; k < problem->count; k++) {
        const cs_fit_pair *pair = &problem->pairs[k];
        cs_gemm(CS_NN, s->n, pair->size, s->n, 1, B, pair->inputs, 0, work);
        cost += cs_fit_loss(problem, pair, work, error, nullptr);
        error += (size_t)pair->size * pair->size;
    }
    cs_combine(s->entries, half_lambda, s->multipliers, -1, mismatch, mismatch);
    cs_combine(size, 1, factor, -1, s->factor, work);
    double gap = cs_dot(s->entries, mismatch, mismatch) / 2 + half_lambda * cs_dot(size, work, work);
    if (gap < s->certificate->gap) {
        cs_combine(size, 1, B, -1, s->prior, work);
        s->cost = cost + half_lambda * cs_dot(size, work, work);
        s->goal = fmax(GOAL * fmin(s->cost, half_lambda * cs_dot(size, B, B)), cs_fit_rounding(problem));
        s->certificate->gap = gap;
        cs_copy(size, B, s->best);
    }
    return gap;
}

/* Offers the factor of W, which is in work[0], that is nearest to the prior. */
static cs_status offer_root(solver *s) {
    int n = s->n;
    double *root = s->work[0], *product = s->work[1], *left = s->work[2], *right = s->work[3];
    CS_TRY(cs_cholesky_factor(n, root));
    cs_multiply(n, s->factor, root, product);
    CS_TRY(cs_svd(s->arena, n, n, product, left, s->candidate, right));
    cs_multiply(n, left, right, product);
    cs_gemm(CS_NT, n, n, n, 1, product, root, 0, left);
    offer(s, left, s->right);
    return CS_OK;
}

/* When M tends to a singular matrix, only W leads to the minimum. Rounding then leaves its similarities a
 * little off those that E asks for, so a second offer moves them there. */
static cs_status offer_primal(solver *s) {
    const cs_fit_problem *problem = s->problem;
    int n = s->n;
    double *root = s->work[0], *L = s->work[1], *inputs = s->work[2], *half = s->work[3],
           *power = s->candidate;
    cs_copy((size_t)n * n, s->W, root);
    CS_TRY(offer_root(s));
    if (problem->count > 1 || cs_dot(s->entries, s->right, s->right) < s->certificate->gap) return CS_OK;

    const double *X = problem->pairs->inputs;
    for (size_t j = 0; j < (size_t)n; j++) power[j] = cs_dot(n, X + j * n, X + j * n);
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < (size_t)n; i++) s->right[i + j * n] /= power[i] * power[j] + problem->lambda;
    cs_copy((size_t)n * n, s->inverse, L);
    cs_invert_lower(n, L);
    cs_gemm(CS_TN, n, n, n, 1, X, L, 0, inputs);
    cs_congruence(n, n, inputs, s->right, half, root);
    cs_combine((size_t)n * n, 1, root, 1, s->W, root);
    cs_status status = offer_root(s);
    return status == CS_ENOTPD ? CS_OK : status;
}

/* A bound on the gap of offer_primal, which needs no SVD. Sets the inputs of the step, and *distance to the
 * size of W − W_dual. */
static double estimate_gap(const solver *s, double *distance) {
    const cs_fit_problem *problem = s->problem;
    int n = s->n;
    double *excess = s->work[0], *inputs = s->inputs, *error = s->right;
    cs_combine((size_t)n * n, 1, s->W, -1, s->W_dual, excess);
    *distance = cs_norm((size_t)n * n, excess) / sqrt(n);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        cs_gemm(CS_NN, n, pair->size, n, 1, s->inverse, pair->inputs, 0, inputs);
        cs_congruence(n, pair->size, inputs, excess, s->work[1], error);
        inputs += (size_t)n * pair->size;
        error += (size_t)pair->size * pair->size;
    }
    cs_combine(s->entries, 1, s->gradient, -1, s->right, s->right);
    return (cs_dot(s->entries, s->right, s->right) + problem->lambda * n * *distance) / 2;
}

/* Sets the step's equation, for the point of the central path at μ. */
static void aim(const solver *s, double mu) {
    const cs_fit_problem *problem = s->problem;
    double *inputs = s->inputs, *right = s->right;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        cs_gram(true, pair->size, s->n, mu, inputs, right);
        inputs += (size_t)s->n * pair->size;
        right += (size_t)pair->size * pair->size;
    }
    cs_combine(s->entries, 1, s->right, -1, s->gradient, s->right);
    cs_combine((size_t)s->n * s->n, 1, s->W, 1, s->W_dual, s->sum);
}

/* A length up to 1 for which base + length step keeps a tenth of base, or 0. */
static double safe_length(int n, const double *base, const double *step, double *work) {
    double length = 1;
    for (int k = 0; k < MOST_BACKTRACKS; k++) {
        cs_combine((size_t)n * n, 0.9, base, length, step, work);
        if (cs_cholesky_factor(n, work) == CS_OK) return length;
        length *= k < 6 ? 0.85 : 0.6;
    }
    return 0;
}

/* Moves M and W as far as each can go, and changes coordinates to suit the new M. */
static cs_status move(const solver *s, double mu, double *shorter) {
    int n = s->n;
    size_t size = (size_t)n * n;
    double *step_W = s->work[1], *work = s->work[2], *root = s->work[3];
    cs_combine(size, 1, s->W_dual, -1, s->W, step_W);
    cs_add_identity(n, mu, step_W);
    cs_combine(size, 1, step_W, -1, s->step.response, step_W);
    cs_symmetrize(n, step_W);
    cs_identity(n, root);
    double primal = safe_length(n, s->W, step_W, work), dual = safe_length(n, root, s->step.change, work);
    *shorter = fmin(primal, dual);
    if (*shorter == 0) return CS_ENOTPD;

    cs_combine(size, 1, root, dual, s->step.change, root);
    CS_TRY(cs_cholesky_factor(n, root));
    cs_combine(size, 1, s->W, primal, step_W, step_W);
    cs_congruence(n, n, root, step_W, work, s->W);
    cs_invert_lower(n, root);
    cs_multiply(n, root, s->inverse, work);
    cs_copy(size, work, s->inverse);
    cs_combine(s->entries, 1, s->multipliers, 2 * dual / s->problem->lambda, s->step.D, s->multipliers);
    return CS_OK;
}

static cs_status follow_path(solver *s, int most_steps, const cs_progress *progress) {
    const cs_fit_problem *problem = s->problem;
    cs_certificate *certificate = s->certificate;
    int n = s->n, idle = 0;
    double length = 0.5, record = INFINITY;
    for (int steps = 0;; steps++, certificate->iterations++) {
        CS_TRY(cs_report_progress(progress, certificate->iterations, 0));
        cs_gemm(CS_NT, s->n, n, n, 1, s->prior, s->inverse, 0, s->factor);
        double dual_gap = offer(s, s->factor, s->gradient), distance;
        if (!isfinite(dual_gap)) return CS_EOVERFLOW;
        if (certificate->gap <= s->goal) return CS_OK;
        cs_gram(true, n, s->n, 1, s->factor, s->W_dual);
        double gap = fmin(dual_gap, estimate_gap(s, &distance)), relative = fmin(gap / s->cost, 1);
        if (gap < dual_gap && problem->lambda * n * distance < 1e-7 * s->cost) CS_TRY(offer_primal(s));
        /* Near the end, a gap that no longer falls has met rounding. */
        idle = certificate->gap < record / 2 || certificate->gap > ENOUGH * s->cost ? 0 : idle + 1;
        if (idle == 0) record = certificate->gap;
        if (certificate->gap <= s->goal || steps == most_steps || idle == MOST_IDLE_STEPS) return CS_OK;

        double mu = distance * fmax(0.1 * sqrt(relative), (1 - length) * (1 - length));
        double share = fmin(0.03, pow(relative, 0.25));
        aim(s, mu);
        s->step.keep_bases = steps > 0 && length == 1 && cs_norm((size_t)n * n, s->step.change) < 0.3;
        /* What the step leaves undone adds to the next gap. */
        s->step.reduction = fmax(1e-12, share * sqrt(gap / dual_gap));
        s->step.resolution = share * fmin(1, distance / cs_norm((size_t)n * n, s->sum));
        CS_TRY(cs_fit_solve_step(s->arena, &s->step, &certificate->products));
        CS_TRY(move(s, mu, &length));
    }
}

/* A numerical breakdown only ends the run: the best point stands, with its gap. */
static cs_status run(solver *s, int most_steps, const cs_progress *progress) {
    cs_status status = follow_path(s, most_steps, progress);
    return status == CS_ENOTPD || status == CS_ENOCONVERGE || status == CS_ENONFINITE ? CS_OK : status;
}

static cs_status take_workspace(solver *s) {
    cs_fit_step *step = &s->step;
    CS_TAKE_DOUBLES(s->arena, (size_t)s->n * s->n, &s->factor, &s->W_dual, &s->sum, &s->candidate,
                    &s->work[0], &s->work[1], &s->work[2], &s->work[3], &step->change, &step->response);
    CS_TAKE_DOUBLES(s->arena, s->entries, &s->gradient, &s->right, &step->bases, &step->D);
    step->inputs = s->inputs = cs_arena_doubles(s->arena, s->n * cs_fit_total(s->problem, 1));
    step->problem = s->problem;
    step->sum = s->sum;
    step->right = s->right;
    return s->arena->exhausted ? CS_ENOMEM : CS_OK;
}

cs_status cs_fit_identity(cs_arena *arena, const cs_fit_problem *problem, const double *prior, bool warm,
                          double *state, const cs_progress *progress, double *B,
                          cs_certificate *certificate) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)problem->n * problem->n;
    solver s = {.arena = arena,
                .problem = problem,
                .n = problem->n,
                .entries = cs_fit_total(problem, 2),
                .prior = prior,
                .certificate = certificate};
    s.inverse = state;
    s.W = state + size;
    s.multipliers = state + 2 * size;
    s.best = B;
    CS_TRY(take_workspace(&s));
    *certificate = (cs_certificate){.gap = INFINITY};
    if (warm) {
        CS_TRY(run(&s, MOST_WARM_STEPS, progress));
        if (certificate->gap <= s.goal) return CS_OK;
    }
    start_cold(&s);
    if (problem->count > 1 && inflate(&s) != CS_OK) start_cold(&s);
    return run(&s, MOST_STEPS, progress);
}
