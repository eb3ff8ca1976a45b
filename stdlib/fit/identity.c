#include "fit/identity.h"

#include <float.h>
#include <math.h>

#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"

enum {
    MOST_STEPS = 300,
    MOST_WARM_STEPS = 10,
    MOST_IDLE_STEPS = 8,
    MOST_PRODUCTS = 3000,
    MOST_BACKTRACKS = 80
};

/* Of the cost: the gap that leaves B with eight digits, and one to settle for when rounding stands in the
 * way. */
static const double GOAL = 1e-16, ENOUGH = 1e-10;

/* One pair's share of the Newton system. Its unknown is D, where the step of E is basis D basisᵀ. */
typedef struct {
    int size;
    size_t offset;             /* among the entries of every E */
    double *basis, *metric;    /* metric = basisᵀ basis */
    double *inputs, *weighted; /* L⁻¹ X basis, and (W + W_dual) times that */
} block;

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
    double *change;      /* L⁻¹ ΔM L⁻ᵀ */
    double *gradient, *right, *diagonal, *step, *candidate;
    double *work[4];
    block *blocks;
    double *best;
    cs_certificate *certificate;
    double cost, goal; /* at the best point */
} solver;

size_t cs_fit_identity_state_size(const cs_fit_problem *problem) {
    return cs_fit_total(problem, 2) + 2 * (size_t)problem->n * problem->n;
}

/* out (cols × cols) = aᵀ middle a, for a (rows × cols). */
static void congruence(int rows, int cols, const double *a, const double *middle, double *half, double *out) {
    cs_gemm(CS_NN, rows, cols, rows, 1, middle, a, 0, half);
    cs_gemm(CS_TN, cols, cols, rows, 1, a, half, 0, out);
    cs_symmetrize(cols, out);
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

/* Scores B = factor L⁻¹, and keeps it if it is the best yet. Its duality gap is a sum of squares:
 * ½|E − (XᵀBᵀBX − C)|² + λ/2 |factor − the dual's factor|². `mismatch` gets the first of those matrices. */
static double offer(solver *s, const double *factor, double *mismatch) {
    const cs_fit_problem *problem = s->problem;
    size_t size = (size_t)s->n * s->n;
    double half_lambda = problem->lambda / 2, cost = 0, *B = s->candidate, *work = s->work[0];
    cs_gemm(CS_NN, s->n, s->n, s->n, 1, factor, s->inverse, 0, B);
    for (int k = 0; k < problem->count; k++) {
        const cs_fit_pair *pair = &problem->pairs[k];
        cs_gemm(CS_NN, s->n, pair->size, s->n, 1, B, pair->inputs, 0, work);
        cost += cs_fit_loss(problem, pair, work, mismatch + s->blocks[k].offset, NULL);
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
    congruence(n, n, inputs, s->right, half, root);
    cs_combine((size_t)n * n, 1, root, 1, s->W, root);
    cs_status status = offer_root(s);
    return status == CS_ENOTPD ? CS_OK : status;
}

/* A bound on the gap of offer_primal, which needs no SVD. Sets *distance to the size of W − W_dual. */
static double estimate_gap(const solver *s, double *distance) {
    int n = s->n;
    double *excess = s->work[0], *error = s->work[1], squares = 0;
    cs_combine((size_t)n * n, 1, s->W, -1, s->W_dual, excess);
    *distance = cs_norm((size_t)n * n, excess) / sqrt(n);
    for (const block *b = s->blocks; b < s->blocks + s->problem->count; b++) {
        size_t entries = (size_t)b->size * b->size;
        congruence(n, b->size, b->inputs, excess, s->work[2], error);
        cs_combine(entries, 1, s->gradient + b->offset, -1, error, error);
        squares += cs_dot(entries, error, error);
    }
    return (squares + s->problem->lambda * n * *distance) / 2;
}

/* The block's operator is D + (1/λ) (A D B + B D A). The eigenvectors of the pencil (A + αI, B + βI) make it
 * diagonal both where the first term rules and where the second does. */
static cs_status choose_basis(const solver *s, const block *b, const double *sum) {
    int m = b->size;
    double *A = s->work[1], *B = s->work[2];
    cs_gram(true, m, s->n, 1, b->inputs, A);
    congruence(s->n, m, b->inputs, sum, s->work[3], B);
    double trace_A = cs_trace(m, A), trace_B = cs_trace(m, B);
    double shift = fmax(sqrt(s->problem->lambda / 2 / trace_A / trace_B), 1e-14);
    cs_scale((size_t)m * m, 1 / trace_A, A);
    cs_scale((size_t)m * m, 1 / trace_B, B);
    cs_add_identity(m, shift, A);
    cs_add_identity(m, shift, B);
    return cs_eigh_pencil(s->arena, m, A, B, b->basis);
}

static cs_status prepare_block(const solver *s, const block *b, const double *sum, double mu,
                               bool new_basis) {
    int n = s->n, m = b->size;
    double *work = s->work[1], *right = s->right + b->offset;
    if (new_basis) CS_TRY(choose_basis(s, b, sum));
    cs_gemm(CS_NN, n, m, m, 1, b->inputs, b->basis, 0, work);
    cs_copy((size_t)n * m, work, b->inputs);
    cs_gemm(CS_NN, n, m, n, 1, sum, b->inputs, 0, b->weighted);
    cs_gram(true, m, m, 1, b->basis, b->metric);

    congruence(m, m, b->basis, s->gradient + b->offset, s->work[2], right);
    cs_gram(true, m, n, 1, b->inputs, work);
    cs_combine((size_t)m * m, mu, work, -1, right, right);

    double *A = s->work[2], *B = s->work[3];
    for (size_t j = 0; j < (size_t)m; j++) {
        A[j] = work[j * (m + 1)] / s->problem->lambda;
        B[j] = fabs(cs_dot(n, b->inputs + j * n, b->weighted + j * n));
    }
    for (size_t j = 0; j < (size_t)m; j++)
        for (size_t i = 0; i < (size_t)m; i++)
            s->diagonal[b->offset + i + j * m] =
                b->metric[i * (m + 1)] * b->metric[j * (m + 1)] + (A[i] * B[j] + A[j] * B[i]);
    cs_symmetrize(m, s->diagonal + b->offset);
    return CS_OK;
}

static void find_change(const solver *s, const double *D) {
    int n = s->n;
    for (const block *b = s->blocks; b < s->blocks + s->problem->count; b++) {
        cs_gemm(CS_NN, n, b->size, b->size, 2 / s->problem->lambda, b->inputs, D + b->offset, 0, s->work[1]);
        cs_gemm(CS_NT, n, n, b->size, 1, s->work[1], b->inputs, b != s->blocks, s->change);
    }
}

static cs_status apply_newton(void *context, const double *D, double *out) {
    const solver *s = context;
    int n = s->n;
    double *half = s->work[1];
    find_change(s, D);
    for (const block *b = s->blocks; b < s->blocks + s->problem->count; b++) {
        int m = b->size;
        cs_gemm(CS_NN, n, m, n, 1, s->change, b->weighted, 0, half);
        cs_gemm(CS_TN, m, m, n, 1, b->inputs, half, 0, out + b->offset);
        cs_multiply(m, b->metric, D + b->offset, half);
        cs_gemm(CS_NN, m, m, m, 1, half, b->metric, 1, out + b->offset);
        cs_symmetrize(m, out + b->offset);
    }
    return CS_OK;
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
static cs_status move(const solver *s, const double *sum, double mu, double *shorter) {
    int n = s->n;
    size_t size = (size_t)n * n;
    double *step_W = s->work[1], *work = s->work[2], *root = s->work[3];
    find_change(s, s->step);
    cs_symmetrize(n, s->change);
    cs_combine(size, 1, s->W_dual, -1, s->W, step_W);
    cs_add_identity(n, mu, step_W);
    cs_gemm(CS_NN, n, n, n, -1, s->change, sum, 1, step_W);
    cs_symmetrize(n, step_W);
    cs_identity(n, root);
    double primal = safe_length(n, s->W, step_W, work), dual = safe_length(n, root, s->change, work);
    *shorter = fmin(primal, dual);
    if (*shorter == 0) return CS_ENOTPD;

    cs_combine(size, 1, root, dual, s->change, root);
    CS_TRY(cs_cholesky_factor(n, root));
    cs_combine(size, 1, s->W, primal, step_W, step_W);
    congruence(n, n, root, step_W, work, s->W);
    cs_invert_lower(n, root);
    cs_multiply(n, root, s->inverse, work);
    cs_copy(size, work, s->inverse);
    for (const block *b = s->blocks; b < s->blocks + s->problem->count; b++) {
        int m = b->size;
        cs_multiply(m, b->basis, s->step + b->offset, work);
        cs_gemm(CS_NT, m, m, m, 2 * dual / s->problem->lambda, work, b->basis, 1, s->multipliers + b->offset);
        cs_symmetrize(m, s->multipliers + b->offset);
    }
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
        for (int k = 0; k < problem->count; k++)
            cs_gemm(CS_NN, n, problem->pairs[k].size, n, 1, s->inverse, problem->pairs[k].inputs, 0,
                    s->blocks[k].inputs);
        double gap = fmin(dual_gap, estimate_gap(s, &distance)), relative = fmin(gap / s->cost, 1);
        if (gap < dual_gap && problem->lambda * n * distance < 1e-7 * s->cost) CS_TRY(offer_primal(s));
        /* Near the end, a gap that no longer falls has met rounding. */
        idle = certificate->gap < record / 2 || certificate->gap > ENOUGH * s->cost ? 0 : idle + 1;
        if (idle == 0) record = certificate->gap;
        if (certificate->gap <= s->goal || steps == most_steps || idle == MOST_IDLE_STEPS) return CS_OK;

        double mu = distance * fmax(0.1 * sqrt(relative), (1 - length) * (1 - length)), *sum = s->work[0];
        cs_combine((size_t)n * n, 1, s->W, 1, s->W_dual, sum);
        bool settled = steps > 0 && length == 1 && cs_norm((size_t)n * n, s->change) < 0.3;
        for (int k = 0; k < problem->count; k++) CS_TRY(prepare_block(s, &s->blocks[k], sum, mu, !settled));
        /* What conjugate gradients leave undone adds to the next gap. */
        double reduction = fmax(1e-12, fmin(0.03, pow(relative, 0.25)) * sqrt(gap / dual_gap));
        cs_definite_operator newton = {s->entries, s, apply_newton, s->diagonal};
        CS_TRY(cs_cg(s->arena, &newton, s->right, reduction, MOST_PRODUCTS, s->step, &certificate->products));
        CS_TRY(move(s, sum, mu, &length));
    }
}

/* A numerical breakdown only ends the run: the best point stands, with its gap. */
static cs_status run(solver *s, int most_steps, const cs_progress *progress) {
    cs_status status = follow_path(s, most_steps, progress);
    return status == CS_ENOTPD || status == CS_ENOCONVERGE || status == CS_ENONFINITE ? CS_OK : status;
}

static cs_status take_workspace(solver *s) {
    cs_arena *arena = s->arena;
    size_t n = s->n, largest = n * s->n, offset = 0;
    double **matrices[] = {&s->factor,  &s->W_dual,  &s->change,  &s->candidate,
                           &s->work[0], &s->work[1], &s->work[2], &s->work[3]};
    for (size_t k = 0; k < sizeof matrices / sizeof *matrices; k++)
        *matrices[k] = cs_arena_doubles(arena, largest);
    double **duals[] = {&s->gradient, &s->right, &s->diagonal, &s->step};
    for (size_t k = 0; k < sizeof duals / sizeof *duals; k++) *duals[k] = cs_arena_doubles(arena, s->entries);
    s->blocks = cs_arena_take(arena, s->problem->count, sizeof *s->blocks);
    for (int k = 0; s->blocks && k < s->problem->count; k++) {
        size_t m = s->problem->pairs[k].size;
        s->blocks[k] = (block){(int)m,
                               offset,
                               cs_arena_doubles(arena, m * m),
                               cs_arena_doubles(arena, m * m),
                               cs_arena_doubles(arena, n * m),
                               cs_arena_doubles(arena, n * m)};
        offset += m * m;
    }
    return arena->exhausted || !s->blocks ? CS_ENOMEM : CS_OK;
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
    return run(&s, MOST_STEPS, progress);
}
