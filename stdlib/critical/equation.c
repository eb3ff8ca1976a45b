#include "critical/equation.h"

#include <math.h>

#include "critical/equation_kernel.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "solve/newton.h"

cs_status cs_equation_init(cs_arena *arena, const cs_problem *problem, cs_equation *equation) {
    *equation = (cs_equation){.problem = *problem};
    CS_TAKE_DOUBLES(arena, (size_t)problem->d * problem->d, &equation->X, &equation->Xt, &equation->K,
                    &equation->spin, &equation->stretch, &equation->F, &equation->Ft, &equation->error,
                    &equation->pull, &equation->left, &equation->right, &equation->eigenvalues,
                    &equation->work);
    equation->right_values = cs_arena_doubles(arena, problem->d);
    equation->pivots = cs_arena_ints(arena, problem->d);
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

cs_status cs_equation_move(cs_equation *equation, cs_arena *arena, const double *X) {
    return CS_DISPATCH(cs_equation)->move(equation, arena, X);
}

double cs_equation_value(const cs_equation *equation, double *value) {
    return CS_DISPATCH(cs_equation)->value(equation, value);
}

/* Diagonalizes E ↦ μ E + FᵀF E Σ, which is G′ at X = 0 and near it elsewhere. At 0⁺ it factors E ↦ F E. */
static cs_status build_preconditioner(void *context, cs_arena *arena) {
    cs_equation *equation = context;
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
        .jacobian = dense ? CS_DISPATCH(cs_equation)->jacobian : nullptr,
        .apply = CS_DISPATCH(cs_equation)->apply,
        .build_preconditioner = build_preconditioner,
        .precondition = system_precondition,
    };
}
