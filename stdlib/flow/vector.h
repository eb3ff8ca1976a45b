/* Whole-vector operations for the kernels of flow. */
#pragma once

#include "linalg/simd.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define CS_ROTATED(x, r) ((cs_vec)_mm512_alignr_epi64((__m512i)(x), (__m512i)(x), r))
#elif defined(__AVX2__)
#define CS_ROTATED(x, r) __builtin_shufflevector(x, x, (r) % 4, ((r) + 1) % 4, ((r) + 2) % 4, ((r) + 3) % 4)
#else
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
