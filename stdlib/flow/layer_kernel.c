#include "flow/layer_kernel.h"

#include <math.h>

#include "flow/vector.h"

#ifdef __x86_64__
/* glibc declares libmvec's vector forms only under -ffast-math. */
#pragma omp declare simd notinbranch
__attribute__((const)) double tanh(double);
#pragma omp declare simd notinbranch
__attribute__((const)) double exp(double);
#pragma omp declare simd notinbranch
__attribute__((const)) double log1p(double);
#endif

#define EACH_LANE _Pragma("omp simd") for (int i = 0; i < CS_LANES; i++)

/* One vector's worth. */
CS_INLINE void activate_lanes(cs_activation activation, double *restrict x, double *restrict slope,
                              double *restrict curvature) {
    if (activation == CS_TANH) {
        EACH_LANE {
            x[i] = tanh(x[i]);
            slope[i] = 1 - x[i] * x[i];
            curvature[i] = -2 * x[i] * slope[i];
        }
    } else if (activation == CS_RELU) {
        EACH_LANE {
            slope[i] = x[i] > 0 ? 1 : 0;
            x[i] *= slope[i];
            curvature[i] = 0;
        }
    } else {
        EACH_LANE {
            double small = exp(-fabs(x[i])), large = 1 / (1 + small), positive = x[i] > 0 ? 1 : 0;
            slope[i] = (positive + (1 - positive) * small) * large;
            curvature[i] = small * large * large;
            x[i] = positive * x[i] + log1p(small);
        }
    }
}

/* The last few entries go through a whole vector too, so that a value does not depend on its position. */
CS_INLINE void activate_all(cs_activation activation, size_t count, double *x, double *slope,
                            double *curvature) {
    double rest[CS_LANES] = {0}, slopes[CS_LANES], curvatures[CS_LANES];
    size_t i = 0;
    for (; i + CS_LANES <= count; i += CS_LANES)
        activate_lanes(activation, x + i, slope ? slope + i : slopes, curvature ? curvature + i : curvatures);
    if (i == count) return;
    for (size_t j = 0; j < CS_LANES; j++)
        if (i + j < count) rest[j] = x[i + j];
    activate_lanes(activation, rest, slopes, curvatures);
    for (size_t j = 0; i + j < count; j++) {
        x[i + j] = rest[j];
        if (slope) slope[i + j] = slopes[j];
        if (curvature) curvature[i + j] = curvatures[j];
    }
}

static void activate(cs_activation activation, size_t count, double *x, double *slope, double *curvature) {
    if (activation == CS_TANH) activate_all(CS_TANH, count, x, slope, curvature);
    if (activation == CS_RELU) activate_all(CS_RELU, count, x, slope, curvature);
    if (activation == CS_SOFTPLUS) activate_all(CS_SOFTPLUS, count, x, slope, curvature);
}

static void multiply(size_t count, const double *factors, double *x) {
    _Pragma("omp simd") for (size_t i = 0; i < count; i++) x[i] *= factors[i];
}

static void transpose(int d, double scale, const double *a, double *out) {
    if (d >= CS_LANES)
        cs_inline_transpose(d, scale, a, out);
    else
        for (int j = 0; j < d; j++)
            for (int i = 0; i < d; i++) out[j + i * d] = scale * a[i + j * d];
}

const cs_layer_kernels CS_KERNEL(cs_layer) = {activate, multiply, transpose};
