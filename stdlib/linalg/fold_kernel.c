#include "linalg/fold_kernel.h"

#include <math.h>

#include "linalg/lanes.h"

/* Independent totals hide the latency of a join. A long line is summed in blocks, to keep its rounding small.
 */
enum { CHAINS = 4, STRIDE = CHAINS * CS_LANES, BLOCK = 64 * STRIDE, BAND = 512 };

CS_INLINE cs_vec neutral(cs_fold_kind kind) {
    return cs_splat(kind == CS_FOLD_PRODUCT ? 1
                    : kind == CS_FOLD_MIN   ? HUGE_VAL
                    : kind == CS_FOLD_MAX   ? -HUGE_VAL
                                            : 0);
}

CS_INLINE cs_vec term(cs_fold_kind kind, cs_vec x) {
    switch (kind) {
    case CS_FOLD_SQUARES: return x * x;
    case CS_FOLD_MAGNITUDES:
    case CS_FOLD_PEAK: return cs_magnitude(x);
    case CS_FOLD_NONZEROS: return cs_choose(cs_magnitude(x) > 0, cs_splat(1), x);
    default: return x;
    }
}

CS_INLINE cs_vec join(cs_fold_kind kind, cs_vec x, cs_vec y) {
    switch (kind) {
    case CS_FOLD_PRODUCT: return x * y;
    case CS_FOLD_MIN: return cs_lesser(x, y);
    case CS_FOLD_MAX:
    case CS_FOLD_PEAK: return cs_greater(x, y);
    default: return x + y;
    }
}

CS_INLINE cs_vec add_term(cs_fold_kind kind, cs_vec total, const double *x, cs_vec shift) {
    return join(kind, total, term(kind, *(const cs_vec *)x - shift));
}

CS_INLINE double fold_column(cs_fold_kind kind, size_t count, const double *x, double shift) {
    cs_vec total = neutral(kind), shifts = cs_splat(shift);
    size_t i = 0;
    while (i + STRIDE <= count) {
        cs_vec chain[CHAINS] = {neutral(kind), neutral(kind), neutral(kind), neutral(kind)};
        for (size_t end = count - i > BLOCK ? i + BLOCK : count; i + STRIDE <= end; i += STRIDE) {
            CS_UNROLL
            for (int c = 0; c < CHAINS; c++)
                chain[c] = add_term(kind, chain[c], x + i + c * CS_LANES, shifts);
        }
        total = join(kind, total, join(kind, join(kind, chain[0], chain[1]), join(kind, chain[2], chain[3])));
    }
    for (; i + CS_LANES <= count; i += CS_LANES) total = add_term(kind, total, x + i, shifts);
    if (i < count) {
        cs_vec last = term(kind, cs_load_part(count - i, x + i, shifts) - shifts);
        total = join(kind, total, cs_choose(cs_lane_numbers() < (int64_t)(count - i), last, neutral(kind)));
    }
    CS_UNROLL
    for (int half = CS_LANES / 2; half > 0; half /= 2) total = join(kind, total, cs_exchange(total, half));
    return total[0];
}

CS_INLINE void fold_columns(cs_fold_kind kind, cs_lines a, const double *shifts, double *out) {
    size_t rows = a.rows, j = 0;
    /* Short columns would leave most lanes idle, so each lane takes a column of its own. */
    for (; rows < CS_LANES && j + CS_LANES <= (size_t)a.cols; j += CS_LANES) {
        cs_vec total = neutral(kind), shift = shifts ? *(const cs_vec *)(shifts + j) : cs_splat(0);
        for (size_t i = 0; i < rows; i++)
            total = join(kind, total, term(kind, cs_load_spaced(a.data + i + j * rows, rows) - shift));
        *(cs_vec *)(out + j) = total;
    }
    for (; j < (size_t)a.cols; j++)
        out[j] = fold_column(kind, rows, a.data + j * rows, shifts ? shifts[j] : 0);
}

/* Joins `count` columns, `step` apart, into the totals of `height` rows. */
CS_INLINE void join_columns(cs_fold_kind kind, size_t height, int count, const double *a, size_t step,
                            const double *shifts, double *totals) {
    size_t i = 0;
    for (; i + CS_LANES <= height; i += CS_LANES) {
        cs_vec part = neutral(kind);
        CS_UNROLL
        for (int j = 0; j < count; j++)
            part = add_term(kind, part, a + i + j * step, *(const cs_vec *)(shifts + i));
        *(cs_vec *)(totals + i) = join(kind, *(cs_vec *)(totals + i), part);
    }
    for (int j = 0; i < height && j < count; j++) {
        cs_vec x = cs_load_part(height - i, a + i + j * step, cs_splat(0)) - *(const cs_vec *)(shifts + i);
        *(cs_vec *)(totals + i) = join(kind, *(cs_vec *)(totals + i), term(kind, x));
    }
}

CS_INLINE void fold_rows(cs_fold_kind kind, cs_lines a, const double *shifts, double *out) {
    for (size_t first = 0; first < (size_t)a.rows; first += BAND) {
        size_t height = a.rows - first < BAND ? a.rows - first : BAND;
        double totals[BAND], band_shifts[BAND];
        for (size_t i = 0; i < height; i += CS_LANES) {
            *(cs_vec *)(totals + i) = neutral(kind);
            *(cs_vec *)(band_shifts + i) = !shifts ? cs_splat(0)
                                           : height - i < CS_LANES
                                               ? cs_load_part(height - i, shifts + first + i, cs_splat(0))
                                               : *(const cs_vec *)(shifts + first + i);
        }
        /* While more columns follow, a band's last vector may run on into them: its spare lanes are dropped.
         */
        size_t padded = (height + CS_LANES - 1) / CS_LANES * CS_LANES, j = 0;
        for (; j + 8 + (padded > height ? CS_LANES : 0) <= (size_t)a.cols; j += 8)
            join_columns(kind, padded, 8, a.data + first + j * a.rows, a.rows, band_shifts, totals);
        for (; j < (size_t)a.cols; j++)
            join_columns(kind, height, 1, a.data + first + j * a.rows, a.rows, band_shifts, totals);
        for (size_t i = 0; i < height; i++) out[first + i] = totals[i];
    }
}

#define DEFINE_FOLD(name)                                                                                    \
    static void fold_##name(cs_lines a, const double *shifts, double *out) {                                 \
        if (a.across)                                                                                        \
            fold_rows(CS_FOLD_##name, a, shifts, out);                                                       \
        else                                                                                                 \
            fold_columns(CS_FOLD_##name, a, shifts, out);                                                    \
    }
CS_FOLDS(DEFINE_FOLD)

static double find_in_column(size_t count, const double *x, double value) {
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        const cs_vec *part = (const cs_vec *)(x + i);
        if (cs_any_lane((part[0] == value) | (part[1] == value) | (part[2] == value) | (part[3] == value)))
            break;
    }
    while (i < count && x[i] != value) i++;
    return i < count ? (double)i + 1 : NAN;
}

static void find(cs_lines a, double *values) {
    size_t rows = a.rows;
    for (size_t j = 0; !a.across && j < (size_t)a.cols; j++)
        values[j] = find_in_column(rows, a.data + j * rows, values[j]);
    for (size_t first = 0; a.across && first < rows; first += BAND) {
        size_t height = rows - first < BAND ? rows - first : BAND;
        double found[BAND];
        for (size_t i = 0; i < height; i++) found[i] = NAN;
        for (int j = a.cols; j > 0; j--) {
            const double *column = a.data + first + (j - 1) * rows;
            for (size_t i = 0; i < height; i++) found[i] = column[i] == values[first + i] ? j : found[i];
        }
        for (size_t i = 0; i < height; i++) values[first + i] = found[i];
    }
}

#define LIST(name) fold_##name,
const cs_fold_kernels CS_KERNEL(cs_folds) = {{CS_FOLDS(LIST)}, find};
