/* The inverse for inner loops, whose callers judge the result themselves. cs_solve is the careful one. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Overwrites a (n × n) with its inverse. A singular a leaves Inf or NaN. */
cs_status cs_gauss_jordan(cs_arena *arena, int n, double *a);
