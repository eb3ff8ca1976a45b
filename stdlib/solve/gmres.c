#include "solve/gmres.h"

#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"

enum { LONGEST_CYCLE = 160, MOST_CYCLES = 6 };

typedef struct {
    int length;
    double *basis;    /* size × (length + 1), starting with the unit residual */
    double *triangle; /* the Hessenberg matrix after its rotations; column j starts at j (length + 1) */
    double *cosines, *sines, *target, *overlaps;
} krylov_space;

/* Classical Gram–Schmidt, repeated if the first pass cancelled heavily. Returns the norm that is left. */
static double orthogonalize(int size, int count, const krylov_space *space, double *v, double *column) {
    double norm = cs_norm(size, v), before;
    cs_zero(count, column);
    int passes = 0;
    do {
        before = norm;
        for (int i = 0; i < count; i++) space->overlaps[i] = cs_dot(size, space->basis + (size_t)i * size, v);
        cs_gemm(CS_NN, size, 1, count, -1, space->basis, space->overlaps, 1, v);
        cs_combine(count, 1, column, 1, space->overlaps, column);
        norm = cs_norm(size, v);
    } while (norm < 0.01 * before && ++passes < 2);
    return norm;
}

static void rotate(double cosine, double sine, double *pair) {
    double first = cosine * pair[0] + sine * pair[1];
    pair[1] = cosine * pair[1] - sine * pair[0];
    pair[0] = first;
}

/* Adds one cycle's correction to the solution, and updates the residual's norm. */
static cs_status cycle(cs_arena *arena, const cs_system *system, const krylov_space *space, double goal,
                       double *solution, double *norm) {
    int size = system->size, stride = space->length + 1, steps = 0;
    cs_scale(size, 1 / *norm, space->basis);
    space->target[0] = *norm;
    while (steps < space->length && *norm > goal) {
        CS_TRY(cs_poll_cancel());
        double *v = space->basis + (size_t)(steps + 1) * size, *column = space->triangle + steps * stride;
        CS_TRY(system->apply(system->context, arena, v - size, v));
        system->precondition(system->context, v);
        double left = column[steps + 1] = orthogonalize(size, steps + 1, space, v, column);
        for (int i = 0; i < steps; i++) rotate(space->cosines[i], space->sines[i], column + i);
        double pivot = hypot(column[steps], left);
        if (!(pivot > 0 && pivot < INFINITY)) break;
        if (left > 0) cs_scale(size, 1 / left, v);
        space->cosines[steps] = column[steps] / pivot;
        space->sines[steps] = left / pivot;
        column[steps] = pivot;
        space->target[steps + 1] = 0;
        rotate(space->cosines[steps], space->sines[steps], space->target + steps);
        *norm = fabs(space->target[++steps]);
    }
    for (int j = steps - 1; j >= 0; j--) {
        space->target[j] /= space->triangle[j + j * stride];
        for (int i = 0; i < j; i++) space->target[i] -= space->triangle[i + j * stride] * space->target[j];
    }
    cs_gemm(CS_NN, size, 1, steps, 1, space->basis, space->target, 1, solution);
    return CS_OK;
}

cs_status cs_gmres(cs_arena *arena, const cs_system *system, const double *preconditioned_b, double reduction,
                   double *solution, double *reached) {
    CS_ARENA_SCOPE(arena);
    int size = system->size;
    krylov_space space = {.length = size < LONGEST_CYCLE ? size : LONGEST_CYCLE};
    size_t stride = space.length + 1;
    space.basis = cs_arena_doubles(arena, size * stride);
    space.triangle = cs_arena_doubles(arena, stride * space.length);
    space.cosines = cs_arena_doubles(arena, stride);
    space.sines = cs_arena_doubles(arena, stride);
    space.target = cs_arena_doubles(arena, stride);
    space.overlaps = cs_arena_doubles(arena, stride);
    if (arena->exhausted) return CS_ENOMEM;

    cs_zero(size, solution);
    cs_copy(size, preconditioned_b, space.basis);
    double first = cs_norm(size, preconditioned_b), norm = first;
    for (int cycles = 1; norm > 0; cycles++) {
        double before = norm;
        CS_TRY(cycle(arena, system, &space, reduction * first, solution, &norm));
        if (norm <= reduction * first || norm > before / 2 || cycles == MOST_CYCLES) break;
        CS_TRY(system->apply(system->context, arena, solution, space.basis));
        system->precondition(system->context, space.basis);
        cs_combine(size, 1, preconditioned_b, -1, space.basis, space.basis);
        norm = cs_norm(size, space.basis);
    }
    *reached = first > 0 ? norm / first : 0;
    return CS_OK;
}
