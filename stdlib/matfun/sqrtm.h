/* The matrix square root. Matrices are n × n, and outputs alias no input. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* The principal root, as real + i · imaginary. If `imaginary` is null the root is real: paired negative
 * eigenvalues become quarter turns, and an unpaired one is CS_ENOREAL and goes to `culprit`, unless that is
 * null. CS_ESINGULAR if the eigenvalue 0 is defective. */
cs_status cs_sqrtm(cs_arena *arena, int n, const double *a, double *real, double *imaginary, double *culprit);
