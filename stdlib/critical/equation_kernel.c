/* An atlas evaluates the equation some 10⁵ times at d = 2 or 3, where calls would cost more than the
 * arithmetic. `fixed` says that the sizes are compile-time constants. */
#include "critical/equation_kernel.h"

#include <math.h>

#include "linalg/batch.h"

/* Returns call(fixed, d, …), specialized where that pays. */
#define FOR_SIZE(d, call, ...)                                                                               \
    switch (d) {                                                                                             \
    case 2: return call(true, 2, __VA_ARGS__);                                                               \
    case 3: return call(true, 3, __VA_ARGS__);                                                               \
    case 4: return call(true, 4, __VA_ARGS__);                                                               \
    default: return call(false, d, __VA_ARGS__);                                                             \
    }

CS_INLINE cs_status move_of_size(bool fixed, int d, cs_equation *equation, cs_arena *arena, const double *X) {
    size_t size = (size_t)d * d;
    const cs_problem *problem = &equation->problem;
    double squares = cs_inline_dot(size, X, X);
    /* Past this, e^K is all rounding error. */
    if (!(squares < 1e24)) return CS_EOVERFLOW;
    cs_copy(size, X, equation->X);
    cs_batch_transpose(fixed, d, 1, X, equation->Xt);
    for (size_t i = 0; i < size; i++) equation->K[i] = X[i] - equation->Xt[i];
    CS_TRY(cs_expm_prepare(arena, d, equation->K, equation->spin, &equation->spin_plan));
    CS_TRY(cs_expm_prepare(arena, d, equation->Xt, equation->stretch, &equation->stretch_plan));
    cs_times_batch(fixed, d, 1, 1, equation->spin, equation->stretch, 0, equation->F);
    cs_batch_transpose(fixed, d, 1, equation->F, equation->Ft);
    equation->cost = cs_unit_time_lambda(problem) / 2 * squares +
                     cs_data_cost(problem, equation->F, equation->error, equation->pull);
    return isfinite(equation->cost) ? CS_OK : CS_EOVERFLOW;
}

static cs_status move(cs_equation *equation, cs_arena *arena,
                      const double *X){FOR_SIZE(equation -> problem.d, move_of_size, equation, arena, X)}

CS_INLINE double norm(size_t size, const double *x) {
    double squares = cs_inline_dot(size, x, x);
    return squares > 0x1p-900 && squares < INFINITY ? sqrt(squares) : cs_norm(size, x);
}

CS_INLINE double value_of_size(bool fixed, int d, const cs_equation *equation, double *value) {
    const cs_problem *problem = &equation->problem;
    size_t size = (size_t)d * d;
    double mu = cs_unit_time_lambda(problem), x = norm(size, equation->X), f = norm(size, equation->F);
    /* A product of d × d matrices is typically √d times smaller than the product of their norms. */
    double typical = 1 / sqrt(d), f_rounding = (1 + x * typical) * f + norm(size, problem->R);
    if (mu == 0) {
        for (size_t i = 0; i < size; i++) value[i] = -equation->error[i];
        return f_rounding;
    }
    cs_copy(size, equation->X, value);
    cs_times_batch(fixed, d, 1, -1, equation->Ft, equation->pull, mu, value);
    return mu * x + f * typical * f_rounding * (1 + x * typical) * norm(size, problem->Sigma) * typical;
}

static double value(const cs_equation *equation,
                    double *out){FOR_SIZE(equation -> problem.d, value_of_size, equation, out)}

/* out = G′ e for a batch of directions, given the derivative of F along them. */
CS_INLINE void chain_rule(bool fixed, int d, int count, const cs_equation *equation, const double *e,
                          const double *df, double *work, double *out) {
    double mu = cs_unit_time_lambda(&equation->problem);
    cs_copy((size_t)d * d * count, mu == 0 ? df : e, out);
    if (mu == 0) return;
    cs_batch_transpose(fixed, d, count, df, work);
    cs_batch_times(fixed, d, count, -1, work, equation->pull, mu, out);
    cs_batch_times(fixed, d, count, 1, df, equation->problem.Sigma, 0, work);
    cs_times_batch(fixed, d, count, 1, equation->Ft, work, 1, out);
}

CS_INLINE cs_status differentiate(bool fixed, int d, int count, const cs_equation *equation, cs_arena *arena,
                                  const double *e, double *out) {
    CS_ARENA_SCOPE(arena);
    size_t batch = (size_t)d * d * count;
    double *direction = cs_arena_doubles(arena, batch), *change = cs_arena_doubles(arena, batch);
    double *df = cs_arena_doubles(arena, batch);
    if (arena->exhausted) return CS_ENOMEM;
    cs_batch_transpose(fixed, d, count, e, direction);
    CS_TRY(cs_expm_derivative(arena, &equation->stretch_plan, count, direction, change));
    cs_times_batch(fixed, d, count, 1, equation->spin, change, 0, df);
    for (size_t i = 0; i < batch; i++) direction[i] = e[i] - direction[i];
    CS_TRY(cs_expm_derivative(arena, &equation->spin_plan, count, direction, change));
    cs_batch_times(fixed, d, count, 1, change, equation->stretch, 1, df);
    chain_rule(fixed, d, count, equation, e, df, direction, out);
    return CS_OK;
}

static cs_status apply(void *context, cs_arena *arena, const double *v, double *out) {
    const cs_equation *equation = context;
    return differentiate(false, equation->problem.d, 1, equation, arena, v, out);
}

/* Columns first … first + count − 1 of the Jacobian. */
CS_INLINE cs_status columns(bool fixed, int d, int first, int count, const cs_equation *equation,
                            cs_arena *arena, double *units, double *images, double *jacobian, int stride) {
    int size = d * d;
    for (int i = 0; i < size; i++)
        for (int k = 0; k < count; k++) units[k + count * i] = i == first + k;
    CS_TRY(differentiate(fixed, d, count, equation, arena, units, images));
    for (int k = 0; k < count; k++)
        for (int i = 0; i < size; i++) jacobian[i + (size_t)(first + k) * stride] = images[k + count * i];
    return CS_OK;
}

/* An odd d² is one more than a multiple of eight. The last column then comes free, since F changes along I by
 * F. */
CS_INLINE cs_status jacobian_of_size(bool fixed, int d, const cs_equation *equation, cs_arena *arena,
                                     double *jacobian, int stride) {
    enum { WIDEST_BATCH = 32 }; /* keeps the derivative's workspace in cache */
    CS_ARENA_SCOPE(arena);
    int size = d * d, batched = size - d % 2, widest = batched < WIDEST_BATCH ? batched : WIDEST_BATCH;
    double *units = cs_arena_doubles(arena, (size_t)size * (widest + 1));
    double *images = cs_arena_doubles(arena, (size_t)size * (widest + 1));
    if (arena->exhausted) return CS_ENOMEM;
    for (int first = 0; first < batched; first += widest) {
        int count = batched - first < widest ? batched - first : widest;
        CS_TRY(columns(fixed, d, first, count, equation, arena, units, images, jacobian, stride));
    }
    if (batched == size) return CS_OK;
    double *last = jacobian + (size_t)batched * stride;
    cs_identity(d, units);
    chain_rule(fixed, d, 1, equation, units, equation->F, images, last);
    for (int k = 0; k < batched; k += d + 1)
        for (int i = 0; i < size; i++) last[i] -= jacobian[i + (size_t)k * stride];
    return CS_OK;
}

static cs_status jacobian(void *context, cs_arena *arena, double *out, int stride) {
    const cs_equation *equation = context;
    FOR_SIZE(equation->problem.d, jacobian_of_size, equation, arena, out, stride)
}

const cs_equation_kernels CS_KERNEL(cs_equation) = {move, value, apply, jacobian};
