#include "fit/step.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"
#include "solve/cg.h"

enum { MOST_PRODUCTS = 3000 };

/* One pair, with its place among the inputs and among the D. */
typedef struct {
    int index, size;
    size_t tall, square;
} block;

static block first_block(const cs_fit_problem *problem) { return (block){.size = problem->pairs->size}; }

static block next_block(const cs_fit_problem *problem, block b) {
    return (block){b.index + 1, b.index + 1 < problem->count ? problem->pairs[b.index + 1].size : 0,
                   b.tall + (size_t)problem->n * b.size, b.square + (size_t)b.size * b.size};
}

/* out = weight Σ T D Tᵀ */
static void gather(const cs_fit_problem *problem, double weight, const double *inputs, const double *D,
                   double *half, double *out) {
    int n = problem->n;
    for (block b = first_block(problem); b.size > 0; b = next_block(problem, b)) {
        cs_gemm(CS_NN, n, b.size, b.size, weight, inputs + b.tall, D + b.square, 0, half);
        cs_gemm(CS_NT, n, n, b.size, 1, half, inputs + b.tall, b.index > 0, out);
    }
}

/* Vectors that make a + αI and b + βI diagonal, where αβ = `product`. Destroys a and b. */
static cs_status shifted_pencil(cs_arena *arena, int n, double product, double *a, double *b,
                                double *vectors) {
    double trace_a = cs_trace(n, a), trace_b = cs_trace(n, b);
    double shift = fmax(sqrt(product / trace_a / trace_b), 1e-14);
    cs_scale((size_t)n * n, 1 / trace_a, a);
    cs_scale((size_t)n * n, 1 / trace_b, b);
    cs_add_identity(n, shift, a);
    cs_add_identity(n, shift, b);
    return cs_eigh_pencil(arena, n, a, b, vectors);
}

/* Conjugate gradients in the dual, for each D = basis d basisᵀ. A pair's own operator is D + (A D B + B D
 * A)/λ, and the shifted pencil of A and B makes it diagonal both where the first term rules and where the
 * second does. */

typedef struct {
    const cs_fit_step *step;
    double *inputs, *weighted; /* T basis, and sum times that */
    double *metrics;           /* basisᵀ basis */
    double *right, *diagonal, *work[3];
} dual_system;

static cs_status prepare_block(cs_arena *arena, const dual_system *s, block b) {
    const cs_fit_step *step = s->step;
    int n = step->problem->n, m = b.size;
    double *basis = step->bases + b.square, *metric = s->metrics + b.square, *A = s->work[0], *B = s->work[1];
    double *inputs = s->inputs + b.tall, *weighted = s->weighted + b.tall, lambda = step->problem->lambda;
    if (!step->keep_bases) {
        cs_gram(true, m, n, 1, step->inputs + b.tall, A);
        cs_congruence(n, m, step->inputs + b.tall, step->sum, s->work[2], B);
        CS_TRY(shifted_pencil(arena, m, lambda / 2, A, B, basis));
    }
    cs_gemm(CS_NN, n, m, m, 1, step->inputs + b.tall, basis, 0, inputs);
    cs_gemm(CS_NN, n, m, n, 1, step->sum, inputs, 0, weighted);
    cs_gram(true, m, m, 1, basis, metric);
    cs_congruence(m, m, basis, step->right + b.square, s->work[2], s->right + b.square);
    for (size_t j = 0; j < (size_t)m; j++) {
        A[j] = cs_dot(n, inputs + j * n, inputs + j * n) / lambda;
        B[j] = fabs(cs_dot(n, inputs + j * n, weighted + j * n));
    }
    double *diagonal = s->diagonal + b.square;
    for (size_t j = 0; j < (size_t)m; j++)
        for (size_t i = 0; i <= j; i++)
            diagonal[i + j * m] = diagonal[j + i * m] =
                metric[i * (m + 1)] * metric[j * (m + 1)] + A[i] * B[j] + A[j] * B[i];
    return CS_OK;
}

static cs_status apply_dual(void *context, const double *d, double *out) {
    const dual_system *s = context;
    const cs_fit_problem *problem = s->step->problem;
    int n = problem->n;
    double *half = s->work[0], *change = s->work[1];
    gather(problem, 2 / problem->lambda, s->inputs, d, half, change);
    for (block b = first_block(problem); b.size > 0; b = next_block(problem, b)) {
        int m = b.size;
        cs_gemm(CS_NN, n, m, n, 1, change, s->weighted + b.tall, 0, half);
        cs_gemm(CS_TN, m, m, n, 1, s->inputs + b.tall, half, 0, out + b.square);
        cs_multiply(m, s->metrics + b.square, d + b.square, half);
        cs_gemm(CS_NN, m, m, m, 1, half, s->metrics + b.square, 1, out + b.square);
        cs_symmetrize(m, out + b.square);
    }
    return CS_OK;
}

static cs_status solve_in_dual(cs_arena *arena, const cs_fit_step *step, int *products) {
    const cs_fit_problem *problem = step->problem;
    int n = problem->n;
    size_t entries = cs_fit_total(problem, 2);
    dual_system s = {.step = step};
    CS_TAKE_DOUBLES(arena, n * cs_fit_total(problem, 1), &s.inputs, &s.weighted);
    CS_TAKE_DOUBLES(arena, entries, &s.metrics, &s.right, &s.diagonal);
    CS_TAKE_DOUBLES(arena, (size_t)n * n, &s.work[0], &s.work[1], &s.work[2]);
    if (arena->exhausted) return CS_ENOMEM;
    for (block b = first_block(problem); b.size > 0; b = next_block(problem, b))
        CS_TRY(prepare_block(arena, &s, b));
    cs_definite_operator newton = {entries, &s, apply_dual, s.diagonal};
    CS_TRY(cs_cg(arena, &newton, s.right, step->reduction, MOST_PRODUCTS, step->D, products));

    gather(problem, 2 / problem->lambda, s.inputs, step->D, s.work[0], step->change);
    cs_symmetrize(n, step->change);
    cs_multiply(n, step->change, step->sum, step->response);
    for (block b = first_block(problem); b.size > 0; b = next_block(problem, b)) {
        cs_multiply(b.size, step->bases + b.square, step->D + b.square, s.work[0]);
        cs_symmetric_product(b.size, b.size, s.work[0], step->bases + b.square, step->D + b.square);
    }
    return CS_OK;
}

/* Many pairs have more similarities than W has entries, and most of the dual has no effect on M. Then the
 * unknown is response = V y Vᵀ, in (λ/2) change + Σ T Tᵀ response T Tᵀ = Σ T right Tᵀ. */

typedef struct {
    const cs_fit_problem *problem;
    double *inputs;  /* Vᵀ T */
    double *turn;    /* Qᵀ V, for the eigenvectors Q of sum */
    double *weights; /* what turns response into (λ/2) change, in the basis Q */
    double *similarities, *work[3];
} primal_system;

static void predict(const primal_system *s, const double *y) {
    for (block b = first_block(s->problem); b.size > 0; b = next_block(s->problem, b))
        cs_congruence(s->problem->n, b.size, s->inputs + b.tall, y, s->work[0], s->similarities + b.square);
}

static cs_status apply_primal(void *context, const double *y, double *out) {
    const primal_system *s = context;
    int n = s->problem->n;
    double *half = s->work[0], *turned = s->work[1];
    predict(s, y);
    gather(s->problem, 1, s->inputs, s->similarities, half, out);
    cs_multiply(n, s->turn, y, half);
    cs_gemm(CS_NT, n, n, n, 1, half, s->turn, 0, turned);
    for (size_t i = 0; i < (size_t)n * n; i++) turned[i] *= s->weights[i];
    cs_multiply(n, turned, s->turn, half);
    cs_gemm(CS_TN, n, n, n, 1, s->turn, half, 1, out);
    cs_symmetrize(n, out);
    return CS_OK;
}

/* The two terms are near sum^−½ ⊗ sum^−½ and ΣTTᵀ ⊗ ΣTTᵀ, so V comes from the pencil of those. */
static cs_status prepare_primal(cs_arena *arena, const cs_fit_step *step, const primal_system *s, double *V,
                                double *diagonal) {
    const cs_fit_problem *problem = step->problem;
    int n = problem->n, columns = (int)cs_fit_total(problem, 1);
    double *Q = s->work[0], *first = s->work[1], *second = s->work[2], *values = diagonal;
    cs_copy((size_t)n * n, step->sum, Q);
    CS_TRY(cs_eigh(arena, n, Q, true, values));
    for (int j = 0; j < n; j++) values[j] = fmax(values[j], DBL_EPSILON * values[n - 1]);
    for (size_t j = 0; j < (size_t)n; j++) {
        for (size_t i = 0; i < (size_t)n; i++)
            s->weights[i + j * n] = problem->lambda / (values[i] + values[j]);
        cs_combine(n, pow(values[j], -0.25), Q + j * n, 0, Q, second + j * n);
    }
    cs_gram(false, n, n, 1, second, first);
    cs_gram(false, n, columns, 1, step->inputs, second);
    CS_TRY(shifted_pencil(arena, n, 0, second, first, V));
    cs_gemm(CS_TN, n, n, n, 1, Q, V, 0, s->turn);
    cs_gemm(CS_TN, n, columns, n, 1, V, step->inputs, 0, s->inputs);

    for (size_t i = 0; i < (size_t)n * n; i++) first[i] = s->turn[i] * s->turn[i];
    cs_congruence(n, n, first, s->weights, second, diagonal);
    for (block b = first_block(problem); b.size > 0; b = next_block(problem, b))
        cs_fit_add_powers(n, b.size, s->inputs + b.tall, first, diagonal);
    return CS_OK;
}

static cs_status solve_in_primal(cs_arena *arena, const cs_fit_step *step, int *products) {
    const cs_fit_problem *problem = step->problem;
    int n = problem->n;
    size_t size = (size_t)n * n, entries = cs_fit_total(problem, 2);
    primal_system s = {problem, cs_arena_doubles(arena, n * cs_fit_total(problem, 1)),
                       .similarities = cs_arena_doubles(arena, entries)};
    double *V, *diagonal, *right, *y;
    CS_TAKE_DOUBLES(arena, size, &s.turn, &s.weights, &s.work[0], &s.work[1], &s.work[2], &V, &diagonal,
                    &right, &y);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(prepare_primal(arena, step, &s, V, diagonal));
    gather(problem, 2 / problem->lambda, step->inputs, step->right, s.work[0], right);
    double reduction = fmin(1e-3, fmax(1e-15, step->resolution / cs_norm(size, right)));
    gather(problem, 1, s.inputs, step->right, s.work[0], right);
    cs_symmetrize(n, right);
    cs_definite_operator newton = {size, &s, apply_primal, diagonal};
    CS_TRY(cs_cg(arena, &newton, right, reduction, MOST_PRODUCTS, y, products));

    predict(&s, y);
    cs_combine(entries, 1, step->right, -1, s.similarities, step->D);
    gather(problem, 2 / problem->lambda, step->inputs, step->D, s.work[0], step->change);
    cs_symmetrize(n, step->change);
    cs_multiply(n, V, y, s.work[0]);
    cs_symmetric_product(n, n, s.work[0], V, step->response);
    return CS_OK;
}

cs_status cs_fit_solve_step(cs_arena *arena, const cs_fit_step *step, int *products) {
    CS_ARENA_SCOPE(arena);
    size_t n = step->problem->n,
           similarities = cs_fit_total(step->problem, 2) + cs_fit_total(step->problem, 1);
    return (similarities > n * (n + 1) ? solve_in_primal : solve_in_dual)(arena, step, products);
}
