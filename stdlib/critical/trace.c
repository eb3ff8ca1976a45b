#include "critical/trace.h"

#include <math.h>

#include "critical/index_test.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "solve/events.h"

enum { MOST_EVENTS_IN_STEP = 64 };
/* Events closer than this along the curve are one. */
constexpr double same_place = 2e-5;

typedef struct {
    cs_node node;
    cs_point_kind kind;
    int multiplicity;
    double distance; /* from the start of the step */
} event;

typedef struct {
    cs_arena *arena, *results;
    cs_family_curve *curve;
    const cs_trace_options *options;
    cs_leg *leg;
    int size; /* of y */
    int family_dimension;
    /* The step in hand: */
    const cs_node *from;
    event *events;
    int event_count;
    cs_point_kind sought;
} tracer;

static cs_status append(const tracer *t, const cs_node *node, cs_point_kind kind, int multiplicity) {
    cs_branch_point *point = cs_arena_take(t->results, 1, sizeof *point);
    double *y = cs_arena_doubles(t->results, t->size), *tangent = cs_arena_doubles(t->results, t->size);
    double *F = cs_arena_doubles(t->results, t->size);
    if (t->results->exhausted) return CS_ENOMEM;
    *point = (cs_branch_point){nullptr, {.X = y, .F = F}, tangent, kind, multiplicity};
    cs_copy(t->size, node->y, y);
    cs_copy(t->size, node->tangent, tangent);
    *(t->leg->last ? &t->leg->last->next : &t->leg->first) = point;
    t->leg->last = point;
    CS_TRY(cs_family_curve_set(t->curve, t->arena, y[t->size - 1]));
    return cs_point_measure(t->arena, &t->curve->equation, &point->point);
}

cs_status cs_branch_at(cs_arena *arena, cs_family_curve *curve, const cs_node *a, const cs_node *b,
                       double parameter, double *y) {
    int size = curve->curve.system.size + 1;
    cs_event_test test = cs_level_test(&parameter);
    cs_copy(size, fabs(a->y[size - 1] - parameter) < fabs(b->y[size - 1] - parameter) ? a->y : b->y, y);
    CS_TRY(cs_locate_one(arena, &curve->curve, &test, a, b, y));
    y[size - 1] = parameter;
    return CS_OK;
}

/* Keeps the events in order, and merges those at one place. A turn at a bifurcation is no fold. */
static cs_status keep_event(void *context, const double *y, const cs_node *before, const cs_node *after,
                            int multiplicity) {
    tracer *t = context;
    double distance = cs_curve_distance(&t->curve->curve, t->from->y, y);
    int at = 0;
    while (at < t->event_count && t->events[at].distance < distance - same_place) at++;
    if (at < t->event_count && t->events[at].distance < distance + same_place) {
        if (t->sought == CS_BIFURCATION) t->events[at].multiplicity += multiplicity;
        return CS_OK;
    }
    if (t->event_count == MOST_EVENTS_IN_STEP) return CS_OK;
    /* Within the search, the arena above this step's mark belongs to the search. */
    event added = {.kind = t->sought, .multiplicity = multiplicity, .distance = distance};
    added.node.y = cs_arena_doubles(t->results, t->size);
    added.node.tangent = cs_arena_doubles(t->results, t->size);
    if (t->results->exhausted) return CS_ENOMEM;
    cs_copy(t->size, y, added.node.y);
    cs_combine(t->size, 0.5, before->tangent, 0.5, after->tangent, added.node.tangent);
    memmove(t->events + at + 1, t->events + at, (t->event_count++ - at) * sizeof added);
    t->events[at] = added;
    return CS_OK;
}

static cs_status is_start(const tracer *t, const double *y, bool *same) {
    const double *start = t->leg->first->point.X;
    *same = false;
    if (fabs(y[t->size - 1] - start[t->size - 1]) > 1e-9) return CS_OK;
    return cs_same_family(t->arena, &t->curve->symmetry, y, start, 1e-6 * (1 + cs_norm(t->size - 1, y)),
                          same);
}

/* Ends the leg short of `node` if the way there leaves the range or passes the start. */
static cs_status stop_short(const tracer *t, const cs_node *node, bool may_close) {
    CS_ARENA_SCOPE(t->arena);
    const cs_family *family = &t->curve->family;
    const cs_branch_point *first = t->leg->first;
    cs_node last = {.y = t->leg->last->point.X, .tangent = t->leg->last->tangent}, end;
    CS_TRY(cs_node_new(t->arena, &t->curve->curve, 0, &end));
    double from = last.y[t->size - 1], to = node->y[t->size - 1], start = first->point.X[t->size - 1];

    if (may_close && (from > start) != (to > start)) {
        bool closed;
        CS_TRY(cs_branch_at(t->arena, t->curve, &last, node, start, end.y));
        CS_TRY(is_start(t, end.y, &closed));
        if (closed) {
            t->leg->stop = CS_CLOSED;
            cs_copy(t->size, node->tangent, end.tangent);
            return append(t, &end, CS_REGULAR, 0);
        }
    }
    if (to >= family->low && to <= family->high) return CS_OK;
    t->leg->stop = to < family->low ? CS_REACHED_LOW : CS_REACHED_HIGH;
    double bound = to < family->low ? family->low : family->high;
    if (from == bound) return CS_OK;
    CS_TRY(cs_branch_at(t->arena, t->curve, &last, node, bound, end.y));
    cs_copy(t->size, node->tangent, end.tangent);
    /* The point is on the curve already: this is for its tangent. */
    cs_status status = cs_curve_correct(t->arena, &t->curve->curve, node->tangent, &end);
    CS_TRY(status == CS_ENOCONVERGE ? CS_OK : status);
    end.y[t->size - 1] = bound;
    return append(t, &end, CS_REGULAR, 0);
}

static cs_status arrive(const tracer *t, const event *at, bool may_close) {
    CS_TRY(stop_short(t, &at->node, may_close));
    if (t->leg->stop != CS_RUNNING) return CS_OK;
    bool closed = false;
    if (may_close && at->kind == CS_FOLD) CS_TRY(is_start(t, at->node.y, &closed));
    CS_TRY(append(t, &at->node, closed ? CS_REGULAR : at->kind, at->multiplicity));

    /* Where a family shrinks to a point the equations are doubly singular, so that place is known only
     * roughly. */
    int dimension = t->family_dimension;
    if (at->kind != CS_REGULAR)
        CS_TRY(cs_family_dimension(t->arena, &t->curve->symmetry, at->node.y, 1e-3, &dimension));
    if (closed)
        t->leg->stop = CS_CLOSED;
    else if (dimension < t->family_dimension) {
        t->leg->stop = CS_JOINED;
        t->leg->last->kind = CS_BIFURCATION;
        t->leg->last->multiplicity = 1;
    } else if (t->leg->last->point.cost > t->options->max_cost)
        t->leg->stop = CS_OVER_COST;
    else if (cs_norm(t->size - 1, at->node.y) > t->options->max_norm)
        t->leg->stop = CS_OVER_NORM;
    return CS_OK;
}

static cs_status record_step(tracer *t, const cs_event_test *bifurcations, const cs_node *from,
                             const cs_node *to, bool may_close) {
    const cs_curve *curve = &t->curve->curve;
    t->from = from;
    t->event_count = 0;
    t->sought = CS_BIFURCATION;
    if (bifurcations) CS_TRY(cs_locate_events(t->arena, curve, bifurcations, from, to, keep_event, t));
    t->sought = CS_FOLD;
    CS_TRY(cs_locate_events(t->arena, curve, &cs_turn_test, from, to, keep_event, t));
    t->events[t->event_count++] = (event){.node = *to};
    for (int i = 0; i < t->event_count && t->leg->stop == CS_RUNNING; i++)
        CS_TRY(arrive(t, &t->events[i], may_close));
    return CS_OK;
}

cs_status cs_trace_leg(cs_arena *arena, cs_arena *results, cs_family_curve *curve, const double *y,
                       const double *heading, const cs_trace_options *options, cs_leg *leg) {
    CS_ARENA_SCOPE(arena);
    *leg = (cs_leg){};
    tracer t = {arena, results, curve, options, leg, .size = curve->curve.system.size + 1};
    cs_index_watch watch;
    cs_event_test test = curve->curve.system.jacobian ? cs_bifurcation_test : cs_index_test(curve, &watch);
    bool annotates = options->find_bifurcations && test.annotate;
    cs_node nodes[2];
    t.events = cs_arena_take(arena, MOST_EVENTS_IN_STEP + 1, sizeof *t.events);
    for (int i = 0; i < 2; i++) CS_TRY(cs_node_new(arena, &curve->curve, test.notes, &nodes[i]));

    cs_copy(t.size, y, nodes[0].y);
    CS_TRY(cs_curve_correct(arena, &curve->curve, heading, &nodes[0]));
    /* Rounding must not push a start on the boundary out of the range. */
    if (fabs(heading[t.size - 1]) == 1) nodes[0].y[t.size - 1] = y[t.size - 1];
    if (annotates) CS_TRY(test.annotate(test.context, arena, &nodes[0]));
    CS_TRY(cs_family_dimension(arena, &curve->symmetry, nodes[0].y, 1e-6, &t.family_dimension));
    CS_TRY(append(&t, &nodes[0], CS_REGULAR, 0));

    cs_stride stride = {options->longest_step / 4, 1e-9, options->longest_step, .turn = 0.1};
    for (int step = 0; leg->stop == CS_RUNNING; step++) {
        CS_TRY(cs_report_progress(options->progress, step, 0));
        cs_node *from = &nodes[step % 2], *to = &nodes[1 - step % 2];
        cs_status status = cs_curve_step(arena, &curve->curve, &stride, from, to);
        if (status == CS_ENOCONVERGE) {
            leg->stop = CS_STALLED;
            break;
        }
        CS_TRY(status);
        if (annotates) CS_TRY(test.annotate(test.context, arena, to));
        CS_TRY(record_step(&t, options->find_bifurcations ? &test : nullptr, from, to, step > 2));
        if (leg->stop == CS_RUNNING && step + 1 == options->max_steps) leg->stop = CS_OUT_OF_STEPS;
    }
    return CS_OK;
}

cs_status cs_branch_directions(cs_arena *arena, cs_family_curve *curve, const cs_node *node, int count,
                               double *directions) {
    CS_ARENA_SCOPE(arena);
    int n = curve->curve.system.size + 1;
    size_t size = (size_t)n * n;
    double *bordered = cs_arena_doubles(arena, size), *u = cs_arena_doubles(arena, size);
    double *vt = cs_arena_doubles(arena, size), *values = cs_arena_doubles(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_curve_jacobian(arena, &curve->curve, node->y, node->tangent, bordered));
    CS_TRY(cs_svd(arena, n, n, bordered, u, values, vt));
    for (int k = 0; k < count; k++)
        for (int i = 0; i < n; i++) directions[i + k * n] = vt[n - 1 - k + (size_t)i * n];
    return CS_OK;
}
