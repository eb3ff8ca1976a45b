/* The search for every critical point under a ceiling. */
#pragma once

#include <stdint.h>

#include "core/progress.h"
#include "critical/catalogue.h"

typedef struct {
    double max_merit, max_norm; /* see cs_point_merit; the norm is that of X. One at least is finite */
    double effort;              /* scales the search that must come up empty before it stops */
    int max_points;
    int workers; /* 0 for every core; the result is the same for any number */
    uint64_t seed;
    const cs_progress *progress;
} cs_atlas_options;

typedef struct {
    cs_symmetry symmetry;
    cs_catalogue catalogue; /* also holds points a little over the ceiling, which are stepping stones */
    bool overflowed;        /* it stopped at max_points */
} cs_atlas;

/* Starts from `count` known critical points, whose X lie side by side, and searches until nothing new has
 * turned up for long enough. The atlas lives in `store`, and must not be moved. */
cs_status cs_atlas_search(cs_arena *arena, cs_arena *store, const cs_problem *problem, int count,
                          const double *known, const cs_atlas_options *options, cs_atlas *atlas);
