/* The principal root and logarithm of an n × n Schur form with no negative eigenvalue. Private to matfun. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Overwrites t, whose leading dimension is ldt. Zero eigenvalues must be neighbours, in a block of zeros. */
void cs_triangular_root(int n, double *t, int ldt);

/* Overwrites t, which must be nonsingular. */
cs_status cs_triangular_logarithm(cs_arena *arena, int n, double *t, int ldt);
