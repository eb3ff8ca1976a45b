#include "linalg/factor.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

#include "linalg/dense.h"
#include "linalg/fold.h"
#include "linalg/simd.h"
#include "linalg/solve_kernel.h"

/* Up to this size, a call to LAPACK costs more than the arithmetic. */
enum { LARGEST_OWN_FACTOR = 20 };

static void swap(double *x, double *y) {
    double kept = *x;
    *x = *y;
    *y = kept;
}

/* The Jacobians of critical points at d = 2 and 3, plain and bordered, are factored by the hundred thousand.
 */
#define UNROLLED_SIZES(X) X(2) X(3) X(4) X(5) X(9) X(10)
#define FULLY_UNROLLED _Pragma("GCC unroll 10")

CS_INLINE cs_status lu_of_size(int n, bool in_vectors, double *a, int *pivots) {
    cs_status status = CS_OK;
    FULLY_UNROLLED
    for (int k = 0; k < n; k++) {
        double *column = a + k * n;
        int pivot = k;
        double largest = fabs(column[k]);
        for (int i = k + 1; i < n; i++) {
            pivot = fabs(column[i]) > largest ? i : pivot;
            largest = fabs(column[i]) > largest ? fabs(column[i]) : largest;
        }
        pivots[k] = pivot + 1;
        if (largest == 0) {
            status = CS_ESINGULAR;
            continue;
        }
        for (int j = 0; j < n; j++) swap(&a[k + j * n], &a[pivot + j * n]);
        for (int i = k + 1; i < n; i++) column[i] /= column[k];
        if (in_vectors)
            CS_DISPATCH(cs_solver)->update(n, k, a);
        else
            for (int j = k + 1; j < n; j++) {
                double factor = a[k + j * n];
                for (int i = k + 1; i < n; i++) a[i + j * n] -= column[i] * factor;
            }
    }
    return status;
}

cs_status cs_lu(int n, double *a, int *pivots) {
    /* The vector update leads while the matrix stays in cache. */
    enum { SMALLEST_IN_VECTORS = 10, LARGEST_IN_VECTORS = 96 };
#define CASE(size)                                                                                           \
    if (n == (size)) return lu_of_size(size, false, a, pivots);
    UNROLLED_SIZES(CASE)
#undef CASE
    if (n > (cs_active_isa == CS_PORTABLE ? LARGEST_OWN_FACTOR : LARGEST_IN_VECTORS))
        return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, a, n, pivots) ? CS_ESINGULAR : CS_OK;
    return lu_of_size(n, n >= SMALLEST_IN_VECTORS, a, pivots);
}

CS_INLINE void substitute(int n, const double *restrict lu, const int *pivots, double *restrict x) {
    for (int k = 0; k < n; k++) swap(&x[k], &x[pivots[k] - 1]);
    FULLY_UNROLLED
    for (int k = 0; k < n; k++) {
        for (int i = k + 1; i < n; i++) x[i] -= lu[i + k * n] * x[k];
    }
    FULLY_UNROLLED
    for (int k = n - 1; k >= 0; k--) {
        x[k] /= lu[k + k * n];
        for (int i = 0; i < k; i++) x[i] -= lu[i + k * n] * x[k];
    }
}

void cs_lu_solve(int n, const double *lu, const int *pivots, int count, double *b) {
    if (n > LARGEST_OWN_FACTOR || count > LARGEST_OWN_FACTOR) {
        if (n > 0) LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', n, count, lu, n, pivots, b, n);
        return;
    }
#define CASE(size)                                                                                           \
    case size: substitute(size, lu, pivots, x); break;
    for (double *x = b; x < b + n * count; x += n) {
        switch (n) {
            UNROLLED_SIZES(CASE)
        default: substitute(n, lu, pivots, x);
        }
    }
#undef CASE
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

static void scale_rows(int n, int count, const double *factors, const double *b, double *out) {
    for (size_t j = 0; j < (size_t)count; j++)
        for (size_t i = 0; i < (size_t)n; i++) out[i + j * n] = b[i + j * n] * factors[i];
}

/* Whether the solution for a probe shows an equilibrated matrix to be far from singular: its condition number
 * would have to be a million times what the probe suggests. That spares most solves LAPACK's costly estimate.
 */
static bool is_clearly_regular(int n, const double *solved_probe) {
    double size = 0;
    for (int i = 0; i < n; i++) size += fabs(solved_probe[i]);
    return 2.0 * n * size < 1e9;
}

static cs_status check_condition(cs_arena *arena, int n, const double *lu, double norm) {
    CS_ARENA_SCOPE(arena);
    double *work = cs_arena_doubles(arena, 4 * (size_t)n), reciprocal;
    int *integer_work = cs_arena_ints(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    LAPACKE_dgecon_work(LAPACK_COL_MAJOR, '1', n, lu, n, norm, &reciprocal, work, integer_work);
    return reciprocal >= DBL_EPSILON ? CS_OK : CS_ESINGULAR;
}

/* Overwrites the equilibrated a with its factors, and b with the solution. */
static cs_status solve_by_factors(cs_arena *arena, int n, double *a, int count, double *b) {
    CS_ARENA_SCOPE(arena);
    double *probe = cs_arena_doubles(arena, n);
    int *pivots = cs_arena_ints(arena, n);
    if (arena->exhausted) return CS_ENOMEM;
    cs_fold(CS_FOLD_MAGNITUDES, (cs_lines){n, n, a, false}, nullptr, probe);
    double norm = cs_max_abs(n, probe);
    CS_TRY(cs_lu(n, a, pivots));
    cs_fill_probe(n, probe);
    cs_lu_solve(n, a, pivots, 1, probe);
    if (!is_clearly_regular(n, probe)) CS_TRY(check_condition(arena, n, a, norm));
    cs_lu_solve(n, a, pivots, count, b);
    return CS_OK;
}

cs_status cs_solve(cs_arena *arena, int n, const double *a, int count, double *b) {
    if (n == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    /* Plain elimination leads while its rows stay in the first cache. */
    bool small = cs_elimination_size(n, count) <= (cs_active_isa == CS_PORTABLE ? 1024 : 6144);
    size_t size = (size_t)n * count;
    double *scaled = cs_arena_doubles(arena, (size_t)n * n), *rows = cs_arena_doubles(arena, n),
           *cols = cs_arena_doubles(arena, n);
    double *x = small ? cs_arena_doubles(arena, size + n) : b;
    double *work = small ? cs_arena_doubles(arena, cs_elimination_size(n, count + 1)) : nullptr;
    if (arena->exhausted) return CS_ENOMEM;

    /* Scaling by powers of two is exact, and keeps mere units from looking like singularity. */
    CS_DISPATCH(cs_solver)->equilibrate(n, a, rows, cols, scaled);
    if (small) {
        scale_rows(n, count, rows, b, x);
        cs_fill_probe(n, x + size);
    }
    if (!small || !CS_DISPATCH(cs_solver)->eliminate(n, scaled, count + 1, x, work) ||
        !is_clearly_regular(n, x + size)) {
        scale_rows(n, count, rows, b, x);
        CS_TRY(solve_by_factors(arena, n, scaled, count, x));
    }
    scale_rows(n, count, cols, x, b);
    return cs_finite(size, b) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_lu_factors(cs_arena *arena, int m, int n, const double *a, double *l, double *u, double *order) {
    size_t k = m < n ? m : n;
    for (int i = 0; i < m; i++) order[i] = i + 1;
    if (k == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    int *pivots = cs_arena_ints(arena, k);
    if (arena->exhausted) return CS_ENOMEM;
    double *packed = m >= n ? l : u; /* the factor of a's shape */
    cs_copy((size_t)m * n, a, packed);
    /* A zero pivot leaves the factors complete. */
    if (m == n)
        (void)cs_lu(n, packed, pivots);
    else
        LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, m, n, packed, m, pivots);
    if (!cs_finite((size_t)m * n, packed)) return CS_EOVERFLOW;
    cs_copy_block((int)k, (int)k, packed, m, m >= n ? u : l, k);
    for (size_t j = 0; j < k; j++) {
        cs_zero(k - j - 1, u + j + 1 + j * k);
        cs_zero(j, l + j * m);
        l[j + j * m] = 1;
        swap(&order[j], &order[pivots[j] - 1]);
    }
    return CS_OK;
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
