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
                      const double *X){FOR_SIZE(equation->problem.d, move_of_size, equation, arena, X)}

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
                    double *out){FOR_SIZE(equation->problem.d, value_of_size, equation, out)}

/* out = G′ e for a batch of directions, given `spun`: the derivative of e^K along them. Destroys `spun`. */
CS_INLINE cs_status differentiate(bool fixed, int d, int count, const cs_equation *equation, cs_arena *arena,
                                  const double *e, double *spun, double *out) {
    size_t batch = (size_t)d * d * count;
    double mu = cs_unit_time_lambda(&equation->problem);
    double *work = cs_arena_doubles(arena, batch), *df = mu == 0 ? out : cs_arena_doubles(arena, batch);
    if (arena->exhausted) return CS_ENOMEM;
    cs_batch_times(fixed, d, count, 1, spun, equation->stretch, 0, df);
    cs_batch_transpose(fixed, d, count, e, spun);
    CS_TRY(cs_expm_derivative(arena, &equation->stretch_plan, count, spun, work));
    cs_times_batch(fixed, d, count, 1, equation->spin, work, 1, df);
    if (mu == 0) return CS_OK;

    cs_copy(batch, e, out);
    cs_batch_transpose(fixed, d, count, df, work);
    cs_batch_times(fixed, d, count, -1, work, equation->pull, mu, out);
    cs_batch_times(fixed, d, count, 1, df, equation->problem.Sigma, 0, work);
    cs_times_batch(fixed, d, count, 1, equation->Ft, work, 1, out);
    return CS_OK;
}

static cs_status apply(void *context, cs_arena *arena, const double *v, double *out) {
    CS_ARENA_SCOPE(arena);
    const cs_equation *equation = context;
    int d = equation->problem.d;
    double *spun = cs_arena_doubles(arena, (size_t)d * d);
    if (!spun) return CS_ENOMEM;
    cs_transpose(d, d, v, out);
    cs_combine((size_t)d * d, 1, v, -1, out, out);
    CS_TRY(cs_expm_derivative(arena, &equation->spin_plan, 1, out, spun));
    return differentiate(false, d, 1, equation, arena, v, spun, out);
}

/* The derivative of e^K along each entry of X, side by side. Only the d (d − 1) / 2 planes need any work. */
CS_INLINE cs_status spin_each_entry(int d, const cs_equation *equation, cs_arena *arena, double *plane,
                                    double *spins) {
    int size = d * d;
    cs_zero(size, plane);
    for (int j = 0; j < d; j++) {
        cs_zero(size, spins + j * (d + 1) * size);
        for (int i = 0; i < j; i++) {
            double *upper = spins + (i + j * d) * size, *lower = spins + (j + i * d) * size;
            plane[i + j * d] = 1, plane[j + i * d] = -1;
            CS_TRY(cs_expm_derivative(arena, &equation->spin_plan, 1, plane, upper));
            plane[i + j * d] = plane[j + i * d] = 0;
            for (int k = 0; k < size; k++) lower[k] = -upper[k];
        }
    }
    return CS_OK;
}

/* Columns first … first + count − 1 of the Jacobian. */
CS_INLINE cs_status columns(bool fixed, int d, int first, int count, const cs_equation *equation,
                            cs_arena *arena, const double *spins, double *jacobian, int stride) {
    CS_ARENA_SCOPE(arena);
    int size = d * d;
    double *units, *spun, *images;
    CS_TAKE_DOUBLES(arena, (size_t)size * count, &units, &spun, &images);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < size; i++)
        for (int k = 0; k < count; k++) {
            units[k + count * i] = i == first + k;
            spun[k + count * i] = spins[i + (first + k) * size];
        }
    CS_TRY(differentiate(fixed, d, count, equation, arena, units, spun, images));
    for (int k = 0; k < count; k++)
        for (int i = 0; i < size; i++) jacobian[i + (size_t)(first + k) * stride] = images[k + count * i];
    return CS_OK;
}

CS_INLINE cs_status jacobian_of_size(bool fixed, int d, const cs_equation *equation, cs_arena *arena,
                                     double *jacobian, int stride) {
    CS_ARENA_SCOPE(arena);
    /* Whole vectors, and few enough that the derivative's workspace stays in cache. */
    int size = d * d, widest = size >= 32 ? 32 : size >= 8 ? size / 8 * 8 : size, left = size % widest;
    double *spins = cs_arena_doubles(arena, (size_t)size * size), *plane = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(spin_each_entry(d, equation, arena, plane, spins));
    for (int first = 0; first < size - left; first += widest)
        CS_TRY(columns(fixed, d, first, widest, equation, arena, spins, jacobian, stride));
    return left ? columns(fixed, d, size - left, left, equation, arena, spins, jacobian, stride) : CS_OK;
}

static cs_status jacobian(void *context, cs_arena *arena, double *out, int stride) {
    const cs_equation *equation = context;
    FOR_SIZE(equation->problem.d, jacobian_of_size, equation, arena, out, stride)
}

const cs_equation_kernels CS_KERNEL(cs_equation) = {move, value, apply, jacobian};
