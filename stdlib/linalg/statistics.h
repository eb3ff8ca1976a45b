/* Statistics of every column or every row of a matrix. NaN is a missing value. */
#pragma once

#include "core/arena.h"
#include "core/status.h"
#include "linalg/fold.h"

typedef enum {
    CS_SUM,
    CS_PRODUCT,
    CS_MIN,
    CS_MAX,
    CS_NONZEROS,
    CS_MEAN,
    CS_VARIANCE,
    CS_DEVIATION,
    CS_NORM,   /* the p-norm of a line, for p >= 1 or Inf */
    CS_ARGMIN, /* the first such position, from 1 */
    CS_ARGMAX,
} cs_statistic;

typedef struct {
    bool skip_missing; /* otherwise a missing value makes its line's result NaN */
    double ddof;       /* a variance divides by the count less this */
    double p;
} cs_statistic_options;

/* One result for each line. It is NaN for a line with too few values. */
cs_status cs_reduce(cs_arena *arena, cs_statistic statistic, cs_lines a, cs_statistic_options options,
                    double *out);

/* out = a less the mean of each line. A constant line becomes exactly zero. out may be a. */
cs_status cs_center(cs_arena *arena, cs_lines a, bool skip_missing, double *out);

/* out = a centred, and divided by the standard deviation of each line. out may be a. CS_EDOMAIN, with its
 * index in *constant, for a line that does not vary. */
cs_status cs_standardize(cs_arena *arena, cs_lines a, cs_statistic_options options, double *out,
                         int *constant);

/* out (lines of a × lines of b) = the covariances of a's lines with b's, which are as long and lie the same
 * way. It is exactly symmetric if b is a. */
cs_status cs_covariance(cs_arena *arena, cs_lines a, cs_lines b, double ddof, double *out);

/* The same for the correlations, of lines that cs_standardize has made with ddof = 1. */
void cs_correlation(cs_lines a, cs_lines b, double *out);

/* Running sums or products of each line. out has the shape of a. */
void cs_accumulate(cs_lines a, bool multiply, double *out);
