#include "linalg/dense.h"

#include <cblas.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

#include "linalg/dense_kernel.h"
#include "linalg/fold.h"

/* Our kernel packs nothing, so it leads only while its operands stay in cache. */
enum { LARGEST_OWN_VOLUME = 100 * 100 * 100, LARGEST_OWN_INNER = 256, LARGEST_OWN_TRANSPOSE = 64 * 64 };

enum { LINE = 8 }; /* the doubles in a cache line */

void cs_gemm_strided(cs_transposes transposes, int m, int n, int k, double alpha, const double *a, int lda,
                     const double *b, int ldb, double beta, double *c, int ldc) {
    bool a_transposed = transposes & CS_TN, b_transposed = transposes & CS_NT;
    if (m == 0 || n == 0) return;
    /* The portable kernel uses narrower vectors than OpenBLAS does. */
    double largest = cs_active_isa == CS_PORTABLE ? 12 * 12 * 12 : LARGEST_OWN_VOLUME;
    bool own = (double)m * n * k <= largest && k <= LARGEST_OWN_INNER;
    if (own && transposes == CS_TN && k >= LINE && (n == 1 || m < LINE)) {
        /* Columns of c this short would leave most lanes idle, and a single one is not worth a transposition.
         */
        CS_DISPATCH(cs_dense)->inner_products(&(cs_product){m, n, k, alpha, beta, a, b, c, lda, 1, ldb, ldc});
    } else if (own && (!a_transposed || (lda == k && m * k <= LARGEST_OWN_TRANSPOSE))) {
        double flipped[LARGEST_OWN_TRANSPOSE];
        if (a_transposed) cs_transpose(k, m, a, flipped);
        cs_product product = {m,
                              n,
                              k,
                              alpha,
                              beta,
                              a_transposed ? flipped : a,
                              b,
                              c,
                              a_transposed ? m : lda,
                              b_transposed ? ldb : 1,
                              b_transposed ? 1 : ldb,
                              ldc};
        CS_DISPATCH(cs_dense)->product(&product);
    } else if (n == 1 && k > 0) {
        cblas_dgemv(CblasColMajor, a_transposed ? CblasTrans : CblasNoTrans, a_transposed ? k : m,
                    a_transposed ? m : k, alpha, a, lda, b, b_transposed ? ldb : 1, beta, c, 1);
    } else {
        cblas_dgemm(CblasColMajor, a_transposed ? CblasTrans : CblasNoTrans,
                    b_transposed ? CblasTrans : CblasNoTrans, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    }
}

void cs_multiply(int n, const double *a, const double *b, double *c) {
    if (n >= 1 && n <= CS_LARGEST_FIXED_SIZE)
        CS_DISPATCH(cs_dense)->square[n](a, b, c);
    else
        cs_gemm(CS_NN, n, n, n, 1, a, b, 0, c);
}

void cs_gram(bool transposed, int n, int k, double alpha, const double *a, double *c) {
    if ((double)n * n * k <= LARGEST_OWN_VOLUME / 2.0) /* dsyrk does half the work */
        cs_gemm(transposed ? CS_TN : CS_NT, n, n, k, alpha, a, a, 0, c);
    else
        cblas_dsyrk(CblasColMajor, CblasLower, transposed ? CblasTrans : CblasNoTrans, n, k, alpha, a,
                    transposed ? k : n, 0, c, n);
    for (size_t first = 0; first < (size_t)n; first += LINE)
        for (size_t i = 0; i < first + LINE; i++)
            for (size_t j = i < first ? first : i + 1; j < first + LINE && j < (size_t)n; j++)
                c[i + j * n] = c[j + i * n];
}

void cs_copy_block(int rows, int cols, const double *a, size_t lda, double *out, size_t ldout) {
    if (lda == (size_t)rows && ldout == lda)
        cs_copy(lda * cols, a, out);
    else if (rows == 1)
        for (int j = 0; j < cols; j++) out[j * ldout] = a[j * lda];
    else
        for (int j = 0; j < cols; j++) cs_copy(rows, a + j * lda, out + j * ldout);
}

void cs_transpose(int rows, int cols, const double *a, double *out) {
    if (rows == 1 || cols == 1)
        cs_copy((size_t)rows * cols, a, out);
    else
        cs_transpose_scaled(rows, cols, 1, a, out);
}

void cs_transpose_scaled(int rows, int cols, double scale, const double *a, double *out) {
    CS_DISPATCH(cs_dense)->transpose(rows, cols, scale, a, out);
}

void cs_combine(size_t count, double a, const double *x, double b, const double *y, double *out) {
    CS_DISPATCH(cs_dense)->combine(count, a, x, b, y, out);
}

double cs_dot(size_t count, const double *x, const double *y) {
    return CS_DISPATCH(cs_dense)->dot(count, x, y);
}

double cs_max_abs(size_t count, const double *x) {
    double largest = 0;
    for (size_t first = 0; first < count && !isnan(largest); first += INT_MAX) {
        double peak;
        cs_fold(CS_FOLD_PEAK,
                (cs_lines){count - first < INT_MAX ? (int)(count - first) : INT_MAX, 1, x + first, false},
                nullptr, &peak);
        if (!(peak <= largest)) largest = peak;
    }
    return largest;
}

double cs_norm(size_t count, const double *x) {
    double squares = cs_dot(count, x, x);
    if (squares > 0x1p-900 && squares < INFINITY) return sqrt(squares);
    double largest = cs_max_abs(count, x);
    if (largest == 0 || !isfinite(largest)) return largest;
    squares = 0;
    for (size_t i = 0; i < count; i++) squares += (x[i] / largest) * (x[i] / largest);
    return largest * sqrt(squares);
}

size_t cs_find_nonfinite(size_t count, const double *x) {
    if (isfinite(cs_dot(count, x, x))) return count;
    size_t i = 0;
    while (i < count && isfinite(x[i])) i++;
    return i;
}

size_t cs_copy_present(size_t count, const double *x, size_t step, double *out) {
    if (step == 1 && !isnan(cs_dot(count, x, x))) {
        cs_copy(count, x, out);
        return count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        out[kept] = x[i * step];
        kept += !isnan(x[i * step]);
    }
    return kept;
}

void cs_fill_probe(size_t count, double *out) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15U;
        double x = (double)(int64_t)((bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U) * 0x1p-64;
        out[i] = x + copysign(0.5, x);
    }
}

/* Whether |a − bᵀ| <= tolerance, everywhere or only from the diagonal blocks rightwards. */
static bool near_transpose(size_t rows, size_t cols, const double *a, const double *b, double tolerance,
                           bool upper) {
    for (size_t first = 0; first < rows; first += LINE) {
        size_t end = rows - first < LINE ? rows : first + LINE;
        for (size_t j = upper ? first : 0; j < cols; j++)
            for (size_t i = first; i < end; i++)
                if (!(fabs(a[i + j * rows] - b[j + i * cols]) <= tolerance)) return false;
    }
    return true;
}

bool cs_is_transpose(int rows, int cols, const double *a, const double *b) {
    return near_transpose(rows, cols, a, b, 0, false);
}

bool cs_is_symmetric(int n, const double *a) {
    return near_transpose(n, n, a, a, 1e-12 * cs_max_abs((size_t)n * n, a), true);
}

void cs_symmetrize(int n, double *a) {
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < j; i++) a[i + j * n] = a[j + i * n] = a[i + j * n] / 2 + a[j + i * n] / 2;
}
