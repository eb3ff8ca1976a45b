#include "solve/newton.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "solve/gmres.h"

/* In units of the rounding in G: a residual that ends the iteration, one that is good enough once no step
 * improves on it, and one so small that only a singular G′ can make a full step fail. */
constexpr double at_rounding = 0.25;
constexpr double near_rounding = 200;
constexpr double nearly_there = 1e7;
constexpr double finest_tolerance = 2e-14;
constexpr double least_damping = 1e-4;
/* After a step that contracts this well, the old factors serve for the next. */
constexpr double reuse_contraction = 0.03;

typedef struct {
    const cs_system *system;
    cs_arena *arena;
    cs_arena_mark before_evaluation;
    double *lu, *normal; /* for a dense system: the factors of G′, and G′ᵀG′ */
    int *pivots;
    double *value, *correction; /* G at the latest evaluation, and its image under the approximate inverse */
    double residual, rounding;
    double *step, *trial;
    double level; /* the norm of the correction at the current iterate */
    double damping, earlier_lengths[2];
    bool reuse; /* of the approximate inverse */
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

/* Moves to trial = x − damping · step. If the level `must_fall`, it lowers the damping as far as `least` to
 * that end. */
static cs_status search_line(newton_state *state, const double *x, bool must_fall, double least) {
    /* In an ill-conditioned system, rounding rules the level while the residual can still fall. */
    bool is_close = state->residual <= nearly_there * state->rounding;
    double fallen_residual = is_close ? state->residual / 4 : 0;
    for (;;) {
        cs_combine(state->system->size, 1, x, -state->damping, state->step, state->trial);
        cs_status status = evaluate(state, state->trial);
        if (status != CS_OK && status != CS_EOVERFLOW) return status;
        double reached = status == CS_OK ? estimate_correction(state) : INFINITY;
        if (reached < (must_fall ? (1 - state->damping / 8) * state->level : INFINITY) ||
            (status == CS_OK && state->residual < fallen_residual)) {
            state->level = reached;
            return CS_OK;
        }
        state->damping *= reached < 4 * state->level ? 0.5 : 0.25;
        if (state->damping < least) return CS_ENOCONVERGE;
    }
}

/* Levenberg–Marquardt from x, for where G′ is nearly singular and the Newton step is noise: on a family of
 * roots, or at a bifurcation. Finds a trial with a smaller residual. */
static cs_status take_regularized_step(newton_state *state, const double *x) {
    enum { ATTEMPTS = 7 };
    double *step = state->step, *trial = state->trial;
    const cs_system *system = state->system;
    int size = system->size;
    CS_TRY(evaluate(state, x));
    CS_TRY(system->jacobian(system->context, state->arena, state->lu, size));
    cs_gemm(CS_TN, size, size, size, 1, state->lu, state->lu, 0, state->normal);
    cs_gemm(CS_TN, size, 1, size, 1, state->lu, state->value, 0, state->correction);
    double before = state->residual, shift = fmax(before * before, 1e-14 * cs_trace(size, state->normal));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++, shift *= 30) {
        cs_copy((size_t)size * size, state->normal, state->lu);
        cs_add_identity(size, shift, state->lu);
        if (cs_cholesky(size, state->lu) != CS_OK) continue;
        cs_copy(size, state->correction, step);
        cs_cholesky_solve(size, state->lu, 1, step);
        cs_combine(size, 1, x, -1, step, trial);
        cs_status status = evaluate(state, trial);
        if (status != CS_EOVERFLOW && (status != CS_OK || state->residual < 0.95 * before)) return status;
    }
    return CS_ENOCONVERGE;
}

static cs_status begin(cs_arena *arena, const cs_system *system, newton_state *state) {
    size_t size = system->size;
    *state = (newton_state){
        .system = system, .arena = arena, .damping = 1, .earlier_lengths = {INFINITY, INFINITY}};
    state->step = cs_arena_doubles(arena, size);
    state->trial = cs_arena_doubles(arena, size);
    state->value = cs_arena_doubles(arena, size);
    state->correction = cs_arena_doubles(arena, size);
    size_t dense = system->jacobian ? size : 0;
    state->lu = cs_arena_doubles(arena, dense * dense);
    state->normal = cs_arena_doubles(arena, dense * dense);
    state->pivots = cs_arena_ints(arena, dense);
    state->before_evaluation = cs_arena_here(arena);
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

/* One Newton step from x to state->trial. `left` gets an estimate of the distance that remains. */
static cs_status take_newton_step(newton_state *state, const cs_newton_options *options, const double *x,
                                  double tolerance, double *left) {
    const cs_system *system = state->system;
    if (!state->reuse) {
        CS_TRY(linearize(state));
        state->level = estimate_correction(state);
    }
    double before = state->level, linear_error = 0;
    if (system->jacobian)
        cs_copy(system->size, state->correction, state->step);
    else {
        double reduction = fmin(0.05, fmax(before / 4, tolerance / 4 / before));
        CS_TRY(cs_gmres(state->arena, system, state->correction, reduction, state->step, &linear_error));
    }
    double length = cs_norm(system->size, state->step), longest = fmin(1, options->longest_step / length);
    bool damped = options->guard == CS_DAMPED, close = state->residual <= nearly_there * state->rounding;
    if (!isfinite(length) || linear_error > 0.9 || (!damped && length > 0.8 * state->earlier_lengths[0]))
        return CS_ENOCONVERGE;

    state->damping = damped ? fmin(longest, 4 * state->damping) : longest;
    bool must_fall = damped || close || state->reuse;
    CS_TRY(search_line(state, x, must_fall, damped && !(close && system->jacobian) ? least_damping : 1));
    state->earlier_lengths[0] = fmin(state->earlier_lengths[1], 4 * length);
    state->earlier_lengths[1] = length;
    /* The contraction turns the preconditioned residual into an estimate of the next step. */
    double contraction = state->level / before;
    *left = state->damping == 1 ? contraction * length : INFINITY;
    state->reuse = system->jacobian ? state->damping == 1 && contraction < reuse_contraction
                                    : state->damping * length < 0.1;
    return CS_OK;
}

cs_status cs_newton(cs_arena *arena, const cs_system *system, const cs_newton_options *options, double *x,
                    cs_newton_result *result) {
    newton_state state;
    *result = (cs_newton_result){.residual = INFINITY};
    CS_TRY(begin(arena, system, &state));
    CS_TRY(evaluate(&state, x));
    for (double left = INFINITY;; result->iterations++) {
        double residual = result->residual = state.residual, rounding = state.rounding;
        double tolerance = fmax(options->tolerance, finest_tolerance) * (1 + cs_norm(system->size, x));
        bool settled = residual <= near_rounding * rounding;
        if (residual <= at_rounding * rounding || (left <= tolerance && (settled || options->tolerance > 0)))
            return CS_OK;
        if (result->iterations >= options->max_iterations) return settled ? CS_OK : CS_ENOCONVERGE;
        CS_TRY(cs_poll_cancel());

        left = INFINITY;
        cs_status status = take_newton_step(&state, options, x, tolerance, &left);
        if (status == CS_ENOCONVERGE && settled) return evaluate(&state, x);
        if (status == CS_ENOCONVERGE && state.reuse) {
            state.reuse = false;
            CS_TRY(evaluate(&state, x));
            continue;
        }
        if (status == CS_ENOCONVERGE && system->jacobian &&
            (options->guard == CS_DAMPED || residual <= nearly_there * rounding)) {
            state.damping = 1;
            status = take_regularized_step(&state, x);
        }
        CS_TRY(status);
        cs_copy(system->size, state.trial, x);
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
