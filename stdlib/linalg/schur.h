/* The real Schur form, and equations in quasi-triangular matrices. A quasi-triangular matrix is upper
 * triangular but for 2 × 2 diagonal blocks, one for each complex pair of eigenvalues. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Overwrites a (n × n) with the quasi-triangular T of a = Q T Qᵀ. Each 2 × 2 block is [p b; c p] with
 * b c < 0, and has the eigenvalues p ± i √(−b c). q gets the orthogonal Q, or is null. */
cs_status cs_schur(cs_arena *arena, int n, double *a, double *q);

/* Overwrites c (m × n) with the X of s X + X t = c, for Schur forms s (m × m) and t (n × n).
 * CS_ESINGULAR if s and −t share an eigenvalue to working precision. */
cs_status cs_schur_sylvester(int m, int n, const double *s, const double *t, double *c);

/* c (m × n) and the Schur forms s and t of s X + sign X t = c, as parts of larger matrices. */
typedef struct {
    int m, n;
    const double *s, *t;
    double *c;
    int lds, ldt, ldc;
    double sign;
    double least_pivot; /* stands in for a smaller one */
} cs_sylvester_system;

/* Overwrites c with X and checks nothing. 0 / 0 counts as 0. */
void cs_schur_substitute(cs_sylvester_system system);

/* The size, 1 or 2, of the diagonal block that starts at row i of the n × n form t. */
static inline int cs_schur_block(int n, const double *t, int ldt, int i) {
    return i + 1 < n && t[i + 1 + (size_t)i * ldt] != 0 ? 2 : 1;
}

/* The imaginary part, zero or positive, of that block's eigenvalue. */
double cs_schur_imaginary(int n, const double *t, int ldt, int i);

/* A row near the middle at which a block starts, for n > 2. */
static inline int cs_schur_middle(int n, const double *t, int ldt) {
    return n / 2 - 1 + cs_schur_block(n, t, ldt, n / 2 - 1);
}

/* Moves the chosen rows' eigenvalues to the top of t, in their order, and updates q. `chosen` holds n flags,
 * alike within a block. CS_ENOCONVERGE, with the move half done, if two are too close to be swapped. */
cs_status cs_schur_reorder(cs_arena *arena, int n, const int *chosen, double *t, double *q);
