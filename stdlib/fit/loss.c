#include "fit/loss.h"

#include <float.h>
#include <math.h>

#include "linalg/dense.h"
#include "linalg/triangle.h"

size_t cs_fit_total(const cs_fit_problem *problem, int power) {
    size_t total = 0;
    for (int k = 0; k < problem->count; k++) {
        size_t size = problem->pairs[k].size;
        total += power == 1 ? size : size * size;
    }
    return total;
}

/* At most n. */
static size_t largest_pair(const cs_fit_problem *problem) {
    int largest = 0;
    for (int k = 0; k < problem->count; k++)
        if (problem->pairs[k].size > largest) largest = problem->pairs[k].size;
    return largest;
}

double cs_fit_rounding(const cs_fit_problem *problem) {
    double squares = problem->lambda * problem->n;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++)
        squares += cs_dot((size_t)pair->size * (problem->response ? problem->n : pair->size), pair->target,
                          pair->target);
    return 16 * DBL_EPSILON * DBL_EPSILON * squares;
}

void cs_fit_center(const cs_fit_problem *problem, int size, double *P) {
    int n = problem->n;
    for (double *column = P; problem->ones && column < P + (size_t)n * size; column += n)
        cs_combine(n, 1, column, -cs_dot(n, problem->ones, column), problem->ones, column);
}

/* out = diag(gains) X */
static void amplify(const cs_fit_problem *problem, const cs_fit_pair *pair, const double *gains,
                    double *out) {
    size_t n = problem->n;
    for (size_t j = 0; j < (size_t)pair->size; j++)
        for (size_t i = 0; i < n; i++) out[i + j * n] = gains[i] * pair->inputs[i + j * n];
}

double cs_fit_loss(const cs_fit_problem *problem, const cs_fit_pair *pair, double *P, double *error,
                   double *gradient) {
    int rows = problem->n, size = pair->size;
    size_t entries = (size_t)size * (problem->response ? rows : size);
    cs_fit_center(problem, size, P);
    if (problem->response) {
        cs_combine(entries, 1, P, -1, pair->target, error);
        cs_fit_center(problem, size, error);
        if (gradient) cs_copy(entries, error, gradient);
    } else {
        cs_gram(true, size, rows, 1, P, error);
        cs_combine(entries, 1, error, -1, pair->target, error);
        if (gradient) cs_gemm(CS_NN, rows, size, size, 2, P, error, 0, gradient);
    }
    return cs_dot(entries, error, error) / 2;
}

static void add_row_products(size_t n, size_t cols, double weight, const double *a, const double *b,
                             double *out) {
    for (size_t j = 0; j < n * cols; j += n)
        for (size_t i = 0; i < n; i++) out[i] += weight * a[i + j] * b[i + j];
}

void cs_fit_add_powers(int n, int size, const double *inputs, double *p, double *out) {
    cs_zero(n, p);
    add_row_products(n, size, 1, inputs, inputs, p);
    cs_gemm(CS_NT, n, n, 1, 1, p, p, 1, out);
}

cs_status cs_fit_misfit(cs_arena *arena, const cs_fit_problem *problem, bool diagonal, const double *Z,
                        double *misfit, double *gradient) {
    CS_ARENA_SCOPE(arena);
    int n = problem->n;
    size_t outputs = n * largest_pair(problem);
    double *P = cs_arena_doubles(arena, outputs), *error = cs_arena_doubles(arena, outputs);
    double *by_P = cs_arena_doubles(arena, outputs);
    if (arena->exhausted) return CS_ENOMEM;
    *misfit = 0;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        if (diagonal)
            amplify(problem, pair, Z, P);
        else
            cs_gemm(CS_NN, n, pair->size, n, 1, Z, pair->inputs, 0, P);
        *misfit += cs_fit_loss(problem, pair, P, error, by_P);
        if (diagonal)
            add_row_products(n, pair->size, 1, by_P, pair->inputs, gradient);
        else
            cs_gemm(CS_NT, n, n, pair->size, 1, by_P, pair->inputs, 1, gradient);
    }
    return CS_OK;
}

cs_status cs_fit_powers(cs_arena *arena, const cs_fit_problem *problem, const double *Z, double *output,
                        double *input) {
    CS_ARENA_SCOPE(arena);
    int n = problem->n;
    double *P = cs_arena_doubles(arena, n * largest_pair(problem));
    if (!P) return CS_ENOMEM;
    cs_zero(n, input);
    for (int i = 0; i < n; i++) output[i] = problem->response;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        add_row_products(n, pair->size, 1, pair->inputs, pair->inputs, input);
        if (problem->response) continue;
        cs_gemm(CS_NN, n, pair->size, n, 1, Z, pair->inputs, 0, P);
        cs_fit_center(problem, pair->size, P);
        add_row_products(n, pair->size, 4.0 / problem->count, P, P, output);
    }
    return CS_OK;
}

cs_status cs_fit_metric(cs_arena *arena, const cs_fit_problem *problem, const double *Z, double *left,
                        double *right) {
    CS_ARENA_SCOPE(arena);
    int n = problem->n;
    size_t entries = (size_t)n * n;
    double *P = cs_arena_doubles(arena, n * largest_pair(problem));
    if (!P) return CS_ENOMEM;
    cs_zero(entries, left);
    cs_zero(entries, right);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        cs_gemm(CS_NT, n, n, pair->size, 1, pair->inputs, pair->inputs, 1, right);
        if (problem->response) continue;
        cs_gemm(CS_NN, n, pair->size, n, 1, Z, pair->inputs, 0, P);
        cs_fit_center(problem, pair->size, P);
        cs_gemm(CS_NT, n, n, pair->size, 4.0 / problem->count, P, P, 1, left);
    }
    /* The curvature is the product of these two, plus λ. A share of λ in each keeps it a product. Far from a
     * minimum the error adds curvature of its own, so the share is generous. */
    double input = cs_norm(entries, right), output = problem->response ? 1 : cs_norm(entries, left);
    double lambda = 100 * fmax(problem->lambda, 1e-10 * input * output);
    double share = problem->response ? 1 : sqrt(lambda * output / input);
    cs_add_identity(n, share, left);
    cs_add_identity(n, lambda / share, right);
    return CS_OK;
}

cs_status cs_fit_rows_start(cs_arena *arena, const cs_fit_problem *problem, const double *gains,
                            cs_fit_rows *rows) {
    size_t n = problem->n, columns = cs_fit_total(problem, 1), largest = largest_pair(problem);
    *rows = (cs_fit_rows){problem,
                          cs_arena_doubles(arena, problem->response ? n : cs_fit_total(problem, 2)),
                          cs_arena_doubles(arena, columns),
                          cs_arena_doubles(arena, columns),
                          cs_arena_doubles(arena, columns),
                          cs_arena_doubles(arena, n),
                          cs_arena_doubles(arena, (n + 2) * largest)};
    double *P = cs_arena_doubles(arena, n * largest);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(n, gains, rows->original);
    cs_zero(columns, rows->means);
    if (problem->response) cs_zero(n, rows->errors);
    double *error = rows->errors, *means = rows->means;
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        amplify(problem, pair, gains, P);
        if (problem->response) {
            cs_fit_loss(problem, pair, P, rows->work, nullptr);
            add_row_products(n, pair->size, 1, rows->work, pair->inputs, rows->errors);
            continue;
        }
        for (size_t j = 0; problem->ones && j < (size_t)pair->size; j++)
            means[j] = cs_dot(n, problem->ones, P + j * n);
        cs_fit_loss(problem, pair, P, error, nullptr);
        error += (size_t)pair->size * pair->size;
        means += pair->size;
    }
    return CS_OK;
}

/* The similarities move by t (x pᵀ + p xᵀ) + t² J_ii x xᵀ, and the responses by t J e_i xᵀ. */
void cs_fit_rows_quartic(cs_fit_rows *rows, int unit, double gain, double c[4]) {
    const cs_fit_problem *problem = rows->problem;
    double one = problem->ones ? problem->ones[unit] : 0, kept = 1 - one * one;
    double *x = rows->x, *p = rows->p, *means = rows->means, *error = rows->errors;
    if (problem->response) {
        c[0] += rows->errors[unit];
        gain -= rows->original[unit];
    }
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++) {
        int m = pair->size;
        for (size_t j = 0; j < (size_t)m; j++) x[j] = pair->inputs[unit + j * problem->n];
        cs_combine(m, gain, x, -one, means, p);
        double xx = cs_dot(m, x, x), xp = cs_dot(m, x, p);
        if (problem->response) {
            c[0] += xp;
            c[1] += kept * xx / 2;
        } else {
            cs_gemm(CS_NN, m, 1, m, 1, error, x, 0, rows->work);
            c[0] += 2 * cs_dot(m, rows->work, p);
            c[1] += kept * cs_dot(m, rows->work, x) + xx * cs_dot(m, p, p) + xp * xp;
            c[2] += 2 * kept * xx * xp;
            c[3] += kept * kept * xx * xx / 2;
            error += (size_t)m * m;
        }
        x += m, p += m, means += m;
    }
}

void cs_fit_rows_move(cs_fit_rows *rows, int unit, double t) {
    const cs_fit_problem *problem = rows->problem;
    double one = problem->ones ? problem->ones[unit] : 0;
    double *x = rows->x, *p = rows->p, *error = rows->errors;
    cs_combine(cs_fit_total(problem, 1), 1, rows->means, t * one, x, rows->means);
    for (int k = 0; !problem->response && k < problem->count; k++) {
        int m = problem->pairs[k].size;
        /* With the columns [x q x], one product adds x qᵀ + q xᵀ. */
        cs_copy(m, x, rows->work);
        cs_combine(m, t, p, t * t * (1 - one * one) / 2, x, rows->work + m);
        cs_copy(m, x, rows->work + 2 * m);
        cs_gemm(CS_NT, m, m, 2, 1, rows->work, rows->work + m, 1, error);
        x += m, p += m, error += (size_t)m * m;
    }
}
