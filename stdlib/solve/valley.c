/* Levenberg–Marquardt steps whose damping is proportional to the residual, and which are never refused. Off
 * the floor of the valley the damping leaves only the step across it. On the floor it allows a step along it,
 * which climbs the wall again. */
#include "solve/valley.h"

#include <float.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/qr.h"

/* No step is longer than 1 / (2 damping). */
constexpr double damping = 2;

/* The least-squares solution of [G′; damping |G| I] step = [G; 0], after the preconditioner, or zero once G
 * is only rounding. QR keeps the small singular values, which the normal equations would lose. */
static cs_status find_step(cs_arena *arena, const cs_system *system, const double *x, double *step) {
    CS_ARENA_SCOPE(arena);
    int size = system->size;
    size_t rows = 2 * (size_t)size, cols = (size_t)size + 1;
    double *stacked = cs_arena_doubles(arena, rows * cols), *r = cs_arena_doubles(arena, cols * cols), scale;
    if (arena->exhausted) return CS_ENOMEM;
    double *value = stacked + rows * size;
    cs_zero(rows * cols, stacked);
    CS_TRY(system->evaluate(system->context, arena, x, value, &scale));
    if (cs_norm(size, value) <= 10 * DBL_EPSILON * scale) {
        cs_zero(size, step);
        return CS_OK;
    }
    CS_TRY(system->jacobian(system->context, arena, stacked, (int)rows));
    CS_TRY(system->build_preconditioner(system->context, arena));
    for (size_t j = 0; j < cols; j++) system->precondition(system->context, stacked + j * rows);
    double residual = cs_norm(size, value);
    for (size_t j = 0; j < (size_t)size; j++) stacked[size + j * (rows + 1)] = damping * residual;
    if (!cs_finite(rows * cols, stacked)) return CS_EOVERFLOW;
    CS_TRY(cs_qr(arena, (int)rows, (int)cols, stacked, (int)cols, nullptr, r, nullptr));
    cs_copy(size, r + cols * size, step);
    for (size_t j = size; j-- > 0;) {
        step[j] /= r[j * (cols + 1)];
        cs_combine(j, 1, step, -step[j], r + j * cols, step);
    }
    return CS_OK;
}

cs_status cs_follow_valley(cs_arena *arena, const cs_system *system, int max_iterations, double *x) {
    CS_ARENA_SCOPE(arena);
    double *step = cs_arena_doubles(arena, system->size);
    if (!step) return CS_ENOMEM;
    for (int iteration = 0; iteration < max_iterations; iteration++) {
        CS_TRY(cs_poll_cancel());
        CS_TRY(find_step(arena, system, x, step));
        cs_combine(system->size, 1, x, -1, step, x);
        if (cs_norm(system->size, step) <= DBL_EPSILON * cs_norm(system->size, x)) break;
    }
    return CS_OK;
}
