#include "flow/layer_kernel.h"

#include <math.h>

#include "linalg/simd.h"

#ifdef __x86_64__
/* glibc declares libmvec's vector forms only under -ffast-math. */
#pragma omp declare simd notinbranch
[[gnu::const]] double tanh(double);
#pragma omp declare simd notinbranch
[[gnu::const]] double exp(double);
#pragma omp declare simd notinbranch
[[gnu::const]] double log1p(double);
#endif

#define EACH _Pragma("omp simd") for (size_t i = 0; i < count; i++)

enum { RUN = 16 * CS_LANES };

/* `count` is a multiple of CS_LANES. A call saves every vector register, so each has a loop to itself. */
static void activate_vectors(cs_activation activation, size_t count, double *restrict x,
                             double *restrict slope, double *restrict curvature) {
    if (activation == CS_TANH) {
        EACH x[i] = tanh(x[i]);
        EACH slope[i] = 1 - x[i] * x[i];
        if (curvature) EACH curvature[i] = -2 * x[i] * slope[i];
    } else if (activation == CS_RELU) {
        EACH slope[i] = x[i] > 0 ? 1 : 0;
        EACH x[i] *= slope[i];
        if (curvature) EACH curvature[i] = 0;
    } else {
        double small[RUN], excess[RUN];
        EACH small[i] = exp(-fabs(x[i]));
        EACH excess[i] = log1p(small[i]);
        EACH {
            double positive = x[i] > 0 ? 1 : 0;
            slope[i] = (positive + (1 - positive) * small[i]) / (1 + small[i]);
            x[i] = positive * x[i] + excess[i];
        }
        if (curvature) EACH curvature[i] = slope[i] * (1 - slope[i]);
    }
}

/* The last few entries go through a whole vector too, so that a value does not depend on its position. */
static void activate(cs_activation activation, size_t count, double *x, double *slope, double *curvature) {
    if (activation == CS_LINEAR) return;
    double rest[CS_LANES] = {}, slopes[RUN], curvatures[CS_LANES];
    size_t whole = count / CS_LANES * CS_LANES;
    for (size_t i = 0; i < whole; i += RUN)
        activate_vectors(activation, whole - i < RUN ? whole - i : RUN, x + i, slope ? slope + i : slopes,
                         curvature ? curvature + i : nullptr);
    if (whole == count) return;
    for (size_t i = 0; i < count % CS_LANES; i++) rest[i] = x[whole + i];
    activate_vectors(activation, CS_LANES, rest, slopes, curvatures);
    for (size_t i = whole; i < count; i++) {
        x[i] = rest[i - whole];
        if (slope) slope[i] = slopes[i - whole];
        if (curvature) curvature[i] = curvatures[i - whole];
    }
}

static void multiply(size_t count, const double *a, const double *b, double *out) {
    EACH out[i] = a[i] * b[i];
}

static void blend(size_t count, const double *a, const double *b, const double *y, double *x) {
    EACH x[i] = a[i] * x[i] + b[i] * y[i];
}

const cs_layer_kernels CS_KERNEL(cs_layer) = {activate, multiply, blend};
