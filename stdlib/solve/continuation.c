#include "solve/continuation.h"

#include <math.h>

#include "linalg/dense.h"
#include "solve/newton.h"

/* The curve's equations, and one more that keeps y in a plane. */
typedef struct {
    const cs_curve *curve;
    const double *normal;
    double *rate; /* ∂G/∂p */
    bool has_rate;
} plane_system;

static cs_status plane_evaluate(void *context, cs_arena *arena, const double *y, double *value,
                                double *scale) {
    plane_system *plane = context;
    const cs_system *system = &plane->curve->system;
    plane->has_rate = false;
    /* The plane passes through the first y and holds every step, so this equation holds throughout. */
    value[system->size] = 0;
    return system->evaluate(system->context, arena, y, value, scale);
}

static cs_status need_rate(plane_system *plane, cs_arena *arena) {
    if (plane->has_rate) return CS_OK;
    plane->has_rate = true;
    return plane->curve->parameter_derivative(plane->curve->system.context, arena, plane->rate);
}

static void set_last_row(int size, const double *row, double *bordered) {
    for (size_t j = 0; j <= (size_t)size; j++) bordered[size + j * (size + 1)] = row[j];
}

static cs_status plane_jacobian(void *context, cs_arena *arena, double *jacobian, int stride) {
    plane_system *plane = context;
    const cs_system *system = &plane->curve->system;
    CS_TRY(system->jacobian(system->context, arena, jacobian, stride));
    CS_TRY(
        plane->curve->parameter_derivative(system->context, arena, jacobian + (size_t)system->size * stride));
    set_last_row(system->size, plane->normal, jacobian);
    return CS_OK;
}

static cs_status plane_apply(void *context, cs_arena *arena, const double *v, double *out) {
    plane_system *plane = context;
    const cs_system *system = &plane->curve->system;
    CS_TRY(need_rate(plane, arena));
    CS_TRY(system->apply(system->context, arena, v, out));
    cs_combine(system->size, 1, out, v[system->size], plane->rate, out);
    out[system->size] = cs_dot(system->size + 1, plane->normal, v);
    return CS_OK;
}

static cs_status plane_build_preconditioner(void *context, cs_arena *arena) {
    const cs_system *system = &((plane_system *)context)->curve->system;
    return system->build_preconditioner(system->context, arena);
}

static void plane_precondition(void *context, double *v) {
    const cs_system *system = &((plane_system *)context)->curve->system;
    system->precondition(system->context, v);
}

static cs_system as_system(plane_system *plane) {
    const cs_system *system = &plane->curve->system;
    return (cs_system){system->size + 1,  plane,
                       plane_evaluate,    system->jacobian ? plane_jacobian : nullptr,
                       plane_apply,       plane_build_preconditioner,
                       plane_precondition};
}

cs_status cs_node_new(cs_arena *arena, const cs_curve *curve, int notes, cs_node *node) {
    size_t size = curve->system.size + 1;
    node->y = cs_arena_doubles(arena, size);
    node->tangent = cs_arena_doubles(arena, size);
    node->bordered = curve->system.jacobian ? cs_arena_doubles(arena, size * size) : nullptr;
    node->notes = cs_arena_doubles(arena, notes);
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

cs_status cs_curve_correct(cs_arena *arena, const cs_curve *curve, const double *normal, cs_node *node) {
    CS_ARENA_SCOPE(arena);
    int size = curve->system.size;
    plane_system plane = {.curve = curve, .normal = normal, .rate = cs_arena_doubles(arena, size)};
    if (!plane.rate) return CS_ENOMEM;
    cs_system system = as_system(&plane);
    cs_newton_options options = {CS_CONTRACTING, 12, .longest_step = 1, curve->tolerance};
    cs_newton_result result;
    cs_status status = cs_newton(arena, &system, &options, node->y, &result);
    CS_TRY(status == CS_EOVERFLOW ? CS_ENOCONVERGE : status);

    cs_zero(size, node->tangent);
    node->tangent[size] = 1;
    CS_TRY(cs_solve_linearized(arena, &system, node->tangent, node->bordered));
    cs_scale(size + 1, 1 / cs_norm(size + 1, node->tangent), node->tangent);
    if (node->bordered) set_last_row(size, node->tangent, node->bordered);
    return CS_OK;
}

cs_status cs_curve_jacobian(cs_arena *arena, const cs_curve *curve, const double *y, const double *last,
                            double *bordered) {
    CS_ARENA_SCOPE(arena);
    size_t size = curve->system.size + 1;
    plane_system plane = {.curve = curve, .normal = last, .rate = cs_arena_doubles(arena, size)};
    double *unit = cs_arena_doubles(arena, size), scale;
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(plane_evaluate(&plane, arena, y, unit, &scale));
    cs_zero(size, unit);
    for (size_t j = 0; j < size; j++) {
        unit[j] = 1;
        CS_TRY(plane_apply(&plane, arena, unit, bordered + j * size));
        unit[j] = 0;
    }
    return CS_OK;
}

double cs_curve_distance(const cs_curve *curve, const double *y, const double *other) {
    double sum = 0;
    for (int i = 0; i <= curve->system.size; i++) sum += (y[i] - other[i]) * (y[i] - other[i]);
    return sqrt(sum);
}

void cs_curve_interpolate(const cs_curve *curve, const cs_node *a, const cs_node *b, double fraction,
                          double *y) {
    double length = cs_curve_distance(curve, a->y, b->y), s = fraction, r = 1 - fraction;
    for (int i = 0; i <= curve->system.size; i++)
        y[i] = a->y[i] + s * s * (1 + 2 * r) * (b->y[i] - a->y[i]) +
               length * s * r * (r * a->tangent[i] - s * b->tangent[i]);
}

cs_status cs_curve_between(cs_arena *arena, const cs_curve *curve, const cs_node *a, const cs_node *b,
                           double fraction, cs_node *node) {
    CS_ARENA_SCOPE(arena);
    int size = curve->system.size + 1;
    double *normal = cs_arena_doubles(arena, size);
    if (!normal) return CS_ENOMEM;
    cs_combine(size, 1 - fraction, a->tangent, fraction, b->tangent, normal);
    cs_curve_interpolate(curve, a, b, fraction, node->y);
    return cs_curve_correct(arena, curve, normal, node);
}

/* The turn between two nodes. The chord counts too: a jump to a parallel curve leaves the tangents alike. */
static double turn_between(const cs_curve *curve, const cs_node *from, const cs_node *to, double length) {
    double offset = 0;
    for (int i = 0; i <= curve->system.size; i++) {
        double aside = (to->y[i] - from->y[i]) / length - from->tangent[i];
        offset += aside * aside;
    }
    return fmax(cs_curve_distance(curve, from->tangent, to->tangent), 2 * sqrt(offset));
}

cs_status cs_curve_step(cs_arena *arena, const cs_curve *curve, cs_stride *stride, const cs_node *from,
                        cs_node *to) {
    CS_ARENA_SCOPE(arena);
    int size = curve->system.size + 1;
    /* The parabola through the last two nodes' tangents. A failed attempt overwrites the older node. */
    double *bend = cs_arena_doubles(arena, size);
    if (!bend) return CS_ENOMEM;
    cs_zero(size, bend);
    if (stride->steps > 0) {
        double behind = 2 * cs_curve_distance(curve, from->y, to->y);
        cs_combine(size, 1 / behind, from->tangent, -1 / behind, to->tangent, bend);
    }
    for (double growth = 2; stride->length >= stride->shortest; stride->length /= 2, growth = 1) {
        double h = stride->length;
        for (int i = 0; i < size; i++) to->y[i] = from->y[i] + h * (from->tangent[i] + h * bend[i]);
        cs_status status = cs_curve_correct(arena, curve, from->tangent, to);
        if (status == CS_ENOCONVERGE) continue;
        CS_TRY(status);
        double turn = turn_between(curve, from, to, h);
        if (turn > 2 * stride->turn) continue;
        stride->length = fmin(stride->longest, h * fmin(growth, stride->turn / turn));
        stride->steps++;
        return CS_OK;
    }
    return CS_ENOCONVERGE;
}
