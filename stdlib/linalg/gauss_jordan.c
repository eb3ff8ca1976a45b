#include "linalg/gauss_jordan.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/simd.h"

CS_INLINE void exchange(double *x, double *y) {
    double kept = *x;
    *x = *y;
    *y = kept;
}

/* Eliminates with columns first … end − 1, and changes only those. */
CS_INLINE void eliminate_panel(int n, int first, int end, double *a, int *pivots) {
    for (int k = first; k < end; k++) {
        double *restrict column = a + (size_t)k * n, largest = fabs(column[k]);
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(column[i]) > largest) largest = fabs(column[pivot = i]);
        pivots[k] = pivot;
        if (pivot != k)
            for (size_t j = first; j < (size_t)end; j++) exchange(&a[k + j * n], &a[pivot + j * n]);
        double reciprocal = 1 / column[k];
        for (int i = 0; i < n; i++) column[i] *= -reciprocal;
        for (int j = first; j < end; j++) {
            if (j == k) continue;
            double *restrict other = a + (size_t)j * n, factor = other[k];
            for (int i = 0; i < n; i++) other[i] += factor * column[i];
            other[k] = factor * reciprocal;
        }
        column[k] = reciprocal;
    }
}

/* Brings `count` other columns up to date with a panel, in one product. */
static void apply_panel(int n, int first, int end, const double *a, const int *pivots, int count,
                        double *columns, double *rows) {
    int width = end - first;
    for (size_t j = 0; j < (size_t)count; j++) {
        double *column = columns + j * n;
        for (int k = first; k < end; k++) {
            rows[k - first + j * width] = column[pivots[k]];
            column[pivots[k]] = column[k];
            column[k] = 0;
        }
    }
    cs_gemm(CS_NN, n, count, width, 1, a + (size_t)first * n, rows, 1, columns);
}

CS_INLINE void undo_swaps(int n, const int *pivots, double *a) {
    for (int k = n - 1; k >= 0; k--)
        if (pivots[k] != k)
            for (size_t i = 0; i < (size_t)n; i++)
                exchange(&a[i + (size_t)k * n], &a[i + (size_t)pivots[k] * n]);
}

cs_status cs_gauss_jordan(cs_arena *arena, int n, double *a) {
#define CASE(size)                                                                                           \
    case size: {                                                                                             \
        int swaps[size];                                                                                     \
        eliminate_panel(size, 0, size, a, swaps);                                                            \
        undo_swaps(size, swaps, a);                                                                          \
        return CS_OK;                                                                                        \
    }
    switch (n) {
        CS_TINY_SIZES(CASE)
    default: break;
    }
#undef CASE
    CS_ARENA_SCOPE(arena);
    int width = n <= 48 ? 4 : n <= 128 ? 8 : n <= 400 ? 16 : 32, *pivots = cs_arena_ints(arena, n);
    double *rows = cs_arena_doubles(arena, (size_t)width * n);
    if (arena->exhausted) return CS_ENOMEM;
    for (int first = 0; first < n; first += width) {
        int end = first + width < n ? first + width : n;
        eliminate_panel(n, first, end, a, pivots);
        apply_panel(n, first, end, a, pivots, first, a, rows);
        apply_panel(n, first, end, a, pivots, n - end, a + (size_t)end * n, rows);
    }
    undo_swaps(n, pivots, a);
    return CS_OK;
}
