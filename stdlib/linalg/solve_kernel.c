#include "linalg/solve_kernel.h"

#include <math.h>

#include "linalg/lanes.h"

/* The power of two that takes x into [1, 2), or as near as a double allows. */
CS_INLINE double inverse_magnitude(double x) {
    union {
        double value;
        int64_t bits;
    } number = {x};
    int64_t exponent = 2046 - (number.bits >> 52);
    number.bits = (exponent < 1 ? 1 : exponent) << 52;
    return number.value;
}

static void equilibrate(int n, const double *restrict a, double *restrict rows, double *restrict cols,
                        double *restrict out) {
    size_t size = n, whole = size / CS_LANES * CS_LANES, left = size - whole;
    for (size_t i = 0; i < size; i++) rows[i] = 0;
    cs_vec last = {};
    for (const double *column = a; column < a + size * size; column += size) {
        for (size_t i = 0; i < whole; i += CS_LANES)
            *(cs_vec *)(rows + i) =
                cs_plain_max(*(cs_vec *)(rows + i), cs_magnitude(*(const cs_vec *)(column + i)));
        if (left) last = cs_plain_max(last, cs_magnitude(cs_load_part(left, column + whole, cs_splat(0))));
    }
    for (size_t i = 0; i < size; i++) rows[i] = inverse_magnitude(i < whole ? rows[i] : last[i - whole]);
    cs_vec last_rows = left ? cs_load_part(left, rows + whole, cs_splat(0)) : cs_splat(0);
    for (size_t j = 0; j < size; j++, a += size, out += size) {
        if (left) last = cs_load_part(left, a + whole, cs_splat(0)) * last_rows;
        cs_vec peak = cs_magnitude(last);
        for (size_t i = 0; i < whole; i += CS_LANES)
            peak = cs_plain_max(peak, cs_magnitude(*(const cs_vec *)(a + i) * *(cs_vec *)(rows + i)));
        CS_UNROLL
        for (int half = CS_LANES / 2; half > 0; half /= 2) peak = cs_plain_max(peak, cs_exchange(peak, half));
        cols[j] = inverse_magnitude(peak[0]);
        for (size_t i = 0; i < whole; i += CS_LANES)
            *(cs_vec *)(out + i) = *(const cs_vec *)(a + i) * *(cs_vec *)(rows + i) * cols[j];
        if (left) cs_store_part(left, last * cols[j], out + whole);
    }
}

CS_INLINE void subtract_row(size_t first, size_t end, double factor, const double *row, double *out) {
    for (size_t j = first; j < end; j += CS_LANES)
        *(cs_vec *)(out + j) -= factor * *(const cs_vec *)(row + j);
}

CS_INLINE size_t padded(size_t count) { return (count + CS_LANES - 1) / CS_LANES * CS_LANES; }

/* [a b] is held row by row, each part padded to whole vectors, so that every step is one of whole vectors. */
static bool eliminate(int n, const double *a, int count, double *b, double *work) {
    size_t size = n, split = padded(n), width = split + padded(count);
    double *end = work + size * width;
    for (size_t i = 0; i < size; i++) {
        double *row = work + i * width;
        *(cs_vec *)(row + split - CS_LANES) = *(cs_vec *)(row + width - CS_LANES) = cs_splat(0);
        for (size_t j = 0; j < size; j++) row[j] = a[i + j * size];
        for (size_t j = 0; j < (size_t)count; j++) row[split + j] = b[i + j * size];
    }
    for (size_t k = 0; k < size; k++) {
        double *top = work + k * width, *best = top, largest = 0;
        for (double *row = top; row < end; row += width) {
            best = fabs(row[k]) > largest ? row : best;
            largest = fabs(row[k]) > largest ? fabs(row[k]) : largest;
        }
        if (largest == 0) return false;
        size_t first = k / CS_LANES * CS_LANES;
        for (size_t j = first; j < width; j += CS_LANES) {
            cs_vec kept = *(cs_vec *)(best + j);
            *(cs_vec *)(best + j) = *(cs_vec *)(top + j);
            *(cs_vec *)(top + j) = kept;
        }
        double pivot = top[k];
        for (double *row = top + width; row < end; row += width)
            subtract_row(first, width, row[k] / pivot, top, row);
    }
    for (size_t k = size; k-- > 0;) {
        double *known = work + k * width;
        for (size_t j = split; j < width; j += CS_LANES) *(cs_vec *)(known + j) /= known[k];
        for (double *row = work; row < known; row += width) subtract_row(split, width, row[k], known, row);
        for (size_t j = 0; j < (size_t)count; j++) b[k + j * size] = known[split + j];
    }
    return true;
}

/* Vectors stay at the same rows from step to step, so that each load meets a whole earlier store. The last
 * overlaps the one before it, and a zero multiplier spares the rows that are done. */
static void update(int n, int k, double *a) {
    size_t size = n;
    for (int first = (k + 1) / CS_LANES * CS_LANES; first < n; first += CS_LANES) {
        int row = first + CS_LANES <= n ? first : n - CS_LANES, lowest = first > k ? first : k + 1;
        cs_vec multipliers =
            cs_choose(cs_lane_numbers() + row >= lowest, *(cs_vec *)(a + row + k * size), cs_splat(0));
        _Pragma("GCC unroll 4") for (double *column = a + (k + 1) * size; column < a + size * size;
                                     column += size) *
            (cs_vec *)(column + row) -= multipliers * column[k];
    }
}

const cs_solve_kernels CS_KERNEL(cs_solver) = {equilibrate, eliminate, update};
