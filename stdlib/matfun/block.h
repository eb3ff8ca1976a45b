/* Blocks of larger matrices, given by a corner and a leading dimension. Private to matfun. */
#pragma once

#include "core/arena.h"
#include "core/status.h"
#include "linalg/dense.h"

static inline void cs_scale_block(int rows, int cols, double factor, double *a, int lda) {
    for (size_t j = 0; j < (size_t)cols; j++) cs_scale(rows, factor, a + j * lda);
}

static inline bool cs_block_is_zero(int rows, int cols, const double *a, int lda) {
    for (size_t j = 0; j < (size_t)cols; j++)
        for (size_t i = 0; i < (size_t)rows; i++)
            if (a[i + j * lda] != 0) return false;
    return true;
}

/* A contiguous copy in the arena, or null. */
double *cs_take_block(cs_arena *arena, int rows, int cols, const double *a, int lda);

/* t and q are n × n, and t is zero left of and below its diagonal block at rows start … start + size − 1.
 * Puts `block` there, and changes the rest of t, and q, to the basis that the orthogonal u gives it. */
cs_status cs_rotate_block(cs_arena *arena, int n, double *t, double *q, int start, int size,
                          const double *block, const double *u);

/* One step of Kublanovskaya's staircase. Rotates the null space of t's trailing block, from row `start` on,
 * to the front of that block, and zeroes those `nullity` columns of it. Singular values up to `tolerance`
 * count as zero; it grows to what the next step should allow. */
cs_status cs_deflate(cs_arena *arena, int n, double *t, double *q, int start, double *tolerance,
                     int *nullity);
