#include "solve/events.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "solve/newton.h"

/* Linear interpolation across a bracket this narrow errs by about its square. Narrower ones gain nothing, and
 * near a bifurcation their tangents are noise. */
constexpr double final_width = 2e-6;
/* The next bracket reaches this fraction of the last to each side of the estimate. */
constexpr double margin = 0.02;

/* One event takes about ten new nodes. The limit ends a search that noise keeps alive. */
enum { MOST_NODES = 300 };

typedef struct {
    cs_arena *arena;
    const cs_curve *curve;
    const cs_event_test *test;
    cs_event_sink *sink;
    void *sink_context;
    int nodes_left;
} locator;

/* CS_ENOCONVERGE if the corrector fails, or leaves the bracket. */
static cs_status new_node_between(locator *search, const cs_node *a, const cs_node *b, double fraction,
                                  cs_node *node) {
    const cs_curve *curve = search->curve;
    if (fraction <= margin / 2 || fraction >= 1 - margin / 2 || search->nodes_left-- <= 0)
        return CS_ENOCONVERGE;
    CS_TRY(cs_node_new(search->arena, curve, search->test->notes, node));
    CS_TRY(cs_curve_between(search->arena, curve, a, b, fraction, node));
    double farther = fmax(cs_curve_distance(curve, a->y, node->y), cs_curve_distance(curve, node->y, b->y));
    if (farther >= cs_curve_distance(curve, a->y, b->y)) return CS_ENOCONVERGE;
    return search->test->annotate ? search->test->annotate(search->test->context, search->arena, node)
                                  : CS_OK;
}

static cs_status locate(locator *search, const cs_node *a, const cs_node *b) {
    CS_ARENA_SCOPE(search->arena);
    const cs_curve *curve = search->curve;
    int count, pieces = 0;
    double fraction, width = cs_curve_distance(curve, a->y, b->y);
    CS_TRY(search->test->count(search->test->context, search->arena, curve, a, b, &count, &fraction));
    if (count == 0) return CS_OK;

    const cs_node *ends[4] = {a};
    cs_node inner[2];
    for (int side = -1; side <= 1 && width > final_width; side += 2) {
        double at = fraction + side * fmax(margin, 0.4 * final_width / width);
        cs_status status = new_node_between(search, a, b, at, &inner[pieces]);
        if (status == CS_ENOCONVERGE) continue;
        CS_TRY(status);
        ends[pieces + 1] = &inner[pieces];
        pieces++;
    }
    /* The bracket is narrow enough, or rounding keeps the corrector from coming any closer to a singular
     * point. */
    if (pieces == 0) {
        double *y = cs_arena_doubles(search->arena, curve->system.size + 1);
        if (!y) return CS_ENOMEM;
        cs_curve_interpolate(curve, a, b, fraction, y);
        return search->sink(search->sink_context, y, a, b, count);
    }
    ends[++pieces] = b;
    for (int i = 0; i < pieces; i++) CS_TRY(locate(search, ends[i], ends[i + 1]));
    return CS_OK;
}

cs_status cs_locate_events(cs_arena *arena, const cs_curve *curve, const cs_event_test *test,
                           const cs_node *a, const cs_node *b, cs_event_sink *sink, void *sink_context) {
    return locate(&(locator){arena, curve, test, sink, sink_context, MOST_NODES}, a, b);
}

typedef struct {
    int size;
    double *y;
} found_point;

static cs_status keep_point(void *context, const double *y, const cs_node *, const cs_node *, int) {
    const found_point *found = context;
    cs_copy(found->size, y, found->y);
    return CS_OK;
}

cs_status cs_locate_one(cs_arena *arena, const cs_curve *curve, const cs_event_test *test, const cs_node *a,
                        const cs_node *b, double *y) {
    return cs_locate_events(arena, curve, test, a, b, keep_point, &(found_point){curve->system.size + 1, y});
}

static cs_status count_sign_change(double at_a, double at_b, int *count, double *fraction) {
    *count = (at_a > 0) != (at_b > 0);
    *fraction = *count ? at_a / (at_a - at_b) : 0;
    return CS_OK;
}

static cs_status count_turns(void *, cs_arena *, const cs_curve *curve, const cs_node *a, const cs_node *b,
                             int *count, double *fraction) {
    return count_sign_change(a->tangent[curve->system.size], b->tangent[curve->system.size], count, fraction);
}

const cs_event_test cs_turn_test = {.count = count_turns};

static cs_status count_levels(void *context, cs_arena *, const cs_curve *curve, const cs_node *a,
                              const cs_node *b, int *count, double *fraction) {
    double level = *(const double *)context;
    return count_sign_change(cs_node_parameter(curve, a) - level, cs_node_parameter(curve, b) - level, count,
                             fraction);
}

cs_event_test cs_level_test(double *value) {
    return (cs_event_test){.context = value, .count = count_levels};
}

/* The line from one Jacobian to the next, (1 − s) A + s B, is singular at s = 1 / (1 − ν) for each eigenvalue
 * ν of A⁻¹B. So each ν left of zero is one crossing: unlike the sign of a determinant, this sees pairs. */
static cs_status count_singularities(void *, cs_arena *arena, const cs_curve *curve, const cs_node *a,
                                     const cs_node *b, int *count, double *fraction) {
    CS_ARENA_SCOPE(arena);
    int n = curve->system.size + 1, *pivots = cs_arena_ints(arena, n);
    size_t size = (size_t)n * n;
    double *work = cs_arena_doubles(arena, size), *ratio = cs_arena_doubles(arena, size);
    double *real = cs_arena_doubles(arena, n), *imaginary = cs_arena_doubles(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, a->bordered, work);
    cs_copy(size, b->bordered, ratio);
    cs_factor_jacobian(n, work, pivots);
    cs_lu_solve(n, work, pivots, n, ratio);

    *count = 0;
    *fraction = 1;
    /* The usual case, cheaply: a positive definite symmetric part keeps every ν right of zero. */
    cs_copy(size, ratio, work);
    cs_symmetrize(n, work);
    if (cs_cholesky(n, work) == CS_OK || !cs_finite(size, ratio)) return CS_OK;

    CS_TRY(cs_eigenvalues(arena, n, ratio, real, imaginary));
    for (int i = 0; i < n; i++)
        if (real[i] < 0) {
            ++*count;
            *fraction = fmin(*fraction, 1 / (1 + hypot(real[i], imaginary[i])));
        }
    return CS_OK;
}

const cs_event_test cs_bifurcation_test = {.count = count_singularities};
