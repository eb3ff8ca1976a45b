/* LU and Cholesky factors, of n × n matrices unless stated, and what follows from them. Inputs must be
 * finite. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Overwrites a with P a = L U in LAPACK's form; pivots holds n one-based row swaps.
 * CS_ESINGULAR for a zero pivot, with the factors complete. */
cs_status cs_lu(int n, double *a, int *pivots);

/* Overwrites b (n × count) with a⁻¹ b. */
void cs_lu_solve(int n, const double *lu, const int *pivots, int count, double *b);

/* Overwrites the lower triangle of a with L, where a = L Lᵀ, or returns CS_ENOTPD. Leaves the rest alone. */
cs_status cs_cholesky(int n, double *a);

/* Overwrites b (n × count) with (L Lᵀ)⁻¹ b. */
void cs_cholesky_solve(int n, const double *l, int count, double *b);

/* Overwrites b (n × count) with a⁻¹ b. CS_ESINGULAR if a is singular to working precision once its rows and
 * columns are scaled alike. */
cs_status cs_solve(cs_arena *arena, int n, const double *a, int count, double *b);

/* The rows of a (m × n), taken in `order` (m positions, from 1), equal l u. With k = min(m, n), l (m × k) is
 * unit lower triangular, and u (k × n) is upper triangular. */
cs_status cs_lu_factors(cs_arena *arena, int m, int n, const double *a, double *l, double *u, double *order);

/* det a = fraction · 2^exponent, in two parts so that it never overflows. */
cs_status cs_determinant(cs_arena *arena, int n, const double *a, double *fraction, int *exponent);

/* out = a^exponent. A negative exponent inverts a, as cs_solve does. */
cs_status cs_power(cs_arena *arena, int n, const double *a, long long exponent, double *out);
