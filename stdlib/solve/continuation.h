/* Pseudo-arclength continuation along the curve G(x, p) = 0. A point y is x followed by the parameter p. */
#pragma once

#include "solve/system.h"

typedef struct {
    cs_system system; /* in x alone, but `evaluate` receives the whole of y */
    /* out = ∂G/∂p at the latest evaluation */
    cs_status (*parameter_derivative)(void *context, cs_arena *arena, double *out);
    double tolerance; /* as in cs_newton_options */
} cs_curve;

typedef struct {
    double *y, *tangent;
    double
        *bordered; /* for a dense system, [∂G/∂x ∂G/∂p; tangentᵀ]: singular at a bifurcation, not at a fold */
    double *notes; /* for the caller */
} cs_node;

cs_status cs_node_new(cs_arena *arena, const cs_curve *curve, int notes, cs_node *node);

/* Moves node->y onto the curve within the plane through it that is normal to `normal`, and finds the unit
 * tangent on the side of `normal`. `normal` must not be node->tangent. */
cs_status cs_curve_correct(cs_arena *arena, const cs_curve *curve, const double *normal, cs_node *node);

/* y = the cubic through two nodes and their tangents, at a fraction of the way. */
void cs_curve_interpolate(const cs_curve *curve, const cs_node *a, const cs_node *b, double fraction,
                          double *y);

/* The node of the curve at about that fraction. */
cs_status cs_curve_between(cs_arena *arena, const cs_curve *curve, const cs_node *a, const cs_node *b,
                           double fraction, cs_node *node);

typedef struct {
    double length; /* of the next step; it adapts */
    double shortest, longest;
    double turn; /* the angle between neighbouring tangents to aim for, in radians */
    int steps;   /* taken so far */
} cs_stride;

/* One step on. After the first, `to` must hold the node before `from`. CS_ENOCONVERGE if even the shortest
 * fails. */
cs_status cs_curve_step(cs_arena *arena, const cs_curve *curve, cs_stride *stride, const cs_node *from,
                        cs_node *to);

/* Writes [∂G/∂x ∂G/∂p; lastᵀ] at y, even for a system that is otherwise matrix-free. */
cs_status cs_curve_jacobian(cs_arena *arena, const cs_curve *curve, const double *y, const double *last,
                            double *bordered);

static inline double cs_node_parameter(const cs_curve *curve, const cs_node *node) {
    return node->y[curve->system.size];
}

double cs_curve_distance(const cs_curve *curve, const double *y, const double *other);
