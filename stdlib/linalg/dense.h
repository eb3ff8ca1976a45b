/* Products and vector operations on column-major doubles: our kernels when small, OpenBLAS when large.
 * Matrices are contiguous unless a leading dimension is given. Outputs alias no input, except where noted. */
#pragma once

#include <stddef.h>
#include <string.h>

/* Which factors of a product are transposed. */
typedef enum { CS_NN, CS_NT, CS_TN, CS_TT } cs_transposes;

/* c = alpha op(a) op(b) + beta c, where c is m × n and the inner size is k. With beta = 0, c is not read. */
void cs_gemm_strided(cs_transposes transposes, int m, int n, int k, double alpha, const double *a, int lda,
                     const double *b, int ldb, double beta, double *c, int ldc);

static inline void cs_gemm(cs_transposes transposes, int m, int n, int k, double alpha, const double *a,
                           const double *b, double beta, double *c) {
    cs_gemm_strided(transposes, m, n, k, alpha, a, transposes & CS_TN ? k : m, b, transposes & CS_NT ? n : k,
                    beta, c, m);
}

/* c = a b, all n × n. */
void cs_multiply(int n, const double *a, const double *b, double *c);

/* c (n × n) = alpha a aᵀ for a (n × k), or alpha aᵀ a for a (k × n) if `transposed`. Exactly symmetric. */
void cs_gram(bool transposed, int n, int k, double alpha, const double *a, double *c);

/* Copies a rows × cols block between matrices with the given leading dimensions. */
void cs_copy_block(int rows, int cols, const double *a, size_t lda, double *out, size_t ldout);

/* out (cols × rows) = aᵀ, or a multiple of it. */
void cs_transpose(int rows, int cols, const double *a, double *out);
void cs_transpose_scaled(int rows, int cols, double scale, const double *a, double *out);

/* out = a x + b y. out may be x or y. */
void cs_combine(size_t count, double a, const double *x, double b, const double *y, double *out);

double cs_dot(size_t count, const double *x, const double *y);

/* The Euclidean (Frobenius) norm, free of overflow and underflow. */
double cs_norm(size_t count, const double *x);

/* The largest magnitude, or NaN if there is one. */
double cs_max_abs(size_t count, const double *x);

/* The index of the first NaN or Inf, or count. */
size_t cs_find_nonfinite(size_t count, const double *x);

static inline bool cs_finite(size_t count, const double *x) { return cs_find_nonfinite(count, x) == count; }

/* Copies x[0], x[step], … to out without the NaNs, and returns how many are left. */
size_t cs_copy_present(size_t count, const double *x, size_t step, double *out);

/* Fixed, patternless values of magnitude 1/2 to 1. Solving for them shows how much a system magnifies. */
void cs_fill_probe(size_t count, double *out);

/* Whether b (cols × rows) is exactly aᵀ. */
bool cs_is_transpose(int rows, int cols, const double *a, const double *b);

/* Whether a equals aᵀ up to the rounding that forming it can leave. */
bool cs_is_symmetric(int n, const double *a);

/* a = (a + aᵀ) / 2. */
void cs_symmetrize(int n, double *a);

static inline void cs_copy(size_t count, const double *x, double *out) { memcpy(out, x, count * sizeof *x); }

static inline void cs_zero(size_t count, double *x) { memset(x, 0, count * sizeof *x); }

static inline void cs_scale(size_t count, double factor, double *x) {
    for (size_t i = 0; i < count; i++) x[i] *= factor;
}

static inline void cs_add_identity(int n, double factor, double *a) {
    for (size_t i = 0; i < (size_t)n; i++) a[i * (n + 1)] += factor;
}

static inline void cs_identity(int n, double *a) {
    cs_zero((size_t)n * n, a);
    cs_add_identity(n, 1, a);
}

static inline double cs_trace(int n, const double *a) {
    double sum = 0;
    for (size_t i = 0; i < (size_t)n; i++) sum += a[i * (n + 1)];
    return sum;
}
