/* The poster's SGD, one sample at a time, on a linear network without biases. A step is a chain of tiny
 * products, so it has kernels of its own. Private to flow. */
#pragma once

#include "core/cpu.h"
#include "flow/series.h"

enum { CS_WIDEST_NARROW = 4, CS_WIDEST_SINGLE = 256 };

typedef struct {
    const cs_network *network;
    const cs_samples *samples; /* one for each step */
    const double *rates;       /* likewise */
    double ceiling;            /* of a sample's cost */
    double *weights;
    int done;        /* steps */
    double cost_sum; /* of their samples */
} cs_single_run;

/* Takes steps from run->done on. It stops early, and leaves that step to the general code, at a cost above
 * the ceiling or at weights too large for a series. */
typedef struct {
    cs_status (*descend)(cs_arena *arena, cs_single_run *run);
} cs_single_kernels;

CS_DECLARE_KERNEL(cs_single_kernels, cs_narrow);
CS_DECLARE_KERNEL(cs_single_kernels, cs_wide);
