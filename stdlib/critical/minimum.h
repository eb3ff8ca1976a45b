#pragma once

#include <stdint.h>

#include "core/progress.h"
#include "critical/point.h"

typedef struct {
    int starts; /* 0 picks a number to suit d */
    uint64_t seed;
    const cs_progress *progress;
} cs_minimum_options;

/* The cheapest critical point that descents from several starts reach; at 0⁺, the one of least norm.
 * CS_ENOCONVERGE if the best of them does not converge. */
cs_status cs_find_minimum(cs_arena *arena, const cs_problem *problem, const cs_minimum_options *options,
                          cs_point *best);

/* Moves point->X to the minimum that lies downhill from its path. `settle` takes longer, and gets away from
 * a saddle that is nearly flat. */
cs_status cs_point_descend(cs_arena *arena, const cs_problem *problem, bool settle, cs_point *point);

/* What orders critical points: the cost less its constant part, over μ. At 0⁺ that is ½ |X|². */
double cs_point_merit(const cs_problem *problem, const cs_point *point);
