/* The rotations Q that commute with R and Σ. They carry a critical point X to the family Q X Qᵀ. */
#pragma once

#include "core/arena.h"
#include "core/status.h"
#include "flow/problem.h"

enum { CS_LARGEST_SYMMETRY_SIZE = 16 };

typedef struct {
    int d, dimension;
    double *generators; /* `dimension` orthogonal skew matrices S, each of norm √2; Q = e^S */
} cs_symmetry;

/* The symmetry that all the problems share. It is left empty above CS_LARGEST_SYMMETRY_SIZE. */
cs_status cs_symmetry_find(cs_arena *arena, const cs_problem *problems, int count, cs_symmetry *symmetry);

/* out = a b − b a */
void cs_commutator(int d, const double *a, const double *b, double *out);

/* The dimension of the family through X: 0 for a point that every rotation leaves alone, to within a relative
 * tolerance. */
cs_status cs_family_dimension(cs_arena *arena, const cs_symmetry *symmetry, const double *X, double tolerance,
                              int *dimension);

/* Whether some rotation of the connected group brings X within `tolerance` of Y. */
cs_status cs_same_family(cs_arena *arena, const cs_symmetry *symmetry, const double *X, const double *Y,
                         double tolerance, bool *same);

/* out = e^S X e^{−S}. out may be X. */
cs_status cs_rotate(cs_arena *arena, int d, const double *S, const double *X, double *out);
