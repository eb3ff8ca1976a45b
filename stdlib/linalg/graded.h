/* Eigenvalues of a positive definite matrix whose rows differ widely in scale. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* a = vectors diag(values) vectorsᵀ, largest first, by Jacobi rotations of the Cholesky factor. Slower than
 * cs_eigh, but the scales of the rows cost the small eigenvalues no digits. a must be finite. CS_ENOTPD
 * leaves the outputs alone. */
cs_status cs_graded_eigh(cs_arena *arena, int n, const double *a, double *vectors, double *values);
