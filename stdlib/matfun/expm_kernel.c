#include "matfun/expm_kernel.h"

#include <math.h>
#include <stdint.h>

#include "core/cancel.h"
#include "linalg/batch.h"
#include "linalg/simd.h"

/* Taylor polynomials of degree 8, 12 and 18 in 3, 4 and 5 products (the form of Bader, Blanes and Casas
 * 2019): Y = P Q + R,    T(A) − I = U + (v0 I + V + Y) Y, where P, Q, R, U and V combine the first `powers`
 * of A, A², A³ and A⁶. Of the real solutions of the coefficient equations, these cancel least. Leaving out I
 * keeps a small T(A) − I accurate. */
struct cs_taylor_scheme {
    int powers;
    double p[4], q[4], r[4], u[4], v[4], v0;
};

static const cs_taylor_scheme degree8 = {
    .powers = 2,
    .p = {0, 1},
    .q = {0.019920476822239894, 0.004980119205559973},
    .r = {0, 0.12255211501120747},
    .u = {1, 0.13549236135285064},
    .v = {0.8765009801785554, -0.04589946180001601},
    .v0 = 2.9743072048476265,
};
static const cs_taylor_scheme degree12 = {
    .powers = 3,
    .p = {0, 0, 1},
    .q = {0.0021931723165325634, 0.0002741465395665704, 4.569108992776174e-05},
    .r = {0, 0.038063431169682894, 0.017732587452050738},
    .u = {1, 0.3089652732634183, 0.02783207597700284},
    .v = {1.3093238729699403, 0.1574459893713522, -0.0014710039978467423},
    .v0 = 5.018851975928506,
};
static const cs_taylor_scheme degree18 = {
    .powers = 4,
    .p = {112.5, 9, 1, 0},
    .q = {0, 8.237691246707484e-05, 1.5109698230292385e-05, 1.2497682572615703e-08},
    .r = {-0.06764045190713819, 0.06759613017704597, 0.029555257042931552, -1.391802575160607e-05},
    .u = {0.24591022090110864, 1.3626670832081904, 0.4989210256916943, -0.0006409274300585366},
    .v = {1.680158138789062, 0.05717798464788655, -0.0069821012248805206, 3.3497501708607054e-05},
    .v0 = -11.148502971774368,
};

/* Squared Frobenius norms up to which the truncation of the value and of its derivative is below rounding. */
constexpr double degree8_limit = 0.035 * 0.035;
constexpr double degree12_limit = 0.24 * 0.24;
constexpr double degree18_limit_of_a6 = 2.81; /* 1.09^12 */

/* Each plain squaring doubles the rounding error in a diagonal entry near 1. */
enum { MOST_PLAIN_SQUARINGS = 3 };

CS_INLINE double power_of_half(int exponent) {
    union {
        uint64_t bits;
        double value;
    } number = {(uint64_t)(1023 - exponent) << 52};
    return number.value;
}

/* c = a b + beta c. `fixed` says that n is a compile-time constant. */
CS_INLINE void multiply(bool fixed, int n, const double *a, const double *b, double beta, double *c) {
    cs_batch_times(fixed, n, 1, 1, a, b, beta, c);
}

/* The linear combinations of a scheme, for the powers of scale · A. `first` is scale for the value, and 1 for
 * the derivative, whose last factor of scale comes from the squarings. */
CS_INLINE void combine(const cs_taylor_scheme *scheme, size_t size, double first, double scale,
                       const double *a, double *terms, double *u) {
    double second = first * scale, third = second * scale, sixth = third * scale * scale * scale;
    _Pragma("omp simd") for (size_t i = 0; i < size; i++) {
        double a1 = first * a[i], a2 = second * terms[CS_A2 * size + i];
        double a3 = scheme->powers > 2 ? third * terms[CS_A3 * size + i] : 0;
        double a6 = scheme->powers > 3 ? sixth * terms[CS_A6 * size + i] : 0;
#define MIX(c) ((scheme->c[3] * a6 + scheme->c[2] * a3) + (scheme->c[1] * a2 + scheme->c[0] * a1))
        terms[CS_P * size + i] = MIX(p);
        terms[CS_Q * size + i] = MIX(q);
        terms[CS_Y * size + i] = MIX(r);
        terms[CS_W * size + i] = MIX(v);
        u[i] = MIX(u);
#undef MIX
    }
}

CS_INLINE void combine_any(const cs_taylor_scheme *scheme, size_t size, double first, double scale,
                           const double *a, double *terms, double *u) {
    if (scheme == &degree18)
        combine(&degree18, size, first, scale, a, terms, u);
    else if (scheme == &degree12)
        combine(&degree12, size, first, scale, a, terms, u);
    else
        combine(&degree8, size, first, scale, a, terms, u);
}

/* Forms the powers, and picks the scheme. Returns the squarings that it needs, or −1 if the powers overflow.
 * Every dropped term is (A⁶)³ times one that is kept, so the norm of A⁶ decides, however large that of A is.
 * A term of the derivative splits one A⁶ around its direction. */
CS_INLINE int form_powers(bool fixed, int n, cs_expm_plan *plan) {
    size_t size = (size_t)n * n;
    const double *a = plan->base;
    double *a2 = plan->terms + CS_A2 * size, *a3 = plan->terms + CS_A3 * size,
           *a6 = plan->terms + CS_A6 * size;
    double norm = plan->balance ? INFINITY : cs_inline_dot(size, a, a); /* see the halvings in expm.c */
    plan->scheme = norm <= degree8_limit ? &degree8 : norm <= degree12_limit ? &degree12 : &degree18;
    multiply(fixed, n, a, a, 0, a2);
    if (plan->scheme == &degree8) return 0;
    multiply(fixed, n, a2, a, 0, a3);
    if (plan->scheme == &degree12) return 0;
    multiply(fixed, n, a3, a3, 0, a6);

    double norm6 = cs_inline_dot(size, a6, a6),
           norm3 = plan->for_derivatives ? cs_inline_dot(size, a3, a3) : 0;
    if (!(norm6 < 0x1p900 && norm3 < INFINITY)) return -1;
    int squarings = 0;
    for (; norm6 > degree18_limit_of_a6 || norm6 * norm3 > 1; squarings++) {
        norm6 *= 0x1p-12;
        norm3 *= 0x1p-6;
    }
    return squarings;
}

/* x = T(base / 2^squarings) − I */
CS_INLINE void evaluate(bool fixed, int n, const cs_expm_plan *plan, int squarings, double *x) {
    size_t size = (size_t)n * n;
    double *y = plan->terms + CS_Y * size, *w = plan->terms + CS_W * size, scale = power_of_half(squarings);
    combine_any(plan->scheme, size, scale, scale, plan->base, plan->terms, x);
    multiply(fixed, n, plan->terms + CS_P * size, plan->terms + CS_Q * size, 1, y);
    double v0 = plan->scheme->v0;
    _Pragma("omp simd") for (size_t i = 0; i < size; i++) {
        w[i] += y[i];
        x[i] += v0 * y[i];
    }
    multiply(fixed, n, w, y, 1, x);
}

/* Carries excess = diag(x) − 1 through the squaring of x, and puts it back wherever it is the more accurate.
 * Slow modes then survive any number of squarings: stiff, graded and overscaled inputs all need that. */
CS_INLINE void mend_diagonal(int n, const double *x, double *excess, double *squared) {
    for (size_t i = 0; i < (size_t)n; i++) {
        double *diagonal = &squared[i * (n + 1)];
        if (fabs(excess[i]) < 0.5) {
            double sum = excess[i] * (2 + excess[i]);
            for (size_t k = 0; k < (size_t)n; k++)
                if (k != i) sum += x[i + k * n] * x[k + i * n];
            excess[i] = sum;
            *diagonal = 1 + sum;
        } else
            excess[i] = *diagonal - 1;
    }
}

/* Terms of the last product can overflow although their sum is finite. */
static cs_status square_near_overflow(int n, double *x, double *squared) {
    size_t size = (size_t)n * n;
    cs_scale(size, 0x1p-16, x);
    cs_multiply(n, x, x, squared);
    cs_scale(size, 0x1p16, x);
    cs_scale(size, 0x1p32, squared);
    return cs_finite(size, squared) ? CS_OK : CS_EOVERFLOW;
}

CS_INLINE cs_status exponential_of_size(bool fixed, int n, cs_arena *arena, cs_expm_plan *plan) {
    size_t size = (size_t)n * n;
    int scaling = form_powers(fixed, n, plan);
    if (scaling < 0) return CS_EDOMAIN;
    int squarings = plan->squarings = plan->halvings + scaling;
    /* Without derivatives, the stages take turns in two buffers. */
    int wrap = plan->for_derivatives ? -1 : 1;
    plan->stages =
        cs_arena_doubles(arena, (plan->for_derivatives || squarings < 2 ? squarings : 2) * size + n);
    if (!plan->stages) return CS_ENOMEM;
    double *excess = plan->stages;
    plan->stages += n;

    double *x = squarings > 0 ? plan->stages : plan->value, *previous = nullptr;
    evaluate(fixed, n, plan, scaling, x);
    bool track_diagonal = squarings > MOST_PLAIN_SQUARINGS;
    if (track_diagonal)
        for (int i = 0; i < n; i++) excess[i] = x[(size_t)i * (n + 1)];
    if (fixed) {
        _Pragma("omp simd") for (int i = 0; i < n * n; i++) x[i] += i % (n + 1) == 0;
    } else
        cs_add_identity(n, 1, x);
    if (plan->shift != 0) {
        double shift = ldexp(plan->shift, -squarings), factor = exp(shift), factor_excess = expm1(shift);
        cs_scale(size, factor, x);
        for (int i = 0; track_diagonal && i < n; i++) excess[i] = factor_excess + factor * excess[i];
    }

    for (int stage = 1; stage <= squarings; stage++) {
        if (!fixed) CS_TRY(cs_poll_cancel());
        if (plan->triangle) cs_expm_mend_triangle(plan, squarings - stage + 1, x);
        previous = x;
        x = stage < squarings ? plan->stages + (stage & wrap) * size : plan->value;
        multiply(fixed, n, previous, previous, 0, x);
        if (track_diagonal) mend_diagonal(n, previous, excess, x);
    }
    if (!(cs_inline_dot(size, x, x) < INFINITY) && !cs_finite(size, x))
        CS_TRY(previous ? square_near_overflow(n, previous, x) : CS_EOVERFLOW);
    if (plan->triangle) cs_expm_mend_triangle(plan, 0, x);
    return CS_OK;
}

static cs_status exponential(cs_arena *arena, cs_expm_plan *plan) {
#define CASE(n)                                                                                              \
    case n: return exponential_of_size(true, n, arena, plan);
    switch (plan->n) {
        CS_TINY_SIZES(CASE)
    default: return exponential_of_size(false, plan->n, arena, plan);
    }
#undef CASE
}

/* out = alpha (dx y + x dy) + beta out, for batches dx and dy. */
CS_INLINE void product_rule(bool fixed, int n, int count, double alpha, const double *x, const double *dx,
                            const double *y, const double *dy, double beta, double *out) {
    cs_times_batch(fixed, n, count, alpha, x, dy, beta, out);
    cs_batch_times(fixed, n, count, alpha, dx, y, 1, out);
}

/* Differentiates form_powers, evaluate and the squarings, step by step. */
CS_INLINE void derivative_of_size(bool fixed, int n, int count, const cs_expm_plan *plan, const double *e,
                                  double *work, double *out) {
    size_t size = (size_t)n * n, batch = size * count;
    const cs_taylor_scheme *scheme = plan->scheme;
    const double *a = plan->base;
#define TERM(slot) plan->terms + (slot) * size, work + (slot) * batch
    product_rule(fixed, n, count, 1, a, e, a, e, 0, work + CS_A2 * batch);
    if (scheme->powers > 2) product_rule(fixed, n, count, 1, TERM(CS_A2), a, e, 0, work + CS_A3 * batch);
    if (scheme->powers > 3)
        product_rule(fixed, n, count, 1, TERM(CS_A3), TERM(CS_A3), 0, work + CS_A6 * batch);

    /* Two buffers take turns, starting so that the last squaring lands in out. */
    double *spare = work + CS_TAYLOR_TERMS * batch, *dy = work + CS_Y * batch, *dw = work + CS_W * batch;
    double *dx = plan->squarings % 2 ? spare : out, *next = plan->squarings % 2 ? out : spare;
    combine_any(scheme, batch, 1, power_of_half(plan->squarings - plan->halvings), e, work, dx);
    product_rule(fixed, n, count, 1, TERM(CS_P), TERM(CS_Q), 1, dy);
    double v0 = scheme->v0;
    _Pragma("omp simd") for (size_t i = 0; i < batch; i++) {
        dw[i] += dy[i];
        dx[i] += v0 * dy[i];
    }
    product_rule(fixed, n, count, 1, TERM(CS_W), TERM(CS_Y), 1, dx);
#undef TERM
    if (plan->shift != 0) cs_scale(batch, exp(ldexp(plan->shift, -plan->squarings)), dx);

    for (int stage = 0; stage < plan->squarings; stage++) {
        const double *x = plan->stages + stage * size;
        product_rule(fixed, n, count, 0.5, x, dx, x, dx, 0, next);
        double *done = next;
        next = dx;
        dx = done;
    }
}

static void derivative(const cs_expm_plan *plan, int count, const double *e, double *work, double *out) {
#define CASE(size, batch)                                                                                    \
    if (plan->n == (size) && count == (batch)) {                                                             \
        derivative_of_size(true, size, batch, plan, e, work, out);                                           \
        return;                                                                                              \
    }
#define SINGLE(size) CASE(size, 1)
    CS_TINY_SIZES(SINGLE)
    /* The batches of a small Jacobian. */
    CASE(2, 4)
    CASE(3, 8)
    CASE(4, 16)
    derivative_of_size(false, plan->n, count, plan, e, work, out);
}

const cs_expm_kernels CS_KERNEL(cs_expm) = {exponential, derivative};
