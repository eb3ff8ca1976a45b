/* The span of the data, in which every fit works. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* X (rows × cols) = U diag(s) Vᵀ, largest value first. With k = min(rows, cols), U is rows × k and V is
 * cols × k; their first *rank columns stand above rounding. */
cs_status cs_fit_span(cs_arena *arena, int rows, int cols, const double *X, double *U, double *s, double *V,
                      int *rank);

/* out (n × n) = outside I + U (core − outside I) Uᵀ, for orthonormal U (n × r). */
cs_status cs_fit_expand(cs_arena *arena, int n, int r, const double *U, const double *core, double outside,
                        double *out);

/* Overwrites X (n × count) with R X, where R is upper triangular and RᵀR = I + U (core − I) Uᵀ is
 * semidefinite. R is never formed. */
cs_status cs_fit_apply_cholesky(cs_arena *arena, int n, int r, const double *U, const double *core, int count,
                                double *X);
