/* The per-CPU loops behind factor.h. Private to linalg. */
#pragma once

#include <stddef.h>

#include "core/cpu.h"

/* The doubles of workspace that `eliminate` needs. */
static inline size_t cs_elimination_size(int n, int count) { return (size_t)n * (n + count + 16); }

typedef struct {
    /* out = diag(rows) a diag(cols), with powers of two that bring each row's and column's peak near 1. */
    void (*equilibrate)(int n, const double *a, double *rows, double *cols, double *out);
    /* Overwrites b (n × count) with a⁻¹ b by Gaussian elimination with row pivots. False for a zero pivot. */
    bool (*eliminate)(int n, const double *a, int count, double *b, double *work);
    /* Step k of an LU factorization, for n >= 8: takes column k times row k from the block below and right of
     * them. */
    void (*update)(int n, int k, double *a);
} cs_solve_kernels;

CS_DECLARE_KERNEL(cs_solve_kernels, cs_solver);
