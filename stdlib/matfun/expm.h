/* The matrix exponential and its Fréchet derivative, by a Taylor polynomial with scaling and squaring.
 * Matrices are n × n, and outputs alias no input. CS_ENONFINITE blames the input, CS_EOVERFLOW the result. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct cs_taylor_scheme cs_taylor_scheme;

/* What one exponential leaves behind, so that each derivative at that point costs products only.
 * Callers read `value`; the rest belongs to matfun. */
typedef struct {
    double *value;
    int n;
    bool for_derivatives;
    const double *source;  /* A after balancing */
    const double *balance; /* null, or the D of D⁻¹ A D */
    int triangle;  /* 0, or the offset from a diagonal entry to its neighbour in the nonzero triangle */
    double shift;  /* subtracted from the diagonal, and put back as a scalar factor */
    int halvings;  /* the scaling that was applied before the powers were formed */
    int squarings; /* includes the halvings */
    const cs_taylor_scheme *scheme;
    const double *base; /* (source − shift I) / 2^halvings */
    double *terms;      /* powers of base, and the factors of the polynomial */
    double *stages;     /* the matrix before each squaring */
} cs_expm_plan;

cs_status cs_expm(cs_arena *arena, int n, const double *a, double *value);

/* derivative = d/dh expm(a + h e) at h = 0, and value = expm(a). */
cs_status cs_expm_frechet(cs_arena *arena, int n, const double *a, const double *e, double *derivative,
                          double *value);

/* Computes value = expm(a). The plan points into a, value and the arena: the caller releases it. */
cs_status cs_expm_prepare(cs_arena *arena, int n, const double *a, double *value, cs_expm_plan *plan);

/* The derivative along `count` directions at once. e and out are batches (see linalg/batch.h); a batch of one
 * is a plain matrix. The directions should be of moderate size. */
cs_status cs_expm_derivative(cs_arena *arena, const cs_expm_plan *plan, int count, const double *e,
                             double *out);
