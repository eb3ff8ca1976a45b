/* What the matrix functions first want to know about their argument. Private to matfun. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* 0, or the offset from a diagonal entry of a triangular matrix to its neighbour in the nonzero triangle. */
static inline int cs_find_triangle(int n, const double *a) {
    bool upper = true, lower = true;
    for (size_t j = 1; j < (size_t)n && (upper || lower); j++)
        for (size_t i = 0; i < j; i++) {
            upper &= a[j + i * n] == 0;
            lower &= a[i + j * n] == 0;
        }
    return upper ? n : lower ? 1 : 0;
}

typedef struct {
    int n;
    const double *a; /* the argument over 2^exponent */
    int exponent;    /* even, and zero unless the entries are near the ends of the range of doubles */
    bool symmetric;  /* up to rounding that carries no information */
    bool iterate;    /* the methods of iteration.h are worth a try */
} cs_input;

/* The result points into a or the arena. */
cs_status cs_inspect_input(cs_arena *arena, int n, const double *a, cs_input *input);
