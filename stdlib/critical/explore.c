/* Newton's method alone misses the points that lie in narrow curved valleys, as strongly non-normal ones do.
 * The curve G(X) = p · push runs along such valleys from root to root, and finds them however small their
 * basins are. */
#include "critical/explore.h"

#include <math.h>

#include "critical/family.h"
#include "critical/minimum.h"
#include "critical/starts.h"
#include "linalg/dense.h"
#include "solve/events.h"
#include "solve/newton.h"

enum { MOST_FINDS = 256, LARGEST_DENSE = 5, NEWTON_ITERATIONS = 20, SETTLING_ITERATIONS = 5 };
enum { STEPS_IN_LAMBDA = 300, STEPS_OF_PUSH = 60 };

/* A search needs only to stay on a curve, not to draw it. */
constexpr double rough_tolerance = 1e-4;
static const cs_stride rough_stride = {.length = 0.3, .shortest = 1e-3, .longest = 1.5, .turn = 0.6};

typedef struct {
    cs_equation equation; /* first, so that the equation's own callbacks can take this as their context */
    cs_arena *arena;
    const cs_region *region;
    size_t size;
    double bound; /* of the norm, past which an iterate is lost */
    double *push;
    cs_point point;
    double *finds;
    int find_count;
} explorer;

/* A stretch of a curve to follow. Every crossing of `level` is a critical point. */
typedef struct {
    const double *X;
    double parameter, level;
    double reach; /* how far the parameter may stray from the level */
    int steps;
    bool closed; /* set when it comes back to X */
} excursion;

static cs_status evaluate_in_bounds(void *context, cs_arena *arena, const double *X, double *value,
                                    double *scale) {
    explorer *e = context;
    if (cs_dot(e->size, X, X) > e->bound * e->bound) return CS_EOVERFLOW;
    CS_TRY(cs_equation_move(&e->equation, arena, X));
    *scale = cs_equation_value(&e->equation, value);
    return CS_OK;
}

static cs_status evaluate_pushed(void *context, cs_arena *arena, const double *y, double *value,
                                 double *scale) {
    const explorer *e = context;
    CS_TRY(evaluate_in_bounds(context, arena, y, value, scale));
    cs_combine(e->size, 1, value, -y[e->size], e->push, value);
    return CS_OK;
}

static cs_status push_derivative(void *context, cs_arena *, double *out) {
    const explorer *e = context;
    cs_combine(e->size, -1, e->push, 0, e->push, out);
    return CS_OK;
}

static cs_system bounded_system(explorer *e) {
    cs_system system = cs_equation_system(&e->equation, e->region->problem.d <= LARGEST_DENSE);
    system.evaluate = evaluate_in_bounds;
    return system;
}

static cs_curve pushed_curve(explorer *e) {
    cs_curve curve = {bounded_system(e), push_derivative, rough_tolerance};
    curve.system.evaluate = evaluate_pushed;
    return curve;
}

/* The size of the terms of G at a critical point near X. */
static double usual_push(const explorer *e, const double *X) {
    const cs_problem *problem = &e->region->problem;
    if (problem->lambda == 0) return cs_norm(e->size, problem->R);
    return cs_unit_time_lambda(problem) * (1 + cs_norm(e->size, X));
}

static cs_status begin(cs_arena *arena, const cs_region *region, explorer *e) {
    *e = (explorer){.arena = arena, .region = region, .bound = 1.2 * region->radius + 2};
    e->size = (size_t)region->problem.d * region->problem.d;
    e->finds = cs_arena_doubles(arena, MOST_FINDS * e->size);
    e->push = cs_arena_doubles(arena, e->size);
    CS_TRY(cs_point_new(arena, region->problem.d, &e->point));
    return cs_equation_init(arena, &region->problem, &e->equation);
}

static cs_bytes finish(const explorer *e) {
    return (cs_bytes){(const char *)e->finds, e->find_count * e->size * sizeof(double)};
}

static void keep_if_inside(explorer *e) {
    const cs_region *region = e->region;
    if (e->find_count < MOST_FINDS && cs_norm(e->size, e->point.X) <= region->max_norm &&
        cs_point_merit(&region->problem, &e->point) <= region->max_merit)
        cs_copy(e->size, e->point.X, e->finds + e->find_count++ * e->size);
}

/* Newton's method from e->point.X, to the few digits that tell points apart. */
static cs_status approach(explorer *e, cs_newton_guard guard, int iterations) {
    CS_ARENA_SCOPE(e->arena);
    cs_system system = bounded_system(e);
    cs_newton_result result;
    CS_TRY(cs_newton(e->arena, &system, &(cs_newton_options){guard, iterations, rough_stride.longest, 1e-8},
                     e->point.X, &result));
    e->point.cost = e->equation.cost;
    keep_if_inside(e);
    return CS_OK;
}

/* Tries the place between two nodes where the parameter passes the level. */
static cs_status land(explorer *e, const cs_curve *curve, const cs_node *from, const cs_node *to, double *y,
                      excursion *trip) {
    double before = from->y[e->size] - trip->level, after = to->y[e->size] - trip->level;
    cs_curve_interpolate(curve, from, to, before / (before - after), y);
    cs_copy(e->size, y, e->point.X);
    cs_status status = approach(e, CS_CONTRACTING, NEWTON_ITERATIONS);
    if (cs_gave_up(status)) { /* the valley is narrower than that guess was good */
        cs_event_test test = cs_level_test(&trip->level);
        CS_TRY(cs_locate_one(e->arena, curve, &test, from, to, y));
        cs_copy(e->size, y, e->point.X);
        status = approach(e, CS_DAMPED, NEWTON_ITERATIONS);
    }
    if (cs_gave_up(status)) return CS_OK;
    cs_combine(e->size, 1, e->point.X, -1, trip->X, y);
    trip->closed = cs_norm(e->size, y) < 1e-5;
    return status;
}

static cs_status follow(explorer *e, const cs_curve *curve, excursion *trip, double sign) {
    CS_ARENA_SCOPE(e->arena);
    cs_node nodes[2];
    double *y = cs_arena_doubles(e->arena, e->size + 1);
    for (int i = 0; i < 2; i++) CS_TRY(cs_node_new(e->arena, curve, 0, &nodes[i]));
    cs_copy(e->size, trip->X, nodes[0].y);
    nodes[0].y[e->size] = trip->parameter;
    cs_zero(e->size, y);
    y[e->size] = sign;
    cs_status status = cs_curve_correct(e->arena, curve, y, &nodes[0]);
    nodes[0].y[e->size] = trip->parameter;
    for (cs_stride stride = rough_stride; status == CS_OK && stride.steps < trip->steps && !trip->closed;) {
        cs_node *from = &nodes[stride.steps % 2], *to = &nodes[1 - stride.steps % 2];
        if ((status = cs_curve_step(e->arena, curve, &stride, from, to)) != CS_OK) break;
        double before = from->y[e->size] - trip->level, after = to->y[e->size] - trip->level;
        if (before * after < 0) CS_TRY(land(e, curve, from, to, y, trip));
        if (fabs(after) > trip->reach || cs_norm(e->size, to->y) > e->bound) break;
    }
    return cs_gave_up(status) ? CS_OK : status;
}

static cs_status follow_both_ways(explorer *e, const cs_curve *curve, excursion trip) {
    CS_TRY(follow(e, curve, &trip, 1));
    return trip.closed ? CS_OK : follow(e, curve, &trip, -1);
}

/* A few Newton steps bring a random start into a valley, and the curve through it leads on. */
static cs_status wander(explorer *e, double radius, cs_random *random) {
    CS_ARENA_SCOPE(e->arena);
    double *X = cs_arena_doubles(e->arena, e->size), scale;
    if (!X) return CS_ENOMEM;
    CS_TRY(cs_random_start(e->arena, &e->region->problem, radius, random, e->point.X));
    cs_status status = approach(e, CS_DAMPED, SETTLING_ITERATIONS);
    if (!cs_gave_up(status)) return status;
    cs_copy(e->size, e->point.X, X);
    if ((status = evaluate_in_bounds(e, e->arena, X, e->push, &scale)) != CS_OK)
        return cs_gave_up(status) ? CS_OK : status;
    double residual = cs_norm(e->size, e->push), unit = fmax(residual, usual_push(e, X));
    cs_scale(e->size, unit / residual, e->push);
    cs_curve curve = pushed_curve(e);
    return follow(e, &curve, &(excursion){X, residual / unit, .reach = 3, .steps = STEPS_OF_PUSH}, -1);
}

cs_status cs_explore_randomly(cs_arena *arena, const cs_region *region, int starts, cs_random *random,
                              cs_bytes *finds) {
    explorer e;
    CS_TRY(begin(arena, region, &e));
    for (int start = 0; start < starts; start++)
        CS_TRY(wander(&e, start % 2 ? region->inhabited_radius : region->likely_radius, random));
    *finds = finish(&e);
    return CS_OK;
}

static cs_status follow_in_lambda(explorer *e, const double *X) {
    CS_ARENA_SCOPE(e->arena);
    double level = log(e->region->problem.lambda);
    cs_family family = {e->region->problem, CS_LOG_LAMBDA, level, .high = level};
    cs_family_curve curve;
    CS_TRY(cs_family_curve_init(e->arena, &family, &curve));
    curve.curve.tolerance = rough_tolerance;
    return follow_both_ways(e, &curve.curve,
                            (excursion){X, level, level, .reach = 5, .steps = STEPS_IN_LAMBDA});
}

cs_status cs_explore_around(cs_arena *arena, const cs_region *region, const double *X, bool first_visit,
                            cs_random *random, cs_bytes *finds) {
    explorer e;
    CS_TRY(begin(arena, region, &e));
    if (first_visit && region->problem.lambda > 0) CS_TRY(follow_in_lambda(&e, X));
    cs_random_normal(random, e.size, e.push);
    cs_scale(e.size, usual_push(&e, X) / cs_norm(e.size, e.push), e.push);
    cs_curve curve = pushed_curve(&e);
    CS_TRY(follow_both_ways(&e, &curve, (excursion){X, .reach = 3, .steps = STEPS_OF_PUSH}));
    *finds = finish(&e);
    return CS_OK;
}
