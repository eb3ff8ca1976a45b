/* Operations on one vector of doubles that C's operators lack, for *_kernel.c files. */
#pragma once

#include <stdint.h>

#include "linalg/simd.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* What comparing two cs_vec gives: all ones in a lane for true. */
typedef int64_t cs_bits CS_VECTOR(CS_LANES);

CS_INLINE cs_vec cs_splat(double x) { return x - (cs_vec){}; }

CS_INLINE cs_vec cs_choose(cs_bits test, cs_vec yes, cs_vec no) {
    return (cs_vec)((test & (cs_bits)yes) | (~test & (cs_bits)no));
}

CS_INLINE cs_bits cs_is_nan(cs_vec x) { return x != x; } /* NOLINT(misc-redundant-expression) */

CS_INLINE cs_vec cs_magnitude(cs_vec x) { return (cs_vec)((cs_bits)x & INT64_MAX); }

CS_INLINE bool cs_any_lane(cs_bits test) {
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)test);
#elif defined(__AVX2__)
    return _mm256_movemask_pd((__m256d)test);
#else
    return test[0] | test[1];
#endif
}

CS_INLINE cs_bits cs_lane_numbers() {
    static const int64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return *(const cs_bits *)numbers;
}

/* The first `count` lanes, 0 < count < CS_LANES, from x and the rest from `padding`. */
CS_INLINE cs_vec cs_load_part(size_t count, const double *x, cs_vec padding) {
#if defined(__AVX512F__)
    return _mm512_mask_loadu_pd(padding, (1U << count) - 1, x);
#elif defined(__AVX2__)
    cs_bits wanted = cs_lane_numbers() < (int64_t)count;
    return _mm256_blendv_pd(padding, _mm256_maskload_pd(x, (__m256i)wanted), (__m256d)wanted);
#else
    (void)count;
    return (cs_vec){x[0], padding[1]};
#endif
}

CS_INLINE void cs_store_part(size_t count, cs_vec x, double *out) {
#if defined(__AVX512F__)
    _mm512_mask_storeu_pd(out, (1U << count) - 1, x);
#elif defined(__AVX2__)
    /* A masked store takes dozens of cycles on AMD's CPUs before AVX-512. */
    if (count == 1)
        out[0] = x[0];
    else
        *(cs_vec2 *)out = (cs_vec2){x[0], x[1]};
    if (count == 3) out[2] = x[2];
#else
    (void)count;
    out[0] = x[0];
#endif
}

/* x[0], x[step], x[2 step], … */
CS_INLINE cs_vec cs_load_spaced(const double *x, size_t step) {
    cs_vec gathered = {};
    CS_UNROLL
    for (int i = 0; i < CS_LANES; i++) gathered[i] = x[i * step];
    return gathered;
}

/* Lane i of the result is lane sources[i] of x followed by y. With constant sources this is one shuffle. */
CS_INLINE cs_vec cs_shuffle(cs_vec x, cs_vec y, cs_bits sources) {
#ifdef __clang__
    cs_vec shuffled = x;
    for (int i = 0; i < CS_LANES; i++) shuffled[i] = (sources[i] < CS_LANES ? x : y)[sources[i] % CS_LANES];
    return shuffled;
#else
    return __builtin_shuffle(x, y, sources);
#endif
}

/* Lane i of the result is lane i ^ pattern of x. */
CS_INLINE cs_vec cs_exchange(cs_vec x, int pattern) { return cs_shuffle(x, x, cs_lane_numbers() ^ pattern); }

/* One instruction each. Either NaN gives y. */
#if defined(__AVX512F__)
CS_INLINE cs_vec cs_plain_min(cs_vec x, cs_vec y) { return _mm512_min_pd(x, y); }
CS_INLINE cs_vec cs_plain_max(cs_vec x, cs_vec y) { return _mm512_max_pd(x, y); }
#elif defined(__AVX2__)
CS_INLINE cs_vec cs_plain_min(cs_vec x, cs_vec y) { return _mm256_min_pd(x, y); }
CS_INLINE cs_vec cs_plain_max(cs_vec x, cs_vec y) { return _mm256_max_pd(x, y); }
#else
CS_INLINE cs_vec cs_plain_min(cs_vec x, cs_vec y) { return cs_choose(x < y, x, y); }
CS_INLINE cs_vec cs_plain_max(cs_vec x, cs_vec y) { return cs_choose(x > y, x, y); }
#endif

/* As in NumPy, NaN wins. */
#if defined(__AVX512F__)
CS_INLINE cs_vec cs_lesser(cs_vec x, cs_vec y) {
    return _mm512_mask_min_pd(y, _mm512_cmp_pd_mask(y, y, _CMP_ORD_Q), y, x);
}
CS_INLINE cs_vec cs_greater(cs_vec x, cs_vec y) {
    return _mm512_mask_max_pd(y, _mm512_cmp_pd_mask(y, y, _CMP_ORD_Q), y, x);
}
#else
CS_INLINE cs_vec cs_lesser(cs_vec x, cs_vec y) { return cs_choose(cs_is_nan(y), y, cs_plain_min(y, x)); }
CS_INLINE cs_vec cs_greater(cs_vec x, cs_vec y) { return cs_choose(cs_is_nan(y), y, cs_plain_max(y, x)); }
#endif

/* cs_lanes_below sets bit i where x[i] < y[i]. cs_to_front moves the lanes whose bits are set ahead of the
 * rest. */
#if defined(__AVX512F__)
CS_INLINE unsigned cs_lanes_below(cs_vec x, cs_vec y) { return _mm512_cmp_pd_mask(x, y, _CMP_LT_OQ); }
CS_INLINE cs_vec cs_to_front(cs_vec x, unsigned lanes) {
    return _mm512_mask_compress_pd(cs_exchange(_mm512_mask_compress_pd(x, ~lanes, x), CS_LANES - 1), lanes,
                                   x);
}
#elif defined(__AVX2__)
CS_INLINE unsigned cs_lanes_below(cs_vec x, cs_vec y) { return _mm256_movemask_pd((__m256d)(x < y)); }
CS_INLINE cs_vec cs_to_front(cs_vec x, unsigned lanes) {
    /* A byte for each half of a double. */
    enum { A = 0x0100, B = 0x0302, C = 0x0504, D = 0x0706 };
    static const uint16_t orders[16][4] = {
        {A, B, C, D}, {A, B, C, D}, {B, A, C, D}, {A, B, C, D}, {C, A, B, D}, {A, C, B, D},
        {B, C, A, D}, {A, B, C, D}, {D, A, B, C}, {A, D, B, C}, {B, D, A, C}, {A, B, D, C},
        {C, D, A, B}, {A, C, D, B}, {B, C, D, A}, {A, B, C, D},
    };
    return (cs_vec)_mm256_permutevar8x32_ps((__m256)x, _mm256_cvtepu8_epi32(_mm_loadu_si64(orders[lanes])));
}
#else
CS_INLINE unsigned cs_lanes_below(cs_vec x, cs_vec y) { return (x[0] < y[0]) | (x[1] < y[1]) << 1; }
CS_INLINE cs_vec cs_to_front(cs_vec x, unsigned lanes) {
    return cs_choose((cs_bits){} - (lanes == 2), cs_exchange(x, 1), x);
}
#endif
