#include "critical/point.h"

#include <math.h>

#include "linalg/dense.h"
#include "solve/newton.h"
#include "solve/valley.h"

/* GMRES is faster from the first size up. A dense Jacobian is still the surer, up to the second. As a last
 * resort it serves up to the third, where it takes 200 MB. */
enum { SMALLEST_MATRIX_FREE = 5, LARGEST_DENSE = 16, LARGEST_IN_VALLEY = 48 };

cs_status cs_point_new(cs_arena *arena, int d, cs_point *point) {
    *point =
        (cs_point){.X = cs_arena_doubles(arena, (size_t)d * d), .F = cs_arena_doubles(arena, (size_t)d * d)};
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

static void take_from(const cs_equation *equation, cs_point *point) {
    cs_copy((size_t)equation->problem.d * equation->problem.d, equation->F, point->F);
    point->cost = equation->cost;
}

cs_status cs_point_measure(cs_arena *arena, cs_equation *equation, cs_point *point) {
    CS_ARENA_SCOPE(arena);
    CS_TRY(cs_equation_move(equation, arena, point->X));
    cs_equation_value(equation, point->F);
    point->residual = cs_norm((size_t)equation->problem.d * equation->problem.d, point->F);
    take_from(equation, point);
    return CS_OK;
}

static cs_status attempt(cs_arena *arena, cs_equation *equation, bool dense, int max_iterations,
                         cs_point *point) {
    CS_ARENA_SCOPE(arena);
    cs_system system = cs_equation_system(equation, dense);
    /* The equation turns over when an eigenvalue of X moves by about 1. */
    cs_newton_options options = {CS_DAMPED, max_iterations - point->iterations,
                                 .longest_step = sqrt(equation->problem.d)};
    cs_newton_result result;
    cs_status status = cs_newton(arena, &system, &options, point->X, &result);
    point->iterations += result.iterations;
    point->residual = result.residual;
    if (status == CS_OK) take_from(equation, point);
    return status;
}

cs_status cs_point_solve(cs_arena *arena, cs_equation *equation, int max_iterations, cs_point *point) {
    int d = equation->problem.d;
    point->iterations = 0;
    cs_status status = attempt(arena, equation, d < SMALLEST_MATRIX_FREE, max_iterations, point);
    if (status == CS_ENOCONVERGE && d >= SMALLEST_MATRIX_FREE && d <= LARGEST_DENSE)
        status = attempt(arena, equation, true, max_iterations, point);
    return status;
}

cs_status cs_point_solve_in_valley(cs_arena *arena, cs_equation *equation, cs_point *point) {
    enum { VALLEY_STEPS = 60, NEWTON_STEPS = 10 };
    if (equation->problem.d > LARGEST_IN_VALLEY) return CS_ENOCONVERGE;
    cs_system system = cs_equation_system(equation, true);
    CS_TRY(cs_follow_valley(arena, &system, VALLEY_STEPS, point->X));
    return cs_point_solve(arena, equation, NEWTON_STEPS, point);
}

bool cs_point_is_constant(int d, const double *X) {
    double norm = cs_norm((size_t)d * d, X), tolerance = norm * (1e-9 * norm / d + 1e-14);
    for (size_t j = 0; j < (size_t)d; j++)
        for (size_t i = 0; i <= j; i++) {
            double commutator = 0;
            for (size_t k = 0; k < (size_t)d; k++)
                commutator += X[i + k * d] * X[j + k * d] - X[k + i * d] * X[k + j * d];
            if (fabs(commutator) > tolerance) return false;
        }
    return true;
}
