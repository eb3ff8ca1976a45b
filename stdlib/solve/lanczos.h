/* The low end of the spectrum of a symmetric operator: its index, its nullity and its lowest eigenpairs. */
#pragma once

#include "core/arena.h"
#include "core/progress.h"

typedef struct {
    int size;
    void *context;
    /* To `count` columns at once. It polls for cancellation. */
    cs_status (*apply)(void *context, cs_arena *arena, int count, const double *v, double *out);
    /* Applies a positive definite approximate inverse, in place. May be null. */
    cs_status (*precondition)(void *context, cs_arena *arena, double *v);
} cs_symmetric_operator;

typedef struct {
    int wanted;       /* the least number of eigenvalues */
    double zero;      /* an eigenvalue no larger in magnitude counts as zero */
    double tolerance; /* of |H v − μ v|; an eigenvalue's error is about its square over the gap */
    bool want_vectors;
    const cs_progress *progress;
} cs_spectrum_options;

typedef struct {
    int index, nullity;
    int count;       /* covers every eigenvalue that is not positive, and one more */
    double *values;  /* lowest first */
    double *vectors; /* size × count, orthonormal; null unless asked for */
} cs_spectrum;

/* An operator this small is formed and decomposed whole, and its preconditioner is never called. */
enum { CS_LARGEST_DENSE_SPECTRUM = 300 };

/* The result stays in the arena: the caller releases it. */
cs_status cs_lowest_spectrum(cs_arena *arena, const cs_symmetric_operator *op,
                             const cs_spectrum_options *options, cs_spectrum *spectrum);
