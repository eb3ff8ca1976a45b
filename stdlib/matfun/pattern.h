/* The structure in a matrix's zeros. Private to matfun. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* Finds the order of rows and columns in which a (n × n) is block upper triangular with the smallest blocks.
 * ends gets the row after each block. Within a block, far larger diagonal entries come first, which keeps
 * the QR algorithm accurate on small eigenvalues. */
cs_status cs_order_by_pattern(cs_arena *arena, int n, const double *a, int *order, int *ends);
