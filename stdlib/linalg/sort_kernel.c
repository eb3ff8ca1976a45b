/* Quicksort without branches on the data: vector partitions, down to a bitonic network held in registers. */
#include "linalg/sort_kernel.h"

#include <math.h>
#include <string.h>

#include "linalg/lanes.h"

enum { MOST_VECTORS = CS_LANES == 2 ? 8 : 16, LEAF = MOST_VECTORS * CS_LANES };

#define UNROLL_FULLY _Pragma("GCC unroll 16")

/* Orders each entry i with entry i ^ pattern, where `top` is the pattern's highest bit. */
CS_INLINE void compare_all(cs_vec *x, int vectors, int pattern, int top) {
    UNROLL_FULLY
    for (int v = 0; v < vectors; v++) {
        int w = v ^ (pattern / CS_LANES);
        if (w < v) continue;
        cs_vec other = cs_exchange(x[w], pattern % CS_LANES);
        /* On a tie both return their second operand, which must not turn −0 and 0 into two of one. */
        cs_vec low = cs_plain_min(x[v], other);
        cs_vec high = w > v ? cs_plain_max(other, x[v]) : cs_plain_max(x[v], other);
        if (w > v) x[w] = cs_exchange(high, pattern % CS_LANES);
        x[v] = w > v ? low : cs_choose((cs_lane_numbers() & top) == 0, low, high);
    }
}

CS_INLINE void sort_vectors(size_t count, double *values, int vectors) {
    cs_vec x[MOST_VECTORS] = {};
    UNROLL_FULLY
    for (int v = 0; v < vectors; v++) {
        size_t at = v * CS_LANES;
        x[v] = at + CS_LANES <= count ? *(cs_vec *)(values + at)
               : at < count           ? cs_load_part(count - at, values + at, cs_splat(HUGE_VAL))
                                      : cs_splat(HUGE_VAL);
    }
    int levels = __builtin_ctz(vectors * CS_LANES);
    UNROLL_FULLY
    for (int level = 0; level < levels; level++) {
        compare_all(x, vectors, (2 << level) - 1, 1 << level);
        UNROLL_FULLY
        for (int bit = level - 1; bit >= 0; bit--) compare_all(x, vectors, 1 << bit, 1 << bit);
    }
    UNROLL_FULLY
    for (int v = 0; v < vectors; v++) {
        size_t at = v * CS_LANES;
        if (at + CS_LANES <= count)
            *(cs_vec *)(values + at) = x[v];
        else if (at < count)
            cs_store_part(count - at, x[v], values + at);
    }
}

static void sort_leaf(size_t count, double *x) {
    if (count <= CS_LANES)
        sort_vectors(count, x, 1);
    else if (count <= 2 * CS_LANES)
        sort_vectors(count, x, 2);
    else if (count <= 4 * CS_LANES)
        sort_vectors(count, x, 4);
    else if (count <= 8 * CS_LANES || MOST_VECTORS == 8)
        sort_vectors(count, x, 8);
    else
        sort_vectors(count, x, MOST_VECTORS);
}

/* x[0 … low − 1] are below the pivot, and x[high …] are not. */
typedef struct {
    size_t low, high;
} split;

/* The vector is written at both ends of the gap, and each end keeps its own part. */
CS_INLINE split place(cs_vec values, double pivot, double *x, split at) {
    unsigned below = cs_lanes_below(values, cs_splat(pivot)), count = __builtin_popcount(below);
    *(cs_vec *)(x + at.low) = *(cs_vec *)(x + at.high - CS_LANES) = cs_to_front(values, below);
    return (split){at.low + count, at.high - CS_LANES + count};
}

/* Moves the entries below the pivot to the front, and returns how many they are. Some entries are held aside,
 * which leaves room at each end to write in place. */
static size_t partition(size_t count, double *x, double pivot) {
    enum { VECTORS = MOST_VECTORS / 2, RUN = VECTORS * CS_LANES };
    double held[3 * RUN];
    size_t kept = 2 * RUN + count % RUN, left = RUN, right = count - (kept - RUN);
    memcpy(held, x, RUN * sizeof *x);
    memcpy(held + RUN, x + right, (kept - RUN) * sizeof *x);
    split at = {0, count};
    while (left < right) {
        bool from_left = left - at.low <= at.high - right;
        const cs_vec *run = (const cs_vec *)(x + (from_left ? left : right - RUN));
        left += from_left * RUN;
        right -= !from_left * RUN;
        cs_vec values[VECTORS];
        CS_UNROLL
        for (int v = 0; v < VECTORS; v++) values[v] = run[v];
        CS_UNROLL
        for (int v = 0; v < VECTORS; v++) at = place(values[v], pivot, x, at);
    }
    while (kept % CS_LANES > 0) {
        double value = x[at.low] = x[at.high - 1] = held[--kept];
        at = (split){at.low + (value < pivot), at.high - !(value < pivot)};
    }
    for (size_t i = 0; i < kept; i += CS_LANES) at = place(*(cs_vec *)(held + i), pivot, x, at);
    return at.low;
}

/* The median of a scattered sample, so that no ordinary pattern in the data splits it badly. */
static double choose_pivot(size_t count, const double *x) {
    enum { LARGEST_SAMPLE = 16 };
    double sample[LARGEST_SAMPLE];
    size_t size = count < 8 * LEAF ? LARGEST_SAMPLE / 2 : LARGEST_SAMPLE;
    for (uint64_t k = 0; k < size; k++)
        sample[k] = x[((count + k) * 0x9e3779b97f4a7c15U >> 32) * count >> 32];
    sort_leaf(size, sample);
    return sample[size / 2];
}

static void sort(size_t count, double *x, ptrdiff_t first, ptrdiff_t end) {
    while (count > 1 && first < (ptrdiff_t)count && end > 0) {
        if (count <= LEAF) {
            sort_leaf(count, x);
            return;
        }
        double pivot = choose_pivot(count, x);
        size_t done = partition(count, x, pivot);
        if (done > count / 2) { /* only the smaller part recurses, which bounds the depth */
            sort(count - done, x + done, first - (ptrdiff_t)done, end - (ptrdiff_t)done);
            count = done;
            continue;
        }
        if (done > 0)
            sort(done, x, first, end);
        else /* the pivot is the least value, so its copies need no more work */
            done = pivot == HUGE_VAL ? count : partition(count, x, nextafter(pivot, HUGE_VAL));
        x += done;
        count -= done;
        first -= (ptrdiff_t)done;
        end -= (ptrdiff_t)done;
    }
}

const cs_sort_kernels CS_KERNEL(cs_sorter) = {sort};
