#include "solve/newton.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "solve/gmres.h"

/* In units of the rounding in G: a residual that ends the iteration, and one that is good enough once no step
 * improves on it. */
static const double at_rounding = 0.25, near_rounding = 200;
static const double finest_tolerance = 2e-14;
/* After a step that contracts this well, the old factors serve for the next. */
static const double reuse_contraction = 3e-3;

typedef struct {
    const cs_system *system;
    cs_arena *arena;
    cs_arena_mark before_evaluation;
    double *lu;
    int *pivots;
    double *value, *correction; /* G at the latest evaluation, and its image under the approximate inverse */
    double residual, rounding;
} newton_state;

void cs_factor_jacobian(int size, double *jacobian, int *pivots) {
    if (cs_lu(size, jacobian, pivots) == CS_OK) return;
    double tiny = fmax(DBL_EPSILON * cs_max_abs((size_t)size * size, jacobian), DBL_MIN);
    for (size_t i = 0; i < (size_t)size; i++)
        if (jacobian[i * (size + 1)] == 0) jacobian[i * (size + 1)] = tiny;
}

static cs_status evaluate(newton_state *state, const double *x) {
    const cs_system *system = state->system;
    double scale;
    cs_arena_release(&state->before_evaluation);
    CS_TRY(system->evaluate(system->context, state->arena, x, state->value, &scale));
    state->residual = cs_norm(system->size, state->value);
    state->rounding = DBL_EPSILON * scale;
    return isfinite(state->residual) && isfinite(scale) ? CS_OK : CS_EOVERFLOW;
}

static cs_status linearize(const newton_state *state) {
    const cs_system *system = state->system;
    if (!system->jacobian) return system->build_preconditioner(system->context, state->arena);
    CS_TRY(system->jacobian(system->context, state->arena, state->lu, system->size));
    cs_factor_jacobian(system->size, state->lu, state->pivots);
    return CS_OK;
}

/* Returns the norm of the correction. */
static double estimate_correction(const newton_state *state) {
    const cs_system *system = state->system;
    cs_copy(system->size, state->value, state->correction);
    if (system->jacobian)
        cs_lu_solve(system->size, state->lu, state->pivots, 1, state->correction);
    else
        system->precondition(system->context, state->correction);
    return cs_norm(system->size, state->correction);
}

/* Finds trial = x − damping · step whose correction is smaller than `level`, and updates `level`. */
static cs_status search_line(newton_state *state, const double *x, const double *step, double least_damping,
                             double *damping, double *trial, double *level) {
    for (bool settled = state->residual <= near_rounding * state->rounding;;) {
        cs_combine(state->system->size, 1, x, -*damping, step, trial);
        cs_status status = evaluate(state, trial);
        if (status != CS_OK && status != CS_EOVERFLOW) return status;
        double reached = status == CS_OK ? estimate_correction(state) : INFINITY;
        if (reached < (1 - *damping / 8) * *level) {
            *level = reached;
            return CS_OK;
        }
        *damping *= reached < 4 * *level ? 0.5 : 0.25;
        if (settled || *damping < least_damping) return CS_ENOCONVERGE;
    }
}

cs_status cs_newton(cs_arena *arena, const cs_system *system, const cs_newton_options *options, double *x,
                    cs_newton_result *result) {
    int size = system->size;
    newton_state state = {.system = system, .arena = arena};
    double *step = cs_arena_doubles(arena, size), *trial = cs_arena_doubles(arena, size);
    state.value = cs_arena_doubles(arena, size);
    state.correction = cs_arena_doubles(arena, size);
    if (system->jacobian) {
        state.lu = cs_arena_doubles(arena, (size_t)size * size);
        state.pivots = cs_arena_ints(arena, size);
    }
    if (arena->exhausted) return CS_ENOMEM;
    state.before_evaluation = cs_arena_here(arena);

    *result = (cs_newton_result){.residual = INFINITY};
    CS_TRY(evaluate(&state, x));
    double level = 0, damping = 1;
    for (bool reuse = false;; result->iterations++) {
        result->residual = state.residual;
        if (state.residual <= at_rounding * state.rounding) return CS_OK;
        bool settled = state.residual <= near_rounding * state.rounding;
        if (result->iterations == options->max_iterations) return settled ? CS_OK : CS_ENOCONVERGE;
        CS_TRY(cs_poll_cancel());

        if (!reuse) {
            CS_TRY(linearize(&state));
            level = estimate_correction(&state);
        }
        double tolerance = fmax(options->tolerance, finest_tolerance) * (1 + cs_norm(size, x)),
               linear_error = 0;
        if (system->jacobian)
            cs_copy(size, state.correction, step);
        else {
            double reduction = fmin(0.05, fmax(level / 4, tolerance / 4 / level));
            CS_TRY(cs_gmres(arena, system, state.correction, reduction, step, &linear_error));
        }
        double length = cs_norm(size, step), before = level,
               longest = fmin(1, options->longest_step / length);
        damping = fmin(longest, 4 * damping);
        cs_status status = isfinite(length) && linear_error < 0.9
                               ? search_line(&state, x, step, options->least_damping, &damping, trial, &level)
                               : CS_ENOCONVERGE;
        if (status == CS_ENOCONVERGE && settled) return evaluate(&state, x);
        if (status == CS_ENOCONVERGE && reuse) {
            CS_TRY(evaluate(&state, x));
            reuse = false;
            continue;
        }
        CS_TRY(status);

        cs_copy(size, trial, x);
        double contraction = level / before;
        /* The contraction turns the preconditioned residual into an estimate of the next step. */
        if (damping == 1 && contraction * length <= tolerance &&
            (options->tolerance > 0 || state.residual <= near_rounding * state.rounding)) {
            result->residual = state.residual;
            result->iterations++;
            return CS_OK;
        }
        reuse = system->jacobian ? damping == 1 && contraction < reuse_contraction : damping * length < 0.1;
    }
}

cs_status cs_solve_linearized(cs_arena *arena, const cs_system *system, double *b, double *jacobian) {
    CS_ARENA_SCOPE(arena);
    int size = system->size;
    if (system->jacobian) {
        double *lu = cs_arena_doubles(arena, (size_t)size * size);
        int *pivots = cs_arena_ints(arena, size);
        if (arena->exhausted) return CS_ENOMEM;
        CS_TRY(system->jacobian(system->context, arena, jacobian, size));
        cs_copy((size_t)size * size, jacobian, lu);
        cs_factor_jacobian(size, lu, pivots);
        cs_lu_solve(size, lu, pivots, 1, b);
    } else {
        double *preconditioned = cs_arena_doubles(arena, size), reached;
        if (!preconditioned) return CS_ENOMEM;
        CS_TRY(system->build_preconditioner(system->context, arena));
        cs_copy(size, b, preconditioned);
        system->precondition(system->context, preconditioned);
        CS_TRY(cs_gmres(arena, system, preconditioned, 1e-11, b, &reached));
        if (reached > 1e-4) return CS_ENOCONVERGE;
    }
    return cs_finite(size, b) ? CS_OK : CS_ENOCONVERGE;
}
