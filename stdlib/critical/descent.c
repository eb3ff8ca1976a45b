/* L-BFGS on the cost as a function of X, in coordinates that the equation's preconditioner makes round. They
 * go stale as F moves, so the descent runs in legs, and Newton's method finishes it. */
#include "critical/descent.h"

#include <math.h>

#include "linalg/dense.h"
#include "solve/lbfgs.h"

enum {
    MOST_LEGS = 30,
    FEW_LEGS = 9,
    FIRST_LEG_ITERATIONS = 10,
    LONGEST_LEG_ITERATIONS = 400,
    NEWTON_ITERATIONS = 12,
    MEMORY = 12
};

typedef struct {
    cs_arena *arena;
    cs_equation *equation;
    double *origin, *X, *gradient, *scales;
    double unit; /* of the cost */
} descent;

/* X = origin + left (scales ∘ z) rightᵀ */
static void place(const descent *run, const double *z, double *X) {
    const cs_equation *equation = run->equation;
    int d = equation->problem.d;
    for (size_t i = 0; i < (size_t)d * d; i++) X[i] = run->scales[i] * z[i];
    cs_multiply(d, equation->left, X, equation->work);
    cs_copy((size_t)d * d, run->origin, X);
    cs_gemm(CS_NT, d, d, d, 1, equation->work, equation->right, 1, X);
}

/* The gradient in z at the latest move. */
static cs_status gradient_in_z(const descent *run, double *gradient) {
    const cs_equation *equation = run->equation;
    int d = equation->problem.d;
    CS_TRY(cs_equation_cost_gradient(equation, run->arena, run->gradient));
    cs_gemm(CS_TN, d, d, d, 1, equation->left, run->gradient, 0, equation->work);
    cs_multiply(d, equation->work, equation->right, gradient);
    for (size_t i = 0; i < (size_t)d * d; i++) gradient[i] *= run->scales[i] / run->unit;
    return CS_OK;
}

static cs_status evaluate(void *context, const double *z, double *value, double *gradient) {
    descent *run = context;
    CS_ARENA_SCOPE(run->arena);
    place(run, z, run->X);
    CS_TRY(cs_equation_move(run->equation, run->arena, run->X));
    *value = (run->equation->cost - cs_noise_cost(&run->equation->problem)) / run->unit;
    return gradient_in_z(run, gradient);
}

/* Sets up coordinates in which a unit step against the gradient is about a Newton step, and returns that
 * step's length in X. */
static cs_status begin_leg(descent *run, double *z, double *step_length) {
    CS_ARENA_SCOPE(run->arena);
    cs_equation *equation = run->equation;
    size_t size = (size_t)equation->problem.d * equation->problem.d;
    CS_TRY(cs_equation_move(equation, run->arena, run->origin));
    CS_TRY(cs_equation_build_preconditioner(equation, run->arena));
    for (size_t i = 0; i < size; i++) run->scales[i] = 1 / sqrt(equation->eigenvalues[i]);
    run->unit = 1;
    CS_TRY(gradient_in_z(run, z));
    double slope = cs_norm(size, z);
    for (size_t i = 0; i < size; i++) z[i] *= run->scales[i];
    *step_length = cs_norm(size, z);
    if (*step_length > 0) {
        slope *= fmin(1, sqrt(equation->problem.d) / 2 / *step_length);
        cs_scale(size, slope, run->scales);
        run->unit = slope * slope;
    }
    cs_zero(size, z);
    return CS_OK;
}

cs_status cs_point_descend(cs_arena *arena, cs_equation *equation, bool patient, cs_point *point) {
    CS_ARENA_SCOPE(arena);
    int d = equation->problem.d, size = d * d, iterations = FIRST_LEG_ITERATIONS;
    descent run = {.arena = arena, .equation = equation};
    double *z, **matrices[] = {&run.origin, &run.X, &run.gradient, &run.scales, &z};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        *matrices[i] = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy(size, point->X, run.origin);

    double near_enough = 0.01 * sqrt(d);
    bool stuck = false;
    for (int leg = 0; leg < (patient ? MOST_LEGS : FEW_LEGS); leg++) {
        double step_length = 0;
        CS_TRY(begin_leg(&run, z, &step_length));
        if (step_length <= near_enough || stuck) {
            double cost = equation->cost;
            cs_copy(size, run.origin, point->X);
            cs_status status = cs_point_solve(arena, equation, NEWTON_ITERATIONS, point);
            if (status == CS_OK && point->cost <= cost * (1 + 1e-12)) return CS_OK;
            if (status != CS_OK && status != CS_ENOCONVERGE) return status;
            if (stuck || step_length < 1e-7) break;
            near_enough = step_length / 30;
            continue;
        }
        cs_lbfgs_options options = {iterations, MEMORY, fmin(0.1, near_enough / step_length / 2)};
        cs_lbfgs_result result;
        CS_TRY(cs_lbfgs(&(cs_objective){size, &run, evaluate, NULL}, &options, z, &result));
        stuck = result.iterations == 0;
        place(&run, z, run.X);
        cs_copy(size, run.X, run.origin);
        if (!result.converged && iterations < LONGEST_LEG_ITERATIONS) iterations += iterations / 2;
    }
    return CS_ENOCONVERGE;
}
