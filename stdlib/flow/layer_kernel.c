#include "flow/layer_kernel.h"

#include <math.h>

#include "linalg/elementwise.h"

#define EACH _Pragma("omp simd") for (size_t i = 0; i < count; i++)

enum { RUN = 256 };

static void activate_run(cs_activation activation, size_t count, double *restrict x, double *restrict slope,
                         double *restrict curvature) {
    if (activation == CS_TANH) {
        cs_apply(CS_EACH_tanh, count, x, x);
        EACH slope[i] = 1 - x[i] * x[i];
        if (curvature) EACH curvature[i] = -2 * x[i] * slope[i];
    } else if (activation == CS_RELU) {
        EACH slope[i] = x[i] > 0 ? 1 : 0;
        EACH x[i] *= slope[i];
        if (curvature) EACH curvature[i] = 0;
    } else {
        double *small = slope, excess[RUN];
        EACH small[i] = -fabs(x[i]);
        cs_apply(CS_EACH_exp, count, small, small);
        cs_apply(CS_EACH_log1p, count, small, excess);
        EACH {
            double positive = x[i] > 0 ? 1 : 0;
            slope[i] = (positive + (1 - positive) * small[i]) / (1 + small[i]);
            x[i] = positive * x[i] + excess[i];
        }
        if (curvature) EACH curvature[i] = slope[i] * (1 - slope[i]);
    }
}

static void activate(cs_activation activation, size_t count, double *x, double *slope, double *curvature) {
    double unwanted[RUN];
    for (size_t i = 0; activation != CS_LINEAR && i < count; i += RUN)
        activate_run(activation, count - i < RUN ? count - i : RUN, x + i, slope ? slope + i : unwanted,
                     curvature ? curvature + i : nullptr);
}

static void multiply(size_t count, const double *a, const double *b, double *out) {
    EACH out[i] = a[i] * b[i];
}

static void blend(size_t count, const double *a, const double *b, const double *y, double *x) {
    EACH x[i] = a[i] * x[i] + b[i] * y[i];
}

const cs_layer_kernels CS_KERNEL(cs_layer) = {activate, multiply, blend};
