/* One critical point, and Newton's method for it. */
#pragma once

#include "critical/equation.h"

typedef struct {
    double *X, *F; /* d × d each, owned by the caller; X = T C */
    double cost, residual;
    int iterations;
} cs_point;

cs_status cs_point_new(cs_arena *arena, int d, cs_point *point);

/* Fills in F, the cost and the residual from point->X. */
cs_status cs_point_measure(cs_arena *arena, cs_equation *equation, cs_point *point);

/* Moves point->X to a critical point near it. After CS_ENOCONVERGE, the point says how far it got. */
cs_status cs_point_solve(cs_arena *arena, cs_equation *equation, int max_iterations, cs_point *point);

/* The same at a much higher cost, for a point with nearly flat directions. Those arise where R has several
 * negative eigenvalues, which the path can pair in many ways of almost equal cost. */
cs_status cs_point_solve_in_valley(cs_arena *arena, cs_equation *equation, cs_point *point);

/* Whether X is normal, so that the weights do not vary in time. */
bool cs_point_is_constant(int d, const double *X);
