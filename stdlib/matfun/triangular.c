#include "matfun/triangular.h"

#include <complex.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/schur.h"
#include "matfun/block.h"
#include "matfun/iteration.h"

static double complex eigenvalue(int n, const double *t, int ldt, int i) {
    return t[(size_t)i * (ldt + 1)] + I * cs_schur_imaginary(n, t, ldt, i);
}

/* Sets the block of f at row i to the function of t's block that takes its eigenvalue to `value`. */
static void set_block(int n, const double *t, int ldt, int i, double complex value, double *f, int ldf) {
    double imaginary = cs_schur_imaginary(n, t, ldt, i);
    t += (size_t)i * (ldt + 1);
    f += (size_t)i * (ldf + 1);
    f[0] = creal(value);
    if (imaginary == 0) return;
    f[1] = t[1] / imaginary * cimag(value);
    f[ldf] = t[ldt] / imaginary * cimag(value);
    f[ldf + 1] = f[0];
}

void cs_triangular_root(int n, double *t, int ldt) {
    if (n == 0) return;
    if (n == cs_schur_block(n, t, ldt, 0)) {
        set_block(n, t, ldt, 0, n == 1 ? sqrt(*t) : csqrt(eigenvalue(n, t, ldt, 0)), t, ldt);
        return;
    }
    int half = cs_schur_middle(n, t, ldt);
    double *corner = t + (size_t)half * ldt, *rest = corner + half;
    cs_triangular_root(half, t, ldt);
    cs_triangular_root(n - half, rest, ldt);
    if (!cs_block_is_zero(half, n - half, corner, ldt))
        cs_schur_substitute((cs_sylvester_system){half, n - half, t, rest, corner, ldt, ldt, ldt, 1, 0});
}

static bool is_block_diagonal(int n, const double *t, int ldt) {
    for (int i = 0, width; i < n; i += width) {
        width = cs_schur_block(n, t, ldt, i);
        if (!cs_block_is_zero(i, width, t + (size_t)i * ldt, ldt)) return false;
    }
    return true;
}

static double complex complex_expm1(double complex z) {
    double x = creal(z), y = cimag(z), half_sine = sin(y / 2);
    return expm1(x) * cos(y) - 2 * half_sine * half_sine + I * (exp(x) * sin(y));
}

/* factor · (log x − log y) / (x − y), with no cancellation. */
static double times_log_slope(double factor, double x, double y) {
    double low = fmin(x, y), gap = fabs(x - y), excess = gap / low;
    if (gap == 0) return factor / x;
    return factor / gap * (excess < INFINITY ? log1p(excess) : log(gap) - log(low));
}

/* Inverse scaling and squaring: log T = 2^k log T^(1/2^k). The diagonal of each root minus I comes from the
 * eigenvalues, so that extra roots cost no accuracy. */
static cs_status scale_and_sum(cs_arena *arena, int n, const double *t, int ldt, const double complex *logs,
                               double *f) {
    enum { MOST_ROOTS = 1020 };
    size_t size = (size_t)n * n;
    double *root = cs_arena_doubles(arena, size), reach = 0;
    if (!root) return CS_ENOMEM;
    cs_copy_block(n, n, t, ldt, root, n);
    for (int i = 0; i < n; i += cs_schur_block(n, t, ldt, i)) reach = fmax(reach, cabs(logs[i]));
    for (int roots = 0; roots <= MOST_ROOTS && cs_finite(size, root); roots++) {
        CS_TRY(cs_poll_cancel());
        double share = ldexp(1, -roots);
        if (reach * share <= 1) {
            cs_copy(size, root, f);
            for (int i = 0; i < n; i += cs_schur_block(n, t, ldt, i))
                set_block(n, t, ldt, i, complex_expm1(logs[i] * share), f, n);
            cs_status status = cs_log_series(arena, n, f, INFINITY, f);
            if (status == CS_OK) cs_scale(size, 1 / share, f);
            if (status != CS_ENOCONVERGE) return status;
        }
        cs_triangular_root(n, root, n);
    }
    return CS_EOVERFLOW;
}

cs_status cs_triangular_logarithm(cs_arena *arena, int n, double *t, int ldt) {
    CS_ARENA_SCOPE(arena);
    double *f = cs_arena_doubles(arena, (size_t)n * n);
    double complex *logs = cs_arena_take(arena, n, sizeof *logs);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < n; i += cs_schur_block(n, t, ldt, i)) {
        double complex value = eigenvalue(n, t, ldt, i);
        logs[i] = cimag(value) == 0 ? log(creal(value)) : clog(value);
    }
    if (n <= 2 || is_block_diagonal(n, t, ldt))
        cs_zero((size_t)n * n, f);
    else
        CS_TRY(scale_and_sum(arena, n, t, ldt, logs, f));
    for (int i = 0, width = 0, previous = 0; i < n; i += previous = width) {
        width = cs_schur_block(n, t, ldt, i);
        set_block(n, t, ldt, i, logs[i], f, n);
        const double *diagonal = t + (size_t)i * (ldt + 1);
        if (width == 1 && previous == 1)
            f[(size_t)i * (n + 1) - 1] = times_log_slope(diagonal[-1], diagonal[-1 - ldt], *diagonal);
    }
    cs_copy_block(n, n, f, n, t, ldt);
    return CS_OK;
}
