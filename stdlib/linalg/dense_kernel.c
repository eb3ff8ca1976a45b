#include "linalg/dense_kernel.h"

#define DEFINE_SQUARE(n)                                                                                     \
    static void square##n(const double *restrict a, const double *restrict b, double *restrict c) {          \
        cs_inline_product(cs_plain_product(n, n, n, 1, a, b, 0, c));                                         \
    }
CS_SMALL_SIZES(DEFINE_SQUARE)

static void product(const cs_product *p) { cs_inline_product(*p); }

static double dot(size_t count, const double *x, const double *y) { return cs_inline_dot(count, x, y); }

static void combine(size_t count, double a, const double *x, double b, const double *y, double *out) {
    _Pragma("omp simd") for (size_t i = 0; i < count; i++) out[i] = a * x[i] + b * y[i];
}

#define LIST_SQUARE(n) square##n,
const cs_dense_kernels CS_KERNEL(cs_dense) = {{NULL, CS_SMALL_SIZES(LIST_SQUARE)}, product, dot, combine};
