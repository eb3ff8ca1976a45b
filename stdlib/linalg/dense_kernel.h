/* The per-CPU loops behind dense.h. Private to linalg. */
#pragma once

#include "core/cpu.h"
#include "linalg/simd.h"

enum { CS_LARGEST_FIXED_SIZE = 16 };

typedef struct {
    void (*square[CS_LARGEST_FIXED_SIZE + 1])(const double *a, const double *b, double *c);
    void (*product)(const cs_product *product);
    /* The same for aᵀ in place of a, where a is k × m and b's columns are contiguous. */
    void (*inner_products)(const cs_product *product);
    double (*dot)(size_t count, const double *x, const double *y);
    void (*combine)(size_t count, double a, const double *x, double b, const double *y, double *out);
    void (*transpose)(size_t rows, size_t cols, double scale, const double *a, double *out);
} cs_dense_kernels;

CS_DECLARE_KERNEL(cs_dense_kernels, cs_dense);
