/* Damped Newton iteration, dense or matrix-free. It judges a step by the size of the next Newton correction
 * (Deuflhard's natural monotonicity), so that the scaling of the equations does not matter. */
#pragma once

#include "solve/system.h"

/* A damped step cannot follow a narrow curved valley, which a full step leaves and the next returns to. */
typedef enum {
    CS_DAMPED,      /* shortens a step until it helps: stays near the guess */
    CS_CONTRACTING, /* takes full steps, and gives up unless they shrink: for a guess that should be close */
} cs_newton_guard;

typedef struct {
    cs_newton_guard guard;
    int max_iterations;
    double longest_step;
    double tolerance; /* of the correction, relative to 1 + |x|; 0 goes on until rounding stops it */
} cs_newton_options;

typedef struct {
    int iterations;
    double residual; /* |G(x)| at the x that is returned */
} cs_newton_result;

/* Moves x to a root, or returns CS_ENOCONVERGE with x at the last accepted iterate. After CS_OK, the system's
 * latest evaluation is at x and is still in the arena: the caller releases it. */
cs_status cs_newton(cs_arena *arena, const cs_system *system, const cs_newton_options *options, double *x,
                    cs_newton_result *result);

/* Overwrites b with G′(x)⁻¹ b, at the latest evaluation. A dense system also leaves G′(x) in `jacobian`. */
cs_status cs_solve_linearized(cs_arena *arena, const cs_system *system, double *b, double *jacobian);

/* LU factors of a Jacobian. An exactly zero pivot becomes one at rounding level: on a family of roots, the
 * equations are singular but consistent. */
void cs_factor_jacobian(int size, double *jacobian, int *pivots);
