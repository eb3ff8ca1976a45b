/* Puts a matrix into the form on which the Taylor kernel is accurate, and takes the result back out. */
#include "matfun/expm.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "matfun/expm_kernel.h"
#include "matfun/input.h"

/* Below this norm, bad scaling costs only a few squarings. */
constexpr double balancing_norm = 0x1p16;

/* factor · (e^x − e^y) / (x − y), with no cancellation and no overflow on the way. */
static double times_divided_difference(double factor, double x, double y) {
    if (factor == 0) return 0;
    double half_gap = fabs(x / 2 - y / 2), root = exp(fmax(x, y) / 2);
    double slope = half_gap == 0 ? 1 : -expm1(-2 * half_gap) / 2 / half_gap;
    return factor * slope * root * root;
}

void cs_expm_mend_triangle(const cs_expm_plan *plan, int halvings, double *x) {
    size_t step = (size_t)plan->n + 1, last = (plan->n - 1) * step;
    const double *a = plan->source;
    for (size_t i = 0; i <= last; i += step) {
        double diagonal = ldexp(a[i], -halvings);
        x[i] = exp(diagonal);
        if (i < last)
            x[i + plan->triangle] = times_divided_difference(ldexp(a[i + plan->triangle], -halvings),
                                                             diagonal, ldexp(a[i + step], -halvings));
    }
}

/* The mean of the diagonal, if taking it out shrinks every diagonal entry. A shift that did not would spoil
 * exact zeros, such as those of an absorbing state. */
static double choose_shift(int n, const double *a) {
    double mean = 0, share = 1.0 / n;
    for (size_t i = 0; i < (size_t)n; i++) mean += share * a[i * (n + 1)];
    if (!(fabs(mean) > 2)) return 0;
    for (size_t i = 0; i < (size_t)n; i++)
        if (fabs(a[i * (n + 1)] - mean) > fabs(mean) / 2) return 0;
    return mean;
}

/* Multiplies entry (i, j) of each matrix in a batch by (scales_i / scales_j)^sign. */
static void rescale(int n, int count, const double *scales, int sign, double *batch) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            for (int k = 0; k < count; k++, batch++)
                *batch = ldexp(*batch, sign * (ilogb(scales[i]) - ilogb(scales[j])));
}

static cs_status balance(cs_arena *arena, cs_expm_plan *plan, double norm) {
    size_t size = (size_t)plan->n * plan->n;
    double *balanced = cs_arena_doubles(arena, size), *scales = cs_arena_doubles(arena, plan->n);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, plan->source, balanced);
    cs_balance(plan->n, balanced, scales);
    if (cs_norm(size, balanced) < norm / 4) {
        plan->source = balanced;
        plan->balance = scales;
    }
    return CS_OK;
}

static cs_status exponentiate(cs_arena *arena, cs_expm_plan *plan) {
    int n = plan->n;
    size_t size = (size_t)n * n;
    if (n == 0) return CS_OK;
    if (!(cs_dot(size, plan->source, plan->source) < balancing_norm * balancing_norm)) {
        if (!cs_finite(size, plan->source)) return CS_ENONFINITE;
        CS_TRY(balance(arena, plan, cs_norm(size, plan->source)));
    }
    plan->triangle = cs_find_triangle(n, plan->source);
    plan->shift = choose_shift(n, plan->source);
    plan->halvings = fabs(plan->shift) > 512; /* e^shift alone could overflow */
    /* Undoing the balance can make the longest path through the matrix its largest term, however small that
     * is now. Such a term of the derivative has degree 2n − 1, and needs as many steps as a norm of that
     * size. */
    if (plan->balance) plan->halvings = ilogb(n) + 3;
    plan->terms = cs_arena_doubles(arena, CS_TAYLOR_TERMS * size);
    if (!plan->terms) return CS_ENOMEM;

    cs_status status;
    plan->base = plan->source;
    for (double *base = nullptr;; plan->halvings += 64) {
        if (plan->shift != 0 || plan->halvings > 0) {
            if (!base && !(base = cs_arena_doubles(arena, size))) return CS_ENOMEM;
            cs_copy(size, plan->source, base);
            cs_add_identity(n, -plan->shift, base);
            cs_scale(size, ldexp(1, -plan->halvings), base);
            plan->base = base;
        }
        if ((status = CS_DISPATCH(cs_expm)->exponential(arena, plan)) != CS_EDOMAIN) break;
    }
    if (status != CS_OK || !(plan->balance || plan->triangle)) return status;
    if (plan->balance) rescale(n, 1, plan->balance, 1, plan->value);
    return cs_finite(size, plan->value) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_expm(cs_arena *arena, int n, const double *a, double *value) {
    CS_ARENA_SCOPE(arena);
    cs_expm_plan plan = {.value = value, .n = n, .source = a};
    return exponentiate(arena, &plan);
}

cs_status cs_expm_prepare(cs_arena *arena, int n, const double *a, double *value, cs_expm_plan *plan) {
    *plan = (cs_expm_plan){.value = value, .n = n, .source = a, .for_derivatives = true};
    return exponentiate(arena, plan);
}

cs_status cs_expm_derivative(cs_arena *arena, const cs_expm_plan *plan, int count, const double *e,
                             double *out) {
    size_t batch = (size_t)plan->n * plan->n * count;
    if (batch == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    double *work = cs_arena_doubles(arena, (CS_TAYLOR_TERMS + 1) * batch);
    double *balanced = plan->balance ? cs_arena_doubles(arena, batch) : nullptr;
    if (arena->exhausted) return CS_ENOMEM;
    if (balanced) {
        cs_copy(batch, e, balanced);
        rescale(plan->n, count, plan->balance, -1, balanced);
    }
    CS_DISPATCH(cs_expm)->derivative(plan, count, balanced ? balanced : e, work, out);
    if (balanced) rescale(plan->n, count, plan->balance, 1, out);
    return CS_OK;
}

/* The derivative is linear in e, so it can be taken along e / 2^exponent and scaled back. */
static cs_status scaled_derivative(cs_arena *arena, const cs_expm_plan *plan, const double *e, int exponent,
                                   double *derivative) {
    size_t size = (size_t)plan->n * plan->n;
    double *scaled = cs_arena_doubles(arena, size);
    if (!scaled) return CS_ENOMEM;
    for (size_t i = 0; i < size; i++) scaled[i] = ldexp(e[i], -exponent);
    CS_TRY(cs_expm_derivative(arena, plan, 1, scaled, derivative));
    for (size_t i = 0; i < size; i++) derivative[i] = ldexp(derivative[i], exponent);
    return cs_finite(size, derivative) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_expm_frechet(cs_arena *arena, int n, const double *a, const double *e, double *derivative,
                          double *value) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)n * n;
    cs_expm_plan plan;
    CS_TRY(cs_expm_prepare(arena, n, a, value, &plan));
    double squares = cs_dot(size, e, e);
    if (squares > 0x1p-40 && squares < 0x1p40) {
        CS_TRY(cs_expm_derivative(arena, &plan, 1, e, derivative));
        if (cs_finite(size, derivative)) return CS_OK;
    }
    if (!cs_finite(size, e)) return CS_ENONFINITE;
    /* Brings e to unit size, and then leans against a value that is near either end of the range. */
    int exponent;
    (void)frexp(cs_max_abs(size, e), &exponent);
    int lean = ilogb(fmax(cs_max_abs(size, value), 0x1p-1000)) / 3;
    return scaled_derivative(arena, &plan, e, exponent + lean, derivative);
}
