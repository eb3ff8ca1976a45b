/* Eigenvalue and singular value decompositions. Each refuses NaN and Inf, which can hang LAPACK. */
#pragma once

#include <float.h>

#include "core/arena.h"
#include "core/status.h"

/* Eigenvalues, lowest first, of the symmetric n × n matrix in a's lower triangle. Destroys a, or replaces it
 * with the orthonormal eigenvectors. */
cs_status cs_eigh(cs_arena *arena, int n, double *a, bool want_vectors, double *values);

/* Eigenvalues of a general n × n matrix, in no order. Destroys a. */
cs_status cs_eigenvalues(cs_arena *arena, int n, double *a, double *real, double *imaginary);

/* The same in order of real part, with a conjugate pair side by side, the upper half-plane's first. The two n
 * × n matrices get the unit eigenvectors, or are both null. */
cs_status cs_eig(cs_arena *arena, int n, const double *a, double *real, double *imaginary,
                 double *real_vectors, double *imaginary_vectors);

/* The thin SVD a = u diag(s) vt, largest value first. With k = min(m, n), u is m × k and vt is k × n; both
 * are null for the values alone. */
cs_status cs_svd(cs_arena *arena, int m, int n, const double *a, double *u, double *s, double *vt);

/* The same with a square u (m × m) and vt (n × n). */
cs_status cs_full_svd(cs_arena *arena, int m, int n, const double *a, double *u, double *s, double *vt);

/* The share of the largest singular value below which another is only rounding: NumPy's and MATLAB's rule. */
static inline double cs_rank_tolerance(int m, int n) { return (m > n ? m : n) * DBL_EPSILON; }

/* Overwrites a with D⁻¹ a D, whose rows and columns have like norms. scales gets D: n powers of two. */
void cs_balance(int n, double *a, double *scales);
