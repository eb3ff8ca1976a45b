#include "critical/minimum.h"

#include <math.h>

#include "critical/descent.h"
#include "critical/starts.h"
#include "critical/trace.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"

enum { NEWTON_ITERATIONS = 15, MOST_REFINEMENTS = 2, MOST_DETOURS = 6, MOST_REMEMBERED = 64 };
/* Relative to a chain's energy: the error of its merit, and the gap below which two chains are at the same
 * minimum. */
constexpr double merit_error = 0.05;
constexpr double same_merit = 5e-4;

typedef struct {
    cs_equation equation;
    cs_problem plain;
    cs_random random;
    int layers;
    cs_descent_kind polish;
    double *turn, *stretch; /* the logarithms of the polar factors of R */
    double *S, *H;          /* the start in hand */
    cs_point point;
    double least, least_rough;
    double ceiling;                   /* a merit that some chain shows the minimum to be under */
    double finished[MOST_REMEMBERED]; /* rough merits */
    int finished_count;
} search;

double cs_point_merit(const cs_problem *problem, const cs_point *point) {
    size_t size = (size_t)problem->d * problem->d;
    if (problem->lambda == 0) return cs_dot(size, point->X, point->X) / 2;
    return (point->cost - cs_noise_cost(problem)) / cs_unit_time_lambda(problem);
}

/* Minima differ in which planes turn, and which way, and in which directions collapse instead. Every start is
 * off any symmetric subspace, in which a descent would stay and could end at a saddle. */
static cs_status choose_start(cs_arena *arena, search *s, int number) {
    int d = s->equation.problem.d;
    size_t size = (size_t)d * d;
    double share = cs_random_uniform(&s->random), nudge = 0.05 * sqrt(d), unit = sqrt(d);
    if (number == 3) {
        CS_TRY(cs_weighted_polar_start(arena, &s->plain, s->S, s->H));
        return cs_perturb(arena, d, nudge, &s->random, s->H);
    }
    cs_combine(size, number % 2 == 0, s->turn, 0, s->turn, s->H);
    if (number % 4 == 2) cs_scale(size, share < 0.5 ? -1 : 1, s->H);
    CS_TRY(cs_perturb(arena, d, number < 2 ? nudge : (0.5 + 4 * cs_random_uniform(&s->random)) * unit,
                      &s->random, s->H));
    cs_transpose(d, d, s->H, s->S);
    cs_combine(size, 0.5, s->H, -0.5, s->S, s->S);
    cs_combine(size, number % 2 == 0, s->stretch, 0, s->stretch, s->H);
    return cs_perturb(arena, d, number < 2 ? nudge : share * unit, &s->random, s->H);
}

/* Newton's method from a chain at a minimum, with more layers until that start is good enough. If `thorough`,
 * those later tries allow for a minimum that is nearly flat. */
static cs_status solve_from_chain(cs_arena *arena, cs_equation *equation, const cs_problem *plain,
                                  cs_chain chain, bool thorough, cs_point *point) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)chain.d * chain.d;
    double *guess = cs_arena_doubles(arena, size), energy;
    if (!guess) return CS_ENOMEM;
    for (int refinements = 0;; refinements++) {
        CS_TRY(cs_chain_to_point(arena, &chain, guess, &energy));
        cs_copy(size, guess, point->X);
        cs_status status = cs_point_solve(arena, equation, NEWTON_ITERATIONS, point);
        if (cs_gave_up(status) && thorough && refinements > 0) {
            cs_copy(size, guess, point->X);
            status = cs_point_solve_in_valley(arena, equation, point);
        }
        if (!cs_gave_up(status)) CS_TRY(status);
        /* A point far from the guess is some other one. */
        cs_combine(size, 1, guess, -1, point->X, guess);
        if (status == CS_OK && cs_norm(size, guess) <= 0.05 * (1 + cs_norm(size, point->X))) return CS_OK;
        if (refinements == MOST_REFINEMENTS) return CS_ENOCONVERGE;
        cs_chain coarse = chain;
        CS_TRY(cs_chain_refine(arena, &coarse, &chain));
        CS_TRY(cs_chain_descend(arena, plain, thorough ? CS_SETTLE : CS_POLISH, &chain));
    }
}

/* Continues a point of the plain problem `from` down to the smaller μ of `to`. */
static cs_status lower_mu(cs_arena *arena, const cs_problem *from, const cs_problem *to, double *X) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)to->d * to->d;
    double *y = cs_arena_doubles(arena, size + 1), *heading = cs_arena_doubles(arena, size + 1);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, X, y);
    cs_zero(size, heading);
    y[size] = log(from->lambda);
    heading[size] = -1;
    cs_family_curve curve;
    CS_TRY(cs_family_curve_init(arena, &(cs_family){*to, CS_LOG_LAMBDA, log(to->lambda), .high = y[size] + 3},
                                &curve));
    cs_trace_options options = {
        .max_steps = 3000, .longest_step = 1, .max_cost = INFINITY, .max_norm = INFINITY};
    cs_arena results = {};
    cs_leg leg;
    cs_status status = cs_trace_leg(arena, &results, &curve, y, heading, &options, &leg);
    if (status == CS_OK && leg.stop != CS_REACHED_LOW) status = CS_ENOCONVERGE;
    if (status == CS_OK) cs_copy(size, leg.last->point.X, X);
    cs_arena_free(&results);
    return status;
}

/* Where F all but collapses, Newton's basin is too narrow for any chain to hit. Then the way leads up to a
 * larger μ, and back down along the branch. */
static cs_status finish(cs_arena *arena, search *s, cs_chain *chain) {
    CS_ARENA_SCOPE(arena);
    cs_status status = solve_from_chain(arena, &s->equation, &s->plain, *chain, true, &s->point);
    if (!cs_gave_up(status)) return status;
    cs_equation easier;
    CS_TRY(cs_equation_init(arena, &s->plain, &easier));
    for (int detour = 0; detour < MOST_DETOURS && cs_gave_up(status); detour++) {
        easier.problem.lambda *= 10;
        CS_TRY(cs_chain_descend(arena, &easier.problem, CS_POLISH, chain));
        status = solve_from_chain(arena, &easier, &easier.problem, *chain, false, &s->point);
    }
    CS_TRY(status);
    CS_TRY(lower_mu(arena, &easier.problem, &s->plain, s->point.X));
    return cs_point_solve(arena, &s->equation, NEWTON_ITERATIONS, &s->point);
}

/* Finishing costs more than descending, so it is kept for chains that are new and might be the best. */
static bool is_promising(search *s, double merit, double energy) {
    s->least_rough = fmin(s->least_rough, merit);
    if (merit > s->least_rough + merit_error * energy && s->least < INFINITY) return false;
    for (int i = 0; i < s->finished_count; i++)
        if (fabs(s->finished[i] - merit) <= same_merit * energy) return false;
    if (s->finished_count < MOST_REMEMBERED) s->finished[s->finished_count++] = merit;
    return true;
}

static cs_status try_start(cs_arena *arena, search *s, cs_point *best) {
    CS_ARENA_SCOPE(arena);
    const cs_problem *problem = &s->equation.problem;
    cs_chain chain;
    double energy = 0;
    CS_TRY(cs_chain_along(arena, problem->d, s->layers, s->S, s->H, &chain));
    CS_TRY(cs_chain_descend(arena, &s->plain, CS_FROM_AFAR, &chain));
    CS_TRY(cs_chain_to_point(arena, &chain, s->point.X, &energy));
    double rough = energy + cs_data_cost(&s->plain, chain.F, s->S, s->H) / s->plain.lambda;
    s->ceiling = fmin(s->ceiling, rough + merit_error * energy + 1e-9 * (1 + rough));
    if (!is_promising(s, rough, energy)) return CS_OK;
    /* A rough descent can end beside a saddle, and Newton's method would settle for that. */
    CS_TRY(cs_chain_descend(arena, &s->plain, s->polish, &chain));
    CS_TRY(finish(arena, s, &chain));
    double merit = cs_point_merit(problem, &s->point);
    /* Among equals the first stays, so that rounding does not choose between mirror images. */
    if (merit >= s->least * (1 - 1e-11)) return CS_OK;
    s->least = merit;
    cs_copy((size_t)problem->d * problem->d, s->point.X, best->X);
    return CS_OK;
}

static cs_status begin(cs_arena *arena, const cs_problem *problem, uint64_t seed, search *s) {
    *s = (search){.random = cs_random_new(seed, 0),
                  .polish = CS_POLISH,
                  .least = INFINITY,
                  .least_rough = INFINITY,
                  .ceiling = INFINITY};
    CS_TAKE_DOUBLES(arena, (size_t)problem->d * problem->d, &s->turn, &s->stretch, &s->S, &s->H);
    CS_TRY(cs_point_new(arena, problem->d, &s->point));
    CS_TRY(cs_equation_init(arena, problem, &s->equation));
    return cs_descent_problem(arena, problem, &s->plain);
}

/* Enough layers that none turns or stretches by more than about a third. */
static cs_status choose_layers(cs_arena *arena, search *s, const double *S, const double *H) {
    const double *parts[] = {S, H};
    double rate = 0, *values = s->point.F;
    for (int i = 0; i < 2; i++) {
        CS_TRY(cs_svd(arena, s->plain.d, s->plain.d, parts[i], nullptr, values, nullptr));
        rate = fmax(rate, values[0]);
    }
    s->layers = (int)fmin(6 + 2.5 * rate, 100);
    return CS_OK;
}

/* A detour can come down on another branch, and Newton's method can fail at the best chain alone. Neither may
 * leave a point that is costlier than a known path. */
static bool has_minimum(const search *s) { return s->least < INFINITY && s->least <= s->ceiling; }

cs_status cs_point_descend(cs_arena *arena, const cs_problem *problem, bool settle, cs_point *point) {
    CS_ARENA_SCOPE(arena);
    search s;
    CS_TRY(begin(arena, problem, 0, &s));
    cs_transpose(problem->d, problem->d, point->X, s.H);
    cs_combine((size_t)problem->d * problem->d, 1, point->X, -1, s.H, s.S);
    CS_TRY(choose_layers(arena, &s, s.S, s.H));
    s.layers *= 2;
    if (settle) s.polish = CS_SETTLE;
    CS_TRY(try_start(arena, &s, point));
    return has_minimum(&s) ? cs_point_measure(arena, &s.equation, point) : CS_ENOCONVERGE;
}

static int usual_starts(int d) { return d > 128 ? 1 : (int)fmax(2, fmin(8.0 * d, 3000.0 / d / d)); }

cs_status cs_find_minimum(cs_arena *arena, const cs_problem *problem, const cs_minimum_options *options,
                          cs_point *best) {
    enum { EXTRA_WHILE_NONE_CONVERGES = 3 };
    CS_ARENA_SCOPE(arena);
    int starts = options->starts > 0 ? options->starts : usual_starts(problem->d);
    search s;
    CS_TRY(begin(arena, problem, options->seed, &s));
    CS_TRY(cs_polar_start(arena, problem, s.turn, s.stretch));
    CS_TRY(choose_layers(arena, &s, s.turn, s.stretch));
    for (int number = 0; number - starts < (has_minimum(&s) ? 0 : EXTRA_WHILE_NONE_CONVERGES); number++) {
        CS_TRY(cs_report_progress(options->progress, number, starts));
        CS_TRY(choose_start(arena, &s, number));
        cs_status status = try_start(arena, &s, best);
        if (!cs_gave_up(status)) CS_TRY(status);
    }
    return has_minimum(&s) ? cs_point_measure(arena, &s.equation, best) : CS_ENOCONVERGE;
}
