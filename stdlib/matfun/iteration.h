/* The principal root and logarithm from products and inverses alone, several times faster than from a Schur
 * form. Each gives CS_ENOCONVERGE unless it can vouch for its result. Private to matfun. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

cs_status cs_iterate_root(cs_arena *arena, int n, const double *a, double *out);

cs_status cs_iterate_logarithm(cs_arena *arena, int n, const double *a, double *out);

/* out = log(I + d), if the eigenvalues of I + d lie well inside the right half-plane, and the condition
 * number of 2 I + d, relative to that of I, is at most `worst_condition`. out may be d. */
cs_status cs_log_series(cs_arena *arena, int n, const double *d, double worst_condition, double *out);
