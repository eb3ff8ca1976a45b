/* At a small μ the cost has walls too steep for a descent. So the search starts at a moderate μ and lowers it
 * in stages, carrying its best points along by Newton's method and trying new starts at each. */
#include "critical/minimum.h"

#include <math.h>

#include "critical/descent.h"
#include "critical/starts.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"

enum { MOST_KEPT = 6, NEWTON_ITERATIONS = 30, MOST_STAGES = 40 };
/* μ of the first stage, relative to the strongest curvature of the data term; and from one stage to the next.
 */
static const double first_mu = 2e-3, stage_ratio = 8;

typedef struct {
    cs_arena *arena;
    const cs_minimum_options *options;
    cs_equation equation;
    cs_random random;
    cs_point kept[MOST_KEPT + 1]; /* best first; the last is the one in hand */
    int count;
    double *polar, *carried;
    double done, total;
} search;

double cs_point_merit(const cs_problem *problem, const cs_point *point) {
    size_t size = (size_t)problem->d * problem->d;
    if (problem->lambda == 0) return cs_dot(size, point->X, point->X) / 2;
    return (point->cost - cs_noise_cost(problem)) / cs_unit_time_lambda(problem);
}

/* Among equals the first stays, so that rounding does not choose between mirror images. */
static void keep(search *s) {
    const cs_problem *problem = &s->equation.problem;
    cs_point point = s->kept[MOST_KEPT];
    double merit = cs_point_merit(problem, &point);
    int at = 0;
    while (at < s->count && cs_point_merit(problem, &s->kept[at]) < merit * (1 - 1e-10)) at++;
    if (at == MOST_KEPT || (at < s->count && cs_point_merit(problem, &s->kept[at]) <= merit * (1 + 1e-10)))
        return;
    memmove(s->kept + at + 1, s->kept + at, (MOST_KEPT - at) * sizeof point);
    s->kept[at] = point;
    if (s->count < MOST_KEPT) s->count++;
}

static cs_status keep_if_converged(search *s, cs_status status) {
    if (status == CS_OK) keep(s);
    return status == CS_ENOCONVERGE || status == CS_EOVERFLOW ? CS_OK : status;
}

static cs_status descend(search *s, bool patient) {
    CS_TRY(cs_report_progress(s->options->progress, s->done++, s->total));
    return keep_if_converged(s, cs_point_descend(s->arena, &s->equation, patient, &s->kept[MOST_KEPT]));
}

/* Solves the new stage from each point of the last. One that Newton's method loses slides downhill instead.
 */
static cs_status carry_over(search *s) {
    size_t size = (size_t)s->equation.problem.d * s->equation.problem.d;
    int count = s->count;
    for (int i = 0; i < count; i++) cs_copy(size, s->kept[i].X, s->carried + i * size);
    s->count = 0;
    for (int i = 0; i < count; i++) {
        cs_point *point = &s->kept[MOST_KEPT];
        cs_copy(size, s->carried + i * size, point->X);
        CS_TRY(cs_point_measure(s->arena, &s->equation, point));
        double before = point->cost;
        cs_status status = cs_point_solve(s->arena, &s->equation, NEWTON_ITERATIONS, point);
        if (s->equation.problem.lambda == 0 || (status == CS_OK && point->cost <= before)) {
            CS_TRY(keep_if_converged(s, status));
            continue;
        }
        cs_copy(size, s->carried + i * size, point->X);
        CS_TRY(descend(s, i == 0));
    }
    return CS_OK;
}

/* Every start is off any symmetric subspace, in which a descent would stay and could end at a saddle. */
static cs_status choose_start(search *s, int number, double *X) {
    const cs_problem *problem = &s->equation.problem;
    int d = problem->d;
    size_t size = (size_t)d * d;
    const double *best = s->count > 0 ? s->kept[0].X : s->polar;
    double nudge = 0.01 * sqrt(d), share = cs_random_uniform(&s->random);
    if (number == 0)
        cs_copy(size, s->polar, X);
    else if (number == 1)
        cs_zero(size, X);
    else if (number % 4 == 2) {
        cs_copy(size, number % 8 == 2 ? best : s->polar, X);
        nudge = (0.2 + share) * sqrt(2 * d);
    } else if (number % 4 == 3) { /* the same turns the other way round, in part */
        cs_transpose(d, d, best, X);
        CS_TRY(cs_rotate_randomly(s->arena, d, 2 * share, &s->random, X));
    } else
        CS_TRY(cs_random_start(s->arena, problem, fmin(cs_norm(size, best) + 3, 5 * sqrt(d)), &s->random, X));
    return cs_perturb(s->arena, d, nudge, &s->random, X);
}

static cs_status try_starts(search *s, int starts) {
    enum { EXTRA_WHILE_NONE_CONVERGES = 4 };
    if (starts == 0 && s->count > 0) return CS_OK;
    CS_TRY(cs_polar_start(s->arena, &s->equation.problem, s->polar));
    for (int number = 0; number - starts < (s->count > 0 ? 0 : EXTRA_WHILE_NONE_CONVERGES); number++) {
        CS_TRY(choose_start(s, number, s->kept[MOST_KEPT].X));
        CS_TRY(descend(s, s->count == 0));
    }
    return CS_OK;
}

/* The first and last μ. At 0⁺, where Σ plays no part, the stages have Σ = I and end once F is near R. */
static cs_status plan_stages(cs_arena *arena, const cs_problem *problem, double *first, double *last) {
    CS_ARENA_SCOPE(arena);
    int d = problem->d;
    double *values = cs_arena_doubles(arena, d);
    if (!values) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, d, d, problem->R, NULL, values, NULL));
    double strongest = fmax(values[0], 1), weakest = fmin(values[d - 1], 1);
    *first = first_mu * strongest * strongest;
    *last = problem->lambda > 0 ? cs_unit_time_lambda(problem) : first_mu * weakest * weakest / 4;
    if (problem->lambda == 0) return CS_OK;
    CS_TRY(cs_svd(arena, d, d, problem->Sigma, NULL, values, NULL));
    *first *= values[0];
    return CS_OK;
}

static int usual_starts(int d) { return d > 128 ? 1 : (int)fmax(2, fmin(40.0 * d, 6000.0 / d / d)); }

cs_status cs_find_minimum(cs_arena *arena, const cs_problem *problem, const cs_minimum_options *options,
                          cs_point *best) {
    CS_ARENA_SCOPE(arena);
    int d = problem->d, starts = options->starts > 0 ? options->starts : usual_starts(d);
    size_t size = (size_t)d * d;
    search s = {arena, options, .random = cs_random_new(options->seed, 0),
                .polar = cs_arena_doubles(arena, size)};
    double *identity = cs_arena_doubles(arena, size), first = 0, last = 0;
    s.carried = cs_arena_doubles(arena, MOST_KEPT * size);
    for (int i = 0; i <= MOST_KEPT; i++) CS_TRY(cs_point_new(arena, d, &s.kept[i]));
    CS_TRY(cs_equation_init(arena, problem, &s.equation));
    CS_TRY(plan_stages(arena, problem, &first, &last));
    cs_identity(d, identity);
    if (problem->lambda == 0) s.equation.problem.Sigma = identity;

    int later_stages = (int)fmin(fmax(ceil(log(first / last) / log(stage_ratio)), 0), MOST_STAGES);
    s.total = starts + (double)later_stages * (starts >> 2);
    for (int stage = later_stages; stage >= 0; stage--) {
        s.equation.problem.lambda =
            problem->T * last * (stage > 0 ? pow(first / last, (double)stage / later_stages) : 1);
        if (stage == 0 && problem->lambda > 0) s.equation.problem = *problem;
        CS_TRY(carry_over(&s));
        CS_TRY(try_starts(&s, stage == later_stages ? starts : starts >> 2));
    }
    if (problem->lambda == 0) {
        s.equation.problem = *problem;
        CS_TRY(carry_over(&s));
    }
    if (s.count == 0) return CS_ENOCONVERGE;
    cs_copy(size, s.kept->X, best->X);
    return cs_point_measure(arena, &s.equation, best);
}
