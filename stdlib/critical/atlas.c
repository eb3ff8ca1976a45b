/* The search runs in rounds. A round's tasks see only what earlier rounds found, and their finds are merged
 * in the order of the tasks, so the number of workers changes nothing. */
#include "critical/atlas.h"

#include <math.h>

#include "core/pool.h"
#include "critical/explore.h"
#include "critical/minimum.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"

enum { STARTS_PER_TASK = 8, POLISH_ITERATIONS = 60, WANTED_HITS = 2, MOST_STARTS_PER_POINT = 150 };
/* Points this much over the ceiling are kept, since paths lead from them to points under it. */
constexpr double margin = 1.15;

typedef struct {
    cs_region region;
    const cs_atlas_options *options;
    cs_arena *store;
    cs_atlas *atlas;
    cs_equation equation;
    cs_point point;

    int rounds, tasks_merged;
    double starts, starts_at_last_find, fewest_starts; /* random ones */
    const cs_entry *visited;                           /* the latest entry that has been looked around */

    /* The round in hand. Its first tasks look around `origins`, and the rest start at random. */
    const cs_entry **origins;
    int origin_count;
    bool first_visit;
    cs_bytes *finds;
    cs_arena round_store;
} search;

static cs_status work(void *context, cs_arena *arena, int task, cs_bytes *result) {
    const search *s = context;
    cs_random round = cs_random_new(s->options->seed, s->rounds), random = cs_random_split(&round, task);
    if (task >= s->origin_count)
        return cs_explore_randomly(arena, &s->region, STARTS_PER_TASK, &random, result);
    return cs_explore_around(arena, &s->region, s->origins[task]->point.X, s->first_visit, &random, result);
}

static cs_status collect(void *context, int task, cs_bytes result) {
    search *s = context;
    char *copy = cs_arena_take(&s->round_store, result.size, 1);
    if (!copy) return CS_ENOMEM;
    s->finds[task] = (cs_bytes){memcpy(copy, result.data, result.size), result.size};
    return cs_report_progress(s->options->progress, s->atlas->catalogue.count, 0);
}

static bool under_ceiling(const search *s, const cs_entry *entry) {
    return cs_point_merit(&s->region.problem, &entry->point) <= s->options->max_merit &&
           entry->norm <= s->options->max_norm;
}

/* Adds the finds that are new, once they are right to the last digit. */
static cs_status merge(cs_arena *arena, search *s, cs_bytes finds, bool at_random) {
    cs_catalogue *catalogue = &s->atlas->catalogue;
    size_t bytes = sizeof(double) * s->region.problem.d * s->region.problem.d;
    s->tasks_merged++;
    for (size_t at = 0; at < finds.size; at += bytes) {
        cs_entry *entry;
        memcpy(s->point.X, finds.data + at, bytes);
        CS_TRY(cs_catalogue_find(arena, catalogue, s->point.X, &entry));
        if (!entry) {
            cs_status status = cs_point_solve(arena, &s->equation, POLISH_ITERATIONS, &s->point);
            if (status == CS_ENOCONVERGE) continue;
            CS_TRY(status);
            CS_TRY(cs_catalogue_find(arena, catalogue, s->point.X, &entry));
        }
        if (!entry) {
            CS_TRY(cs_catalogue_add(s->store, catalogue, &s->point));
            if (under_ceiling(s, entry = catalogue->latest)) s->starts_at_last_find = s->starts;
        }
        /* One path can pass a point several times, which is no new evidence. */
        if (at_random && entry->last_hit != s->tasks_merged) entry->hits++;
        entry->last_hit = s->tasks_merged;
    }
    return CS_OK;
}

/* Looks around the points that are new. If there are none, it starts at random, and looks around a few old
 * ones. */
static cs_status run_round(cs_arena *arena, search *s) {
    CS_ARENA_SCOPE(arena);
    const cs_catalogue *catalogue = &s->atlas->catalogue;
    int d = s->region.problem.d, position = 0;
    if (!(s->origins = cs_arena_take(arena, catalogue->count, sizeof(const cs_entry *)))) return CS_ENOMEM;
    s->first_visit = catalogue->latest != s->visited;
    s->origin_count = 0;
    s->rounds++;
    for (const cs_entry *entry = catalogue->latest; entry != (s->first_visit ? s->visited : nullptr);
         entry = entry->next)
        if (s->first_visit || (position++ + s->rounds) % 3 == 0) s->origins[s->origin_count++] = entry;
    s->visited = catalogue->latest;
    for (const cs_entry *entry = catalogue->latest; entry; entry = entry->next)
        s->region.inhabited_radius =
            fmax(s->region.inhabited_radius, fmin(1.2 * entry->norm + 3, s->region.radius));

    int random_tasks =
        s->first_visit ? 0 : (int)(fmax(s->fewest_starts, s->starts) / 3 / STARTS_PER_TASK + 1);
    int tasks = s->origin_count + random_tasks;
    if (!(s->finds = cs_arena_take(arena, tasks, sizeof *s->finds))) return CS_ENOMEM;
    /* A fork costs more than a few small tasks. */
    int workers = (s->origin_count + 3.0 * random_tasks) * d * d * d < 120 ? 1 : s->options->workers;
    CS_TRY(cs_pool_run(arena, &(cs_pool_job){tasks, workers, false, s, work, collect, nullptr}));
    s->starts += random_tasks * STARTS_PER_TASK;
    for (int task = 0; task < tasks; task++) CS_TRY(merge(arena, s, s->finds[task], task >= s->origin_count));
    return CS_OK;
}

/* A point that is still missing is hard to hit. So the search goes on until random starts have hit even the
 * hardest of the known points several times, and well past its last find. */
static bool has_searched_enough(const search *s) {
    int points = 0, fewest_hits = INT32_MAX;
    for (const cs_entry *entry = s->atlas->catalogue.latest; entry; entry = entry->next)
        if (under_ceiling(s, entry)) {
            points++;
            if (entry->hits < fewest_hits) fewest_hits = entry->hits;
        }
    double starts = s->starts / s->options->effort;
    if (s->visited != s->atlas->catalogue.latest || starts < s->fewest_starts ||
        starts < 2 * s->starts_at_last_find)
        return false;
    return fewest_hits >= WANTED_HITS * s->options->effort || starts >= MOST_STARTS_PER_POINT * points;
}

static cs_status run(cs_arena *arena, search *s, cs_bytes known) {
    CS_TRY(merge(arena, s, known, false));
    while (!has_searched_enough(s)) {
        if ((s->atlas->overflowed = s->atlas->catalogue.count > s->options->max_points)) break;
        cs_arena_mark before = cs_arena_here(&s->round_store);
        CS_TRY(run_round(arena, s));
        cs_arena_release(&before);
    }
    return CS_OK;
}

/* μ X = Fᵀ (R − F) Σ, and F does not outgrow R by much: however high the ceiling, points lie within about
 * this norm. */
static cs_status likely_norm(cs_arena *arena, const cs_problem *problem, double *norm) {
    CS_ARENA_SCOPE(arena);
    int d = problem->d;
    double *values = cs_arena_doubles(arena, d);
    if (!values) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, d, d, problem->R, nullptr, values, nullptr));
    double pull = pow(fmax(values[0], 1), 2) * cs_norm((size_t)d * d, problem->Sigma);
    *norm = problem->lambda > 0 ? 0.6 * pull / cs_unit_time_lambda(problem) + 3 * sqrt(d) : INFINITY;
    return CS_OK;
}

cs_status cs_atlas_search(cs_arena *arena, cs_arena *store, const cs_problem *problem, int count,
                          const double *known, const cs_atlas_options *options, cs_atlas *atlas) {
    CS_ARENA_SCOPE(arena);
    *atlas = (cs_atlas){.catalogue.symmetry = &atlas->symmetry};
    CS_TRY(cs_symmetry_find(store, problem, 1, &atlas->symmetry));
    search s = {{*problem, margin * options->max_merit, .max_norm = sqrt(margin) * options->max_norm},
                options,
                store,
                .atlas = atlas};
    s.region.radius = fmin(s.region.max_norm, sqrt(2 * s.region.max_merit));
    CS_TRY(likely_norm(arena, problem, &s.region.likely_radius));
    s.region.likely_radius = fmin(s.region.likely_radius, s.region.radius);
    /* Points get harder to hit as their norm grows, unless every rotation makes each of them a wide target.
     */
    bool symmetric = atlas->symmetry.dimension == problem->d * (problem->d - 1) / 2;
    s.fewest_starts = fmin(fmax((symmetric ? 1 : 3) * pow(s.region.likely_radius, 2), 200), 20000);
    CS_TRY(cs_equation_init(arena, problem, &s.equation));
    CS_TRY(cs_point_new(arena, problem->d, &s.point));
    cs_status status =
        run(arena, &s, (cs_bytes){(const char *)known, sizeof *known * count * problem->d * problem->d});
    cs_arena_free(&s.round_store);
    return status;
}
