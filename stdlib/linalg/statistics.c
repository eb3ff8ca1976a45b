#include "linalg/statistics.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/elementwise.h"

static cs_operand whole(cs_lines a) { return (cs_operand){a.rows, a.cols, a.data}; }

/* out = operation(a, the value of its line) */
static void with_each_line(cs_operation operation, cs_lines a, const double *values, double *out) {
    cs_operand per_line = {a.across ? a.rows : 1, a.across ? 1 : a.cols, values};
    cs_broadcast(operation, whole(a), per_line, a.rows, a.cols, out);
}

static void divide(int count, double divisor, double *x) {
    cs_operate(CS_EACH_divide, count, x, 1, &divisor, 0, x);
}

/* Means taken about each line's first entry, so that a constant line's is exact. */
static void anchored_means(cs_lines a, double *anchors, double *means) {
    int count = cs_line_count(a), length = cs_line_length(a);
    for (int k = 0; k < count; k++) anchors[k] = length > 0 ? a.data[cs_line_start(a, k)] : 0;
    cs_fold(CS_FOLD_SUM, a, anchors, means);
    divide(count, length, means);
    cs_combine(count, 1, anchors, 1, means, means);
}

static double scaled_norm(cs_lines a, int line, double shift, double p) {
    const double *x = a.data + cs_line_start(a, line);
    size_t length = cs_line_length(a), step = cs_line_step(a);
    double largest = 0, sum = 0;
    for (size_t i = 0; i < length; i++) {
        double size = fabs(x[i * step] - shift);
        if (isnan(size)) return NAN;
        if (size > largest) largest = size;
    }
    if (largest == 0 || isinf(largest)) return largest;
    for (size_t i = 0; i < length; i++) sum += pow(fabs(x[i * step] - shift) / largest, p);
    return largest * pow(sum, 1 / p);
}

/* The Euclidean norms of the shifted lines, free of overflow and underflow. */
static void lengths(cs_lines a, const double *shifts, double *out) {
    cs_fold(CS_FOLD_SQUARES, a, shifts, out);
    for (int k = 0; k < cs_line_count(a); k++)
        out[k] =
            out[k] < 0x1p-900 || isinf(out[k]) ? scaled_norm(a, k, shifts ? shifts[k] : 0, 2) : sqrt(out[k]);
}

static void norms(cs_lines a, double p, double *out) {
    if (p == 2)
        lengths(a, nullptr, out);
    else if (p == 1 || isinf(p))
        cs_fold(p == 1 ? CS_FOLD_MAGNITUDES : CS_FOLD_PEAK, a, nullptr, out);
    else
        for (int k = 0; k < cs_line_count(a); k++) out[k] = scaled_norm(a, k, 0, p);
}

static cs_status spreads(cs_arena *arena, cs_lines a, double ddof, bool root, double *out) {
    CS_ARENA_SCOPE(arena);
    int count = cs_line_count(a);
    double *means = cs_arena_doubles(arena, count), freedom = cs_line_length(a) - ddof;
    if (arena->exhausted) return CS_ENOMEM;
    anchored_means(a, out, means);
    if (root)
        lengths(a, means, out);
    else
        cs_fold(CS_FOLD_SQUARES, a, means, out);
    divide(count, freedom <= 0 ? NAN : root ? sqrt(freedom) : freedom, out);
    return CS_OK;
}

/* The first position of the extreme value in each line. A long column is searched in its best block only. */
static void locate(cs_fold_kind kind, cs_lines a, double *out) {
    enum { BLOCK = 2048 };
    int length = cs_line_length(a);
    if (cs_line_step(a) != 1 || length <= BLOCK) {
        cs_fold(kind, a, nullptr, out);
        cs_find_in_lines(a, out);
        return;
    }
    for (int k = 0; k < cs_line_count(a); k++) {
        const double *x = a.data + cs_line_start(a, k);
        cs_lines best = {0, 1, x, false};
        for (int first = 0, size; first < length; first += size) {
            size = length - first < BLOCK ? length - first : BLOCK;
            cs_lines block = {size, 1, x + first, false};
            double value;
            cs_fold(kind, block, nullptr, &value);
            if (first > 0 && !isnan(value) && !(kind == CS_FOLD_MIN ? value < out[k] : value > out[k]))
                continue;
            out[k] = value;
            best = block;
        }
        cs_find_in_lines(best, out + k);
        out[k] += (double)(best.data - x);
    }
}

static cs_status reduce_all(cs_arena *arena, cs_statistic statistic, cs_lines a, cs_statistic_options options,
                            double *out) {
    static const cs_fold_kind folds[] = {[CS_SUM] = CS_FOLD_SUM,           [CS_PRODUCT] = CS_FOLD_PRODUCT,
                                         [CS_MIN] = CS_FOLD_MIN,           [CS_MAX] = CS_FOLD_MAX,
                                         [CS_NONZEROS] = CS_FOLD_NONZEROS, [CS_MEAN] = CS_FOLD_SUM};
    switch (statistic) {
    case CS_VARIANCE:
    case CS_DEVIATION: return spreads(arena, a, options.ddof, statistic == CS_DEVIATION, out);
    case CS_NORM: norms(a, options.p, out); break;
    case CS_ARGMIN: locate(CS_FOLD_MIN, a, out); break;
    case CS_ARGMAX: locate(CS_FOLD_MAX, a, out); break;
    default:
        cs_fold(folds[statistic], a, nullptr, out);
        if (statistic == CS_MEAN) divide(cs_line_count(a), cs_line_length(a), out);
        if ((statistic == CS_MIN || statistic == CS_MAX) && cs_line_length(a) == 0)
            cs_fill(cs_line_count(a), NAN, out);
    }
    return CS_OK;
}

/* The values of a line that are not missing, as a column in the buffer. */
static cs_lines present(cs_lines a, int line, double *buffer) {
    size_t count =
        cs_copy_present(cs_line_length(a), a.data + cs_line_start(a, line), cs_line_step(a), buffer);
    return (cs_lines){(int)count, 1, buffer, false};
}

/* Turns a position among the values that are present into one in the whole line. */
static double position_in_line(cs_lines a, int line, int among_present) {
    const double *x = a.data + cs_line_start(a, line);
    int position = 0;
    while (among_present > 0) among_present -= !isnan(x[position++ * cs_line_step(a)]);
    return position;
}

cs_status cs_reduce(cs_arena *arena, cs_statistic statistic, cs_lines a, cs_statistic_options options,
                    double *out) {
    CS_TRY(reduce_all(arena, statistic, a, options, out));
    if (!options.skip_missing) return CS_OK;
    CS_ARENA_SCOPE(arena);
    double *buffer = cs_arena_doubles(arena, cs_line_length(a));
    if (arena->exhausted) return CS_ENOMEM;
    for (int k = 0; k < cs_line_count(a); k++) {
        if (!isnan(out[k])) continue;
        CS_TRY(reduce_all(arena, statistic, present(a, k, buffer), options, out + k));
        if (statistic >= CS_ARGMIN && !isnan(out[k])) out[k] = position_in_line(a, k, (int)out[k]);
    }
    return CS_OK;
}

cs_status cs_center(cs_arena *arena, cs_lines a, bool skip_missing, double *out) {
    CS_ARENA_SCOPE(arena);
    int count = cs_line_count(a);
    double *anchors = cs_arena_doubles(arena, count), *means = cs_arena_doubles(arena, count);
    double *buffer = cs_arena_doubles(arena, skip_missing ? cs_line_length(a) : 0);
    if (arena->exhausted) return CS_ENOMEM;
    anchored_means(a, anchors, means);
    for (int k = 0; skip_missing && k < count; k++)
        if (isnan(means[k])) anchored_means(present(a, k, buffer), anchors, means + k);
    with_each_line(CS_EACH_subtract, a, means, out);
    return CS_OK;
}

cs_status cs_standardize(cs_arena *arena, cs_lines a, cs_statistic_options options, double *out,
                         int *constant) {
    CS_ARENA_SCOPE(arena);
    double *deviations = cs_arena_doubles(arena, cs_line_count(a));
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_reduce(arena, CS_DEVIATION, a, options, deviations));
    for (*constant = 0; *constant < cs_line_count(a); ++*constant)
        if (deviations[*constant] == 0) return CS_EDOMAIN;
    CS_TRY(cs_center(arena, a, options.skip_missing, out));
    a.data = out;
    with_each_line(CS_EACH_divide, a, deviations, out);
    return CS_OK;
}

static void mean_products(cs_lines a, cs_lines b, double ddof, double *out) {
    int length = cs_line_length(a);
    if (a.data == b.data && a.rows == b.rows && a.cols == b.cols)
        cs_gram(!a.across, cs_line_count(a), length, 1 / (length - ddof), a.data, out);
    else
        cs_gemm(a.across ? CS_NT : CS_TN, cs_line_count(a), cs_line_count(b), length, 1 / (length - ddof),
                a.data, b.data, 0, out);
}

cs_status cs_covariance(cs_arena *arena, cs_lines a, cs_lines b, double ddof, double *out) {
    CS_ARENA_SCOPE(arena);
    bool same = a.data == b.data;
    double *x = cs_arena_doubles(arena, (size_t)a.rows * a.cols);
    double *y = same ? x : cs_arena_doubles(arena, (size_t)b.rows * b.cols);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_center(arena, a, false, x));
    if (!same) CS_TRY(cs_center(arena, b, false, y));
    a.data = x;
    b.data = y;
    mean_products(a, b, ddof, out);
    return CS_OK;
}

void cs_correlation(cs_lines a, cs_lines b, double *out) {
    mean_products(a, b, 1, out);
    size_t rows = cs_line_count(a), size = rows * cs_line_count(b);
    cs_operate(CS_EACH_minimum, size, out, 1, &(double){1}, 0, out);
    cs_operate(CS_EACH_maximum, size, out, 1, &(double){-1}, 0, out);
    for (size_t i = 0; a.data == b.data && i < rows; i++) out[i * (rows + 1)] = round(out[i * (rows + 1)]);
}

void cs_accumulate(cs_lines a, bool multiply, double *out) {
    size_t rows = a.rows, size = rows * a.cols;
    if (a.across && rows > 1 && size > 0) {
        cs_copy(rows, a.data, out);
        if (multiply)
            for (size_t i = rows; i < size; i++) out[i] = out[i - rows] * a.data[i];
        else
            for (size_t i = rows; i < size; i++) out[i] = out[i - rows] + a.data[i];
        return;
    }
    for (size_t first = 0, length = cs_line_length(a); first < size; first += length) {
        double total = multiply;
        for (size_t i = first; i < first + length; i++)
            out[i] = total = multiply ? total * a.data[i] : total + a.data[i];
    }
}
