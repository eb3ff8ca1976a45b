/* The per-CPU sort behind order.h. Private to linalg. */
#pragma once

#include <stddef.h>

#include "core/cpu.h"

typedef struct {
    /* Rearranges x, which holds no NaN, so that positions first … end − 1 hold what a full sort would put
     * there. */
    void (*sort)(size_t count, double *x, ptrdiff_t first, ptrdiff_t end);
} cs_sort_kernels;

CS_DECLARE_KERNEL(cs_sort_kernels, cs_sorter);
