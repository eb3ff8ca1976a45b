/* The per-CPU loops behind elementwise.h. Private to linalg. */
#pragma once

#include "core/cpu.h"
#include "linalg/elementwise.h"

typedef struct {
    bool (*function[CS_FUNCTION_COUNT])(size_t count, const double *x, double *out);
    /* A step is 1 for a run of values, and 0 for a single one. */
    bool (*operation[CS_OPERATION_COUNT])(size_t count, const double *a, size_t a_step, const double *b,
                                          size_t b_step, double *out);
    void (*where)(size_t count, const double *test, const double *yes, const double *no, double *out);
    /* Each of `count` values, `times` times over. */
    void (*repeat)(size_t count, const double *values, size_t times, double *out);
} cs_elementwise_kernels;

CS_DECLARE_KERNEL(cs_elementwise_kernels, cs_elementwise);
