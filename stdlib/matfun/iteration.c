#include "matfun/iteration.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/gauss_jordan.h"

enum { MOST_NEWTON_STEPS = 12, MOST_ROOTS = 3, MOST_POWERS = 8, MOST_GROUPS = 12 };

/* Newton's method in Iannazzo's incremental form, which is stable: X += E, then E = −E X⁻¹ E / 2. Whenever it
 * converges from X = I, it converges to the principal root. */
static cs_status newton(cs_arena *arena, int n, const double *a, double *x) {
    size_t size = (size_t)n * n;
    double *e = cs_arena_doubles(arena, size), *inverse = cs_arena_doubles(arena, size);
    double *product = cs_arena_doubles(arena, size), *next = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_identity(n, x);
    cs_combine(size, 0.5, a, -0.5, x, e);
    double gain = n; /* the squared norm of the last inverse, or of I */
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        CS_TRY(cs_poll_cancel());
        cs_combine(size, 1, x, 1, e, x);
        double change = cs_dot(size, e, e);
        if (change * change * gain < 0x1p-110 * n) return CS_OK;
        /* Such steps come from eigenvalues near the negative axis, and lose digits. */
        if (!(change < 16.0 * n)) break;
        /* The last correction is so small that the old inverse serves. */
        if (step == 0 || change * gain > 0x1p-38) {
            cs_copy(size, x, inverse);
            CS_TRY(cs_gauss_jordan(arena, n, inverse));
            gain = cs_dot(size, inverse, inverse);
        }
        cs_multiply(n, e, inverse, product);
        cs_multiply(n, product, e, next);
        cs_combine(size, -0.5, next, 0, next, e);
    }
    return CS_ENOCONVERGE;
}

cs_status cs_iterate_root(cs_arena *arena, int n, const double *a, double *out) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    double *unit = cs_arena_doubles(arena, size), *residual = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    /* A power of four brings the typical singular value to between 1/2 and 2, and rounds nothing. */
    double norm = cs_norm(size, a), scale = ldexp(1, ilogb(sqrt(2 * norm / sqrt(n))));
    cs_combine(size, 1 / (scale * scale), a, 0, a, unit);
    CS_TRY(newton(arena, n, unit, out));
    cs_multiply(n, out, out, residual);
    cs_combine(size, 1, residual, -1, unit, residual);
    cs_scale(size, scale, out);
    /* No more than the backward error of a Schur form. */
    double allowed = (2 + sqrt(n)) * DBL_EPSILON * (norm / (scale * scale));
    return cs_dot(size, residual, residual) <= allowed * allowed ? CS_OK : CS_ENOCONVERGE;
}

/* Fills `powers` with W², W³, … after W, until a series in W is cheapest as `groups` polynomials of degree
 * below `count`, in Horner's rule on W^count. Every dropped term is (W^count)^groups times a power of W. */
static cs_status plan_series(int n, double *powers, int *count, int *groups) {
    size_t size = (size_t)n * n;
    double hump = 1;
    for (*count = 1;; ++*count) {
        double *power = powers + (*count - 1) * size;
        if (*count > 1) cs_multiply(n, power - size, powers, power);
        double norm = sqrt(cs_dot(size, power, power)), tail = hump * norm;
        int most = *count < MOST_POWERS ? *count + 2 : MOST_GROUPS;
        for (*groups = 1; *groups <= most && norm < 0.5; ++*groups) {
            if (tail <= DBL_EPSILON / 2) return CS_OK;
            tail *= norm;
        }
        if (*count == MOST_POWERS || !(norm < INFINITY)) return CS_ENOCONVERGE;
        if (norm > hump) hump = norm;
        CS_TRY(cs_poll_cancel());
    }
}

/* log(I + d) = 2 atanh(Z) = 2 Z (I + W/3 + W²/5 + …), where Z = (2 I + d)⁻¹ d and W = Z². */
cs_status cs_log_series(cs_arena *arena, int n, const double *d, double worst_condition, double *out) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    double *z = cs_arena_doubles(arena, size), *powers = cs_arena_doubles(arena, MOST_POWERS * size);
    double *sum = cs_arena_doubles(arena, size), *next = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, d, sum);
    cs_add_identity(n, 2, sum);
    double norm = cs_norm(size, sum);
    CS_TRY(cs_gauss_jordan(arena, n, sum));
    if (!(norm * cs_norm(size, sum) <= worst_condition * n)) return CS_ENOCONVERGE;
    cs_multiply(n, sum, d, z);
    cs_multiply(n, z, z, powers);

    int count, groups;
    CS_TRY(plan_series(n, powers, &count, &groups));
    cs_zero(size, next);
    for (int group = groups - 1; group >= 0; group--) {
        if (group < groups - 1) cs_multiply(n, sum, powers + (count - 1) * size, next);
        for (int k = count - 1; k > 0; k--)
            cs_combine(size, 1, next, 2.0 / (2 * (group * count + k) + 1), powers + (k - 1) * size, next);
        if (group > 0) cs_add_identity(n, 2.0 / (2 * group * count + 1), next);
        double *done = next;
        next = sum;
        sum = done;
    }
    /* The leading term goes in last, and so is rounded once. */
    cs_multiply(n, z, sum, next);
    cs_combine(size, 2, z, 1, next, out);
    return CS_OK;
}

/* log A = 2^k (log c · I + log(A^(1/2^k) / c)), where c is the mean eigenvalue of that root. */
cs_status cs_iterate_logarithm(cs_arena *arena, int n, const double *a, double *out) {
    const double worst_condition = 4;
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    for (int roots = 0;; roots++) {
        double centre = cs_trace(n, a) / n;
        if (centre > 0.4 * cs_norm(size, a) / sqrt(n)) {
            cs_copy(size, a, out);
            cs_add_identity(n, -centre, out);
            cs_scale(size, 1 / centre, out);
            cs_status status = cs_log_series(arena, n, out, worst_condition, out);
            if (status == CS_OK) {
                cs_add_identity(n, log(centre), out);
                if (roots > 0) cs_scale(size, 1 << roots, out);
            }
            if (status != CS_ENOCONVERGE) return status;
        }
        if (roots == MOST_ROOTS) return CS_ENOCONVERGE;
        double *root = cs_arena_doubles(arena, size);
        if (!root) return CS_ENOMEM;
        CS_TRY(cs_iterate_root(arena, n, a, root));
        a = root;
    }
}
