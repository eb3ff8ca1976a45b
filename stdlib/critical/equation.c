#include "critical/equation.h"

#include <math.h>

#include "linalg/batch.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "solve/newton.h"

cs_status cs_equation_init(cs_arena *arena, const cs_problem *problem, cs_equation *equation) {
    *equation = (cs_equation){.problem = *problem};
    double **matrices[] = {&equation->X,       &equation->Xt,   &equation->K,     &equation->spin,
                           &equation->stretch, &equation->F,    &equation->Ft,    &equation->error,
                           &equation->pull,    &equation->left, &equation->right, &equation->eigenvalues,
                           &equation->work};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        *matrices[i] = cs_arena_doubles(arena, (size_t)problem->d * problem->d);
    equation->right_values = cs_arena_doubles(arena, problem->d);
    equation->pivots = cs_arena_ints(arena, problem->d);
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

cs_status cs_equation_move(cs_equation *equation, cs_arena *arena, const double *X) {
    int d = equation->problem.d;
    size_t size = (size_t)d * d;
    double squares = cs_dot(size, X, X);
    /* Past this, e^K is all rounding error. */
    if (!(squares < 1e24)) return CS_EOVERFLOW;
    cs_copy(size, X, equation->X);
    cs_transpose(d, d, X, equation->Xt);
    cs_combine(size, 1, X, -1, equation->Xt, equation->K);
    CS_TRY(cs_expm_prepare(arena, d, equation->K, equation->spin, &equation->spin_plan));
    CS_TRY(cs_expm_prepare(arena, d, equation->Xt, equation->stretch, &equation->stretch_plan));
    cs_multiply(d, equation->spin, equation->stretch, equation->F);
    cs_transpose(d, d, equation->F, equation->Ft);
    equation->cost = cs_unit_time_lambda(&equation->problem) / 2 * squares +
                     cs_data_cost(&equation->problem, equation->F, equation->error, equation->pull);
    return isfinite(equation->cost) ? CS_OK : CS_EOVERFLOW;
}

double cs_equation_value(const cs_equation *equation, double *value) {
    const cs_problem *problem = &equation->problem;
    size_t size = (size_t)problem->d * problem->d;
    double mu = cs_unit_time_lambda(problem), x = cs_norm(size, equation->X), f = cs_norm(size, equation->F);
    /* A product of d × d matrices is typically √d times smaller than the product of their norms. */
    double typical = 1 / sqrt(problem->d), f_rounding = (1 + x * typical) * f + cs_norm(size, problem->R);
    if (mu == 0) {
        cs_combine(size, 1, equation->F, -1, problem->R, value);
        return f_rounding;
    }
    cs_multiply(problem->d, equation->Ft, equation->pull, value);
    cs_combine(size, mu, equation->X, -1, value, value);
    return mu * x + f * typical * f_rounding * (1 + x * typical) * cs_norm(size, problem->Sigma) * typical;
}

/* out = G′ e, for a batch of directions. */
static cs_status differentiate(const cs_equation *equation, cs_arena *arena, int count, const double *e,
                               double *out) {
    CS_ARENA_SCOPE(arena);
    int d = equation->problem.d;
    size_t batch = (size_t)d * d * count;
    double mu = cs_unit_time_lambda(&equation->problem);
    double *first = cs_arena_doubles(arena, batch), *second = cs_arena_doubles(arena, batch);
    double *df = mu == 0 ? out : cs_arena_doubles(arena, batch);
    if (arena->exhausted) return CS_ENOMEM;

    cs_batch_transpose(d, count, e, first);
    CS_TRY(cs_expm_derivative(arena, &equation->stretch_plan, count, first, second));
    cs_times_batch(d, count, 1, equation->spin, second, 0, df);
    cs_combine(batch, 1, e, -1, first, first);
    CS_TRY(cs_expm_derivative(arena, &equation->spin_plan, count, first, second));
    cs_batch_times(d, count, 1, second, equation->stretch, 1, df);
    if (mu == 0) return CS_OK;

    cs_copy(batch, e, out);
    cs_batch_transpose(d, count, df, first);
    cs_batch_times(d, count, -1, first, equation->pull, mu, out);
    cs_batch_times(d, count, 1, df, equation->problem.Sigma, 0, first);
    cs_times_batch(d, count, 1, equation->Ft, first, 1, out);
    return CS_OK;
}

/* The adjoint of E ↦ L(A, E) is W ↦ L(A, Wᵀ)ᵀ, so the same plans serve. */
cs_status cs_equation_cost_gradient(const cs_equation *equation, cs_arena *arena, double *gradient) {
    CS_ARENA_SCOPE(arena);
    int d = equation->problem.d;
    size_t size = (size_t)d * d;
    double *weight = cs_arena_doubles(arena, size), *part = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_gemm(CS_TN, d, d, d, -1, equation->pull, equation->spin, 0, weight);
    CS_TRY(cs_expm_derivative(arena, &equation->stretch_plan, 1, weight, gradient));
    cs_gemm(CS_NT, d, d, d, -1, equation->stretch, equation->pull, 0, weight);
    CS_TRY(cs_expm_derivative(arena, &equation->spin_plan, 1, weight, part));
    cs_transpose(d, d, part, weight);
    double mu = cs_unit_time_lambda(&equation->problem);
    for (size_t i = 0; i < size; i++) gradient[i] += weight[i] - part[i] + mu * equation->X[i];
    return CS_OK;
}

cs_status cs_equation_build_preconditioner(cs_equation *equation, cs_arena *arena) {
    int d = equation->problem.d;
    size_t size = (size_t)d * d;
    double mu = cs_unit_time_lambda(&equation->problem), *left_values = equation->work;
    if (mu == 0) {
        cs_copy(size, equation->F, equation->left);
        cs_factor_jacobian(d, equation->left, equation->pivots);
        return CS_OK;
    }
    if (!equation->knows_sigma) {
        cs_copy(size, equation->problem.Sigma, equation->right);
        CS_TRY(cs_eigh(arena, d, equation->right, true, equation->right_values));
        equation->knows_sigma = true;
    }
    cs_multiply(d, equation->Ft, equation->F, equation->left);
    CS_TRY(cs_eigh(arena, d, equation->left, true, left_values));
    for (size_t j = 0; j < (size_t)d; j++)
        for (int i = 0; i < d; i++)
            equation->eigenvalues[i + j * d] = mu + fabs(left_values[i] * equation->right_values[j]);
    return CS_OK;
}

static cs_status system_evaluate(void *context, cs_arena *arena, const double *x, double *value,
                                 double *scale) {
    CS_TRY(cs_equation_move(context, arena, x));
    *scale = cs_equation_value(context, value);
    return CS_OK;
}

static cs_status system_jacobian(void *context, cs_arena *arena, double *jacobian, int stride) {
    enum { WIDEST_BATCH = 32 }; /* keeps the derivative's workspace in cache */
    const cs_equation *equation = context;
    CS_ARENA_SCOPE(arena);
    int size = equation->problem.d * equation->problem.d, widest = size < WIDEST_BATCH ? size : WIDEST_BATCH;
    double *units = cs_arena_doubles(arena, (size_t)size * widest),
           *images = cs_arena_doubles(arena, (size_t)size * widest);
    if (arena->exhausted) return CS_ENOMEM;
    for (int first = 0; first < size; first += widest) {
        int count = size - first < widest ? size - first : widest;
        cs_zero((size_t)size * count, units);
        for (int k = 0; k < count; k++) units[k + count * (first + k)] = 1;
        CS_TRY(differentiate(equation, arena, count, units, images));
        for (int k = 0; k < count; k++)
            for (int i = 0; i < size; i++) jacobian[i + (size_t)(first + k) * stride] = images[k + count * i];
    }
    return CS_OK;
}

static cs_status system_apply(void *context, cs_arena *arena, const double *v, double *out) {
    return differentiate(context, arena, 1, v, out);
}

static cs_status system_build_preconditioner(void *context, cs_arena *arena) {
    return cs_equation_build_preconditioner(context, arena);
}

static void system_precondition(void *context, double *v) {
    const cs_equation *equation = context;
    int d = equation->problem.d;
    if (equation->problem.lambda == 0) {
        cs_lu_solve(d, equation->left, equation->pivots, d, v);
        return;
    }
    cs_gemm(CS_TN, d, d, d, 1, equation->left, v, 0, equation->work);
    cs_multiply(d, equation->work, equation->right, v);
    for (size_t i = 0; i < (size_t)d * d; i++) v[i] /= equation->eigenvalues[i];
    cs_multiply(d, equation->left, v, equation->work);
    cs_gemm(CS_NT, d, d, d, 1, equation->work, equation->right, 0, v);
}

cs_system cs_equation_system(cs_equation *equation, bool dense) {
    return (cs_system){
        .size = equation->problem.d * equation->problem.d,
        .context = equation,
        .evaluate = system_evaluate,
        .jacobian = dense ? system_jacobian : NULL,
        .apply = system_apply,
        .build_preconditioner = system_build_preconditioner,
        .precondition = system_precondition,
    };
}
