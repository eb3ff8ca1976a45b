/* Sums, products and extremes of every column or every row. NaN in a line makes its result NaN. */
#pragma once

#include <stddef.h>

/* A matrix seen as lines: its columns, or its rows if `across`. The whole of it is one column. */
typedef struct {
    int rows, cols;
    const double *data;
    bool across;
} cs_lines;

static inline int cs_line_count(cs_lines a) { return a.across ? a.rows : a.cols; }
static inline int cs_line_length(cs_lines a) { return a.across ? a.cols : a.rows; }

/* How far apart a line's entries lie, and where the line starts. */
static inline size_t cs_line_step(cs_lines a) { return a.across ? a.rows : 1; }
static inline size_t cs_line_start(cs_lines a, int line) {
    return a.across ? (size_t)line : (size_t)line * a.rows;
}

/* clang-format off */
#define CS_FOLDS(X) X(SUM) X(SQUARES) X(MAGNITUDES) X(NONZEROS) X(PRODUCT) X(MIN) X(MAX) X(PEAK)
#define CS_ENUMERATE_FOLD(name) CS_FOLD_##name,
/* PEAK is the largest magnitude. */
typedef enum { CS_FOLDS(CS_ENUMERATE_FOLD) CS_FOLD_COUNT } cs_fold_kind;
/* clang-format on */

/* One result for each line, of its entries less its shift. shifts may be null, and is not out. */
void cs_fold(cs_fold_kind kind, cs_lines a, const double *shifts, double *out);

/* Replaces each line's value by the position, from 1, where the line first holds it, or by NaN. */
void cs_find_in_lines(cs_lines a, double *values);
