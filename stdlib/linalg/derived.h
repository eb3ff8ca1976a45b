/* What follows from the singular value and Schur decompositions. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* out (n × m) = the pseudo-inverse of a (m × n). Singular values up to `tolerance` times the largest count as
 * zero; see cs_rank_tolerance. */
cs_status cs_pseudo_inverse(cs_arena *arena, int m, int n, const double *a, double tolerance, double *out);

/* a (m × n) = u p, where u (m × n) has orthonormal columns, or rows if m < n, and p (n × n) is semidefinite.
 */
cs_status cs_polar(cs_arena *arena, int m, int n, const double *a, double *u, double *p);

/* The x (m × n) of a x + x b = c, for a (m × m) and b (n × n). CS_ESINGULAR if a and −b share an eigenvalue
 * to working precision. */
cs_status cs_sylvester(cs_arena *arena, int m, int n, const double *a, const double *b, const double *c,
                       double *x);
