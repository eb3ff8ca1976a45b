/* The per-CPU loops behind fold.h. Private to linalg. */
#pragma once

#include "core/cpu.h"
#include "linalg/fold.h"

typedef struct {
    void (*fold[CS_FOLD_COUNT])(cs_lines a, const double *shifts, double *out);
    void (*find)(cs_lines a, double *values);
} cs_fold_kernels;

CS_DECLARE_KERNEL(cs_fold_kernels, cs_folds);
