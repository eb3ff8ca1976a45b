/* One leg of a branch of critical points: from a point, in one direction, to a reason for stopping. */
#pragma once

#include "core/progress.h"
#include "critical/family.h"
#include "critical/point.h"

typedef enum { CS_REGULAR, CS_FOLD, CS_BIFURCATION } cs_point_kind;

typedef enum {
    CS_RUNNING,
    CS_REACHED_LOW,
    CS_REACHED_HIGH,
    CS_CLOSED, /* it came back to its start */
    CS_JOINED, /* a family shrank onto a more symmetric branch */
    CS_OVER_COST,
    CS_OVER_NORM,
    CS_OUT_OF_STEPS,
    CS_STALLED,
} cs_stop;

typedef struct cs_branch_point {
    struct cs_branch_point *next;
    cs_point point;  /* point.X is a whole y: the parameter follows its entries */
    double *tangent; /* likewise */
    cs_point_kind kind;
    int multiplicity; /* of a bifurcation */
} cs_branch_point;

typedef struct {
    int max_steps;
    double longest_step;
    double max_cost, max_norm; /* the norm is that of X */
    bool find_bifurcations;
    const cs_progress *progress;
} cs_trace_options;

typedef struct {
    cs_branch_point *first, *last;
    cs_stop stop;
} cs_leg;

/* Starts from the point of the curve in the plane through y that is normal to `heading`, and leaves on that
 * side. The points go into `results`. CS_ENOCONVERGE if there is no such start. */
cs_status cs_trace_leg(cs_arena *arena, cs_arena *results, cs_family_curve *curve, const double *y,
                       const double *heading, const cs_trace_options *options, cs_leg *leg);

/* y = the point between two neighbours of a branch at which the parameter has the given value. */
cs_status cs_branch_at(cs_arena *arena, cs_family_curve *curve, const cs_node *a, const cs_node *b,
                       double parameter, double *y);

/* directions = the `count` unit vectors, normal to the tangent, along which other branches can leave the
 * bifurcation at `node`. */
cs_status cs_branch_directions(cs_arena *arena, cs_family_curve *curve, const cs_node *node, int count,
                               double *directions);
