/* Whole-vector operations for the kernels of flow. */
#pragma once

#include "linalg/simd.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define CS_LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define CS_HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#define CS_ROTATED(x, r) ((cs_vec)_mm512_alignr_epi64((__m512i)(x), (__m512i)(x), r))
#elif defined(__AVX2__)
#define CS_LOW_HALVES 0, 4, 1, 5
#define CS_HIGH_HALVES 2, 6, 3, 7
#define CS_ROTATED(x, r) __builtin_shufflevector(x, x, (r) % 4, ((r) + 1) % 4, ((r) + 2) % 4, ((r) + 3) % 4)
#else
#define CS_LOW_HALVES 0, 2
#define CS_HIGH_HALVES 1, 3
#define CS_ROTATED(x, r) __builtin_shufflevector(x, x, (r) % 2, ((r) + 1) % 2)
#endif

#define CS_AT(pointer) (*(cs_vec *)(pointer))

/* Lane i gets lane i + r, wrapped. The instruction needs r as a literal. */
CS_INLINE cs_vec cs_rotate(cs_vec x, int r) {
#define CASE(turn)                                                                                           \
    case turn: return CS_ROTATED(x, turn);
    switch (r) {
        CS_TINY_SIZES(CASE)
    default: return x;
    }
#undef CASE
}

/* out = scale · aᵀ for one square of CS_LANES, inside matrices whose columns are `stride` apart. */
CS_INLINE void cs_transpose_square(size_t stride, double scale, const double *a, double *out) {
    cs_vec column[CS_LANES], mixed[CS_LANES];
    CS_UNROLL
    for (int j = 0; j < CS_LANES; j++) column[j] = CS_AT(a + j * stride);
    CS_UNROLL
    for (int round = 1; round < CS_LANES; round *= 2) {
        CS_UNROLL
        for (int j = 0; j < CS_LANES / 2; j++) {
            mixed[2 * j] = __builtin_shufflevector(column[j], column[j + CS_LANES / 2], CS_LOW_HALVES);
            mixed[2 * j + 1] = __builtin_shufflevector(column[j], column[j + CS_LANES / 2], CS_HIGH_HALVES);
        }
        CS_UNROLL
        for (int j = 0; j < CS_LANES; j++) column[j] = mixed[j];
    }
    CS_UNROLL
    for (int j = 0; j < CS_LANES; j++) CS_AT(out + j * stride) = scale * column[j];
}

/* out = scale · aᵀ, both n × n with n >= CS_LANES. The last squares overlap those before them. */
CS_INLINE void cs_inline_transpose(size_t n, double scale, const double *a, double *out) {
    for (size_t j = 0; j < n; j += CS_LANES)
        for (size_t i = 0; i < n; i += CS_LANES) {
            size_t row = i + CS_LANES > n ? n - CS_LANES : i, column = j + CS_LANES > n ? n - CS_LANES : j;
            cs_transpose_square(n, scale, a + row + column * n, out + column + row * n);
        }
}
