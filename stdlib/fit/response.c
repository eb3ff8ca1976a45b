#include "fit/response.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/spectral.h"

/* The cost in the balanced unknown D Z D, where D⁴ = S² + λ. */
typedef struct {
    const cs_fit_problem *problem;
    size_t size;
    double *scales;  /* D_i D_j */
    double *moments; /* Σ X Xᵀ */
    double *plain;
} balanced_loss;

static void unbalance(const balanced_loss *loss, const double *balanced, double *Z) {
    for (size_t i = 0; i < loss->size; i++) Z[i] = balanced[i] / loss->scales[i];
}

static cs_status apply_hessian(void *context, const double *v, double *out) {
    const balanced_loss *loss = context;
    int n = loss->problem->n;
    unbalance(loss, v, loss->plain);
    cs_multiply(n, loss->plain, loss->moments, out);
    cs_fit_center(loss->problem, n, out);
    cs_combine(loss->size, 1, out, loss->problem->lambda, loss->plain, out);
    cs_symmetrize(n, out);
    unbalance(loss, out, out);
    return CS_OK;
}

/* A gap that leaves Z − I with nine digits. */
static double goal(void *context, const double *balanced) {
    const balanced_loss *loss = context;
    unbalance(loss, balanced, loss->plain);
    cs_add_identity(loss->problem->n, -1, loss->plain);
    return 1e-18 * loss->problem->lambda * cs_dot(loss->size, loss->plain, loss->plain) / 2;
}

/* The largest share of its diagonal that Σ X Xᵀ + λI surely exceeds. With λ alone for a floor, a tiny λ would
 * blow the rounding in the gradient up into a gap. Centring leaves one direction with no more than λ. */
static cs_status diagonal_share(cs_arena *arena, const balanced_loss *loss, double *share) {
    CS_ARENA_SCOPE(arena);
    int n = loss->problem->n;
    double lambda = loss->problem->lambda, *scaled = loss->plain, *values = cs_arena_doubles(arena, n);
    if (!values) return CS_ENOMEM;
    *share = 0;
    if (loss->problem->ones || n == 0) return CS_OK;
    cs_copy(loss->size, loss->moments, scaled);
    cs_add_identity(n, lambda, scaled);
    for (size_t i = 0; i < (size_t)n; i++) values[i] = sqrt(scaled[i * (n + 1)]);
    for (size_t i = 0; i < loss->size; i++) scaled[i] /= values[i % n] * values[i / n];
    CS_TRY(cs_eigh(arena, n, scaled, false, values));
    *share = fmax(0, values[0] - 1e-12 * n);
    return CS_OK;
}

cs_status cs_fit_response(cs_arena *arena, const cs_fit_problem *problem, bool warm,
                          const cs_progress *progress, double *Z, cs_certificate *certificate) {
    CS_ARENA_SCOPE(arena);
    int n = problem->n;
    size_t size = (size_t)n * n;
    balanced_loss loss = {problem, size, cs_arena_doubles(arena, size), cs_arena_doubles(arena, size),
                          cs_arena_doubles(arena, size)};
    double *weights = cs_arena_doubles(arena, size), *least = cs_arena_doubles(arena, size);
    double *linear = cs_arena_doubles(arena, size), misfit;
    if (arena->exhausted) return CS_ENOMEM;

    cs_zero(size, loss.moments);
    for (const cs_fit_pair *pair = problem->pairs; pair < problem->pairs + problem->count; pair++)
        cs_gemm(CS_NT, n, n, pair->size, 1, pair->inputs, pair->inputs, 1, loss.moments);
    double share = 0;
    CS_TRY(diagonal_share(arena, &loss, &share));
    cs_zero(size, loss.plain);
    cs_zero(size, linear);
    CS_TRY(cs_fit_misfit(arena, problem, false, loss.plain, &misfit, linear));
    cs_add_identity(n, -problem->lambda, linear);
    cs_symmetrize(n, linear);
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < (size_t)n; i++) {
            size_t at = i + j * n;
            double row = loss.moments[i * (n + 1)] + problem->lambda,
                   column = loss.moments[j * (n + 1)] + problem->lambda;
            double scale = loss.scales[at] = sqrt(sqrt(row * column));
            weights[at] = (row + column) / (2 * scale * scale);
            least[at] = share > 0 ? share * weights[at] : problem->lambda / (scale * scale);
            linear[at] /= -scale;
            Z[at] = warm ? Z[at] * scale : linear[at] / weights[at];
        }

    cs_quadratic quadratic = {n, {size, &loss, apply_hessian, weights}, linear, least, goal};
    *certificate = (cs_certificate){};
    CS_TRY(cs_minimize_semidefinite(arena, &quadratic, progress, Z, certificate));
    unbalance(&loss, Z, Z);
    return CS_OK;
}
