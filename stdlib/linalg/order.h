/* Sorting and quantiles of every column or every row. NaN sorts last. */
#pragma once

#include "core/arena.h"
#include "core/status.h"
#include "linalg/fold.h"

/* out, of a's shape, gets each line sorted. */
cs_status cs_sort(cs_arena *arena, cs_lines a, bool descending, double *out);

/* out, of a's shape, gets the positions, from 1, that sort each line. Equal entries keep their order. */
cs_status cs_argsort(cs_arena *arena, cs_lines a, bool descending, double *out);

/* The quantiles at `count` levels from 0 to 1, interpolated linearly between the sorted entries. They take
 * the place of each line in out. A missing value that is not skipped makes them NaN. */
cs_status cs_quantiles(cs_arena *arena, cs_lines a, int count, const double *levels, bool skip_missing,
                       double *out);
