#include "linalg/factor.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

#include "linalg/dense.h"

/* Up to this size, a call to LAPACK costs more than the arithmetic. */
enum { LARGEST_OWN_FACTOR = 20 };

static void swap(double *x, double *y) {
    double kept = *x;
    *x = *y;
    *y = kept;
}

cs_status cs_lu(int n, double *a, int *pivots) {
    if (n > LARGEST_OWN_FACTOR)
        return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, a, n, pivots) ? CS_ESINGULAR : CS_OK;
    cs_status status = CS_OK;
    for (int k = 0; k < n; k++) {
        double *column = a + k * n;
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(column[i]) > fabs(column[pivot])) pivot = i;
        pivots[k] = pivot + 1;
        if (column[pivot] == 0) {
            status = CS_ESINGULAR;
            continue;
        }
        if (pivot != k)
            for (int j = 0; j < n; j++) swap(&a[k + j * n], &a[pivot + j * n]);
        for (int i = k + 1; i < n; i++) column[i] /= column[k];
        for (int j = k + 1; j < n; j++) {
            double factor = a[k + j * n];
            for (int i = k + 1; i < n; i++) a[i + j * n] -= column[i] * factor;
        }
    }
    return status;
}

void cs_lu_solve(int n, const double *lu, const int *pivots, int count, double *b) {
    if (n > LARGEST_OWN_FACTOR || count > LARGEST_OWN_FACTOR) {
        if (n > 0) LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', n, count, lu, n, pivots, b, n);
        return;
    }
    for (double *x = b; x < b + n * count; x += n) {
        for (int k = 0; k < n; k++) swap(&x[k], &x[pivots[k] - 1]);
        for (int k = 0; k < n; k++) {
            double known = x[k];
            for (int i = k + 1; i < n; i++) x[i] -= lu[i + k * n] * known;
        }
        for (int k = n - 1; k >= 0; k--) {
            double known = x[k] /= lu[k + k * n];
            for (int i = 0; i < k; i++) x[i] -= lu[i + k * n] * known;
        }
    }
}

cs_status cs_cholesky(int n, double *a) {
    if (n > LARGEST_OWN_FACTOR)
        return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, a, n) ? CS_ENOTPD : CS_OK;
    for (int k = 0; k < n; k++) {
        double *column = a + k * n;
        if (!(column[k] > 0)) return CS_ENOTPD;
        double root = column[k] = sqrt(column[k]);
        for (int i = k + 1; i < n; i++) column[i] /= root;
        for (int j = k + 1; j < n; j++) {
            double factor = column[j];
            for (int i = j; i < n; i++) a[i + j * n] -= column[i] * factor;
        }
    }
    return CS_OK;
}

void cs_cholesky_solve(int n, const double *l, int count, double *b) {
    if (n > LARGEST_OWN_FACTOR || count > LARGEST_OWN_FACTOR) {
        if (n > 0) LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', n, count, l, n, b, n);
        return;
    }
    for (double *x = b; x < b + n * count; x += n) {
        for (int k = 0; k < n; k++) {
            double known = x[k] /= l[k + k * n];
            for (int i = k + 1; i < n; i++) x[i] -= l[i + k * n] * known;
        }
        for (int k = n - 1; k >= 0; k--) {
            double sum = x[k];
            for (int i = k + 1; i < n; i++) sum -= l[i + k * n] * x[i];
            x[k] = sum / l[k + k * n];
        }
    }
}

static void scale_rows(int n, int count, const double *factors, double *b) {
    for (size_t j = 0; j < (size_t)count; j++)
        for (int i = 0; i < n; i++) b[i + j * n] *= factors[i];
}

cs_status cs_solve(cs_arena *arena, int n, const double *a, int count, double *b) {
    if (n == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    double *lu = cs_arena_doubles(arena, (size_t)n * n), *work = cs_arena_doubles(arena, 4 * (size_t)n);
    double *rows = cs_arena_doubles(arena, n), *cols = cs_arena_doubles(arena, n);
    int *pivots = cs_arena_ints(arena, n), *integer_work = cs_arena_ints(arena, n);
    if (arena->exhausted) return CS_ENOMEM;

    /* Scaling by powers of two is exact, and keeps mere units from looking like singularity. */
    double unused, reciprocal_condition;
    if (LAPACKE_dgeequb_work(LAPACK_COL_MAJOR, n, n, a, n, rows, cols, &unused, &unused, &unused))
        return CS_ESINGULAR;
    for (size_t j = 0; j < (size_t)n; j++)
        for (int i = 0; i < n; i++) lu[i + j * n] = a[i + j * n] * rows[i] * cols[j];
    double norm = LAPACKE_dlange_work(LAPACK_COL_MAJOR, '1', n, n, lu, n, work);
    CS_TRY(cs_lu(n, lu, pivots));
    LAPACKE_dgecon_work(LAPACK_COL_MAJOR, '1', n, lu, n, norm, &reciprocal_condition, work, integer_work);
    if (!(reciprocal_condition >= DBL_EPSILON)) return CS_ESINGULAR;

    scale_rows(n, count, rows, b);
    cs_lu_solve(n, lu, pivots, count, b);
    scale_rows(n, count, cols, b);
    return cs_finite((size_t)n * count, b) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_determinant(cs_arena *arena, int n, const double *a, double *fraction, int *exponent) {
    CS_ARENA_SCOPE(arena);
    double *lu = cs_arena_doubles(arena, (size_t)n * n);
    int *pivots = cs_arena_ints(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy((size_t)n * n, a, lu);
    (void)cs_lu(n, lu, pivots); /* a zero pivot is a zero determinant */
    *fraction = 1;
    *exponent = 0;
    for (int i = 0; i < n; i++) {
        int pivot_exponent, carried;
        double pivot = frexp(lu[(size_t)i * (n + 1)], &pivot_exponent);
        *fraction = frexp(*fraction * (pivots[i] == i + 1 ? pivot : -pivot), &carried);
        *exponent += pivot_exponent + carried;
    }
    return isfinite(*fraction) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_power(cs_arena *arena, int n, const double *a, long long exponent, double *out) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    double *base = cs_arena_doubles(arena, size), *product = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_identity(n, out);
    if (exponent == 0) return CS_OK;
    if (exponent < 0)
        CS_TRY(cs_solve(arena, n, a, n, out));
    else
        cs_copy(size, a, out);
    cs_copy(size, out, base);
    unsigned long long bits = exponent < 0 ? -(unsigned long long)exponent : (unsigned long long)exponent;
    for (int bit = 62 - __builtin_clzll(bits); bit >= 0; bit--) {
        cs_multiply(n, out, out, product);
        if (bits >> bit & 1)
            cs_multiply(n, product, base, out);
        else
            cs_copy(size, product, out);
    }
    return cs_finite(size, out) ? CS_OK : CS_EOVERFLOW;
}
