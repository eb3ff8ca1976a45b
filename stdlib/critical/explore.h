/* The moves of a search for all critical points. Each call is one task, whose finds depend only on its
 * arguments. */
#pragma once

#include "core/bytes.h"
#include "core/random.h"
#include "critical/point.h"

typedef struct {
    cs_problem problem;
    double max_merit, max_norm;             /* see cs_point_merit; the norm is that of X */
    double radius;                          /* of the X that can meet both limits */
    double likely_radius, inhabited_radius; /* of where points can be expected, and of where some are known */
} cs_region;

/* Both leave the X of each point in the region that they reach, right to about eight digits, one after
 * another, in the arena. */

/* Newton's method from random starts. */
cs_status cs_explore_randomly(cs_arena *arena, const cs_region *region, int starts, cs_random *random,
                              cs_bytes *finds);

/* Looks around a known point. The first visit also follows it in λ. */
cs_status cs_explore_around(cs_arena *arena, const cs_region *region, const double *X, bool first_visit,
                            cs_random *random, cs_bytes *finds);
