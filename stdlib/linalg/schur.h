/* The real Schur form, and equations in quasi-triangular matrices. A quasi-triangular matrix is upper
 * triangular but for 2 × 2 diagonal blocks, one for each complex pair of eigenvalues. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Overwrites a (n × n) with the quasi-triangular T of a = Q T Qᵀ. Each 2 × 2 block is [p b; c p] with
 * b c < 0, and has the eigenvalues p ± i √(−b c). q gets the orthogonal Q, or is NULL. */
cs_status cs_schur(cs_arena *arena, int n, double *a, double *q);

/* The eigenvalues of a Schur form, in the order of its diagonal; of a pair, the upper half-plane's first. */
void cs_schur_eigenvalues(int n, const double *t, double *real, double *imaginary);

/* Overwrites c (m × n) with the X of s X + X t = c, for Schur forms s (m × m) and t (n × n).
 * CS_ESINGULAR if s and −t share an eigenvalue to working precision. */
cs_status cs_schur_sylvester(int m, int n, const double *s, const double *t, double *c);
