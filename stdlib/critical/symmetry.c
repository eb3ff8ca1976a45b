#include "critical/symmetry.h"

#include <math.h>

#include "core/random.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "matfun/expm.h"

/* The relative size below which a commutator with the data counts as zero. */
constexpr double exact = 1e-11;

void cs_commutator(int d, const double *a, const double *b, double *out) {
    cs_multiply(d, a, b, out);
    cs_gemm(CS_NN, d, d, d, -1, b, a, 1, out);
}

static void fill_skew(int d, const double *entries, size_t step, double *S) {
    cs_zero((size_t)d * d, S);
    for (int j = 0; j < d; j++)
        for (int i = j + 1; i < d; i++, entries += step) {
            S[i + j * d] = *entries;
            S[j + i * d] = -*entries;
        }
}

static void relative_commutator(int d, const double *S, const double *a, double *out) {
    double norm = cs_norm((size_t)d * d, a);
    cs_commutator(d, S, a, out);
    if (norm > 0) cs_scale((size_t)d * d, 1 / norm, out);
}

cs_status cs_symmetry_find(cs_arena *arena, const cs_problem *problems, int count, cs_symmetry *symmetry) {
    int d = problems->d, size = d * d, planes = d * (d - 1) / 2;
    *symmetry = (cs_symmetry){.d = d};
    if (d < 2 || d > CS_LARGEST_SYMMETRY_SIZE) return CS_OK;
    if (!(symmetry->generators = cs_arena_doubles(arena, (size_t)planes * size))) return CS_ENOMEM;

    CS_ARENA_SCOPE(arena);
    int rows = 2 * count * size;
    double *map = cs_arena_doubles(arena, (size_t)rows * planes),
           *u = cs_arena_doubles(arena, (size_t)rows * planes);
    double *vt = cs_arena_doubles(arena, (size_t)planes * planes), *values = cs_arena_doubles(arena, planes);
    if (arena->exhausted) return CS_ENOMEM;
    cs_identity(planes, vt);
    cs_zero((size_t)rows * planes, map);
    for (int k = 0; k < planes; k++) {
        double *S = symmetry->generators, *column = map + (size_t)k * rows;
        fill_skew(d, vt + k, planes, S);
        for (int i = 0; i < count; i++, column += 2 * size) {
            relative_commutator(d, S, problems[i].R, column);
            if (problems[i].lambda > 0) relative_commutator(d, S, problems[i].Sigma, column + size);
        }
    }
    CS_TRY(cs_svd(arena, rows, planes, map, u, values, vt));
    for (int k = 0; k < planes; k++)
        if (values[k] < exact)
            fill_skew(d, vt + k, planes, symmetry->generators + symmetry->dimension++ * size);
    return CS_OK;
}

/* The velocity of X under each generator, side by side. */
static void velocities(const cs_symmetry *symmetry, const double *X, double *out) {
    int size = symmetry->d * symmetry->d;
    for (int k = 0; k < symmetry->dimension; k++)
        cs_commutator(symmetry->d, symmetry->generators + k * size, X, out + k * size);
}

cs_status cs_family_dimension(cs_arena *arena, const cs_symmetry *symmetry, const double *X, double tolerance,
                              int *dimension) {
    *dimension = 0;
    if (symmetry->dimension == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    int size = symmetry->d * symmetry->d, count = symmetry->dimension;
    double *tangents = cs_arena_doubles(arena, (size_t)size * count),
           *values = cs_arena_doubles(arena, count);
    if (arena->exhausted) return CS_ENOMEM;
    velocities(symmetry, X, tangents);
    CS_TRY(cs_svd(arena, size, count, tangents, nullptr, values, nullptr));
    while (*dimension < count && values[*dimension] > tolerance * (1 + cs_norm(size, X))) ++*dimension;
    return CS_OK;
}

cs_status cs_rotate(cs_arena *arena, int d, const double *S, const double *X, double *out) {
    CS_ARENA_SCOPE(arena);
    double *Q = cs_arena_doubles(arena, (size_t)d * d), *half = cs_arena_doubles(arena, (size_t)d * d);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_expm(arena, d, S, Q));
    cs_multiply(d, Q, X, half);
    cs_gemm(CS_NT, d, d, d, 1, half, Q, 0, out);
    return CS_OK;
}

static cs_status rotate_by(cs_arena *arena, const cs_symmetry *symmetry, const double *angles, double *S,
                           double *X) {
    cs_gemm(CS_NN, symmetry->d * symmetry->d, 1, symmetry->dimension, 1, symmetry->generators, angles, 0, S);
    return cs_rotate(arena, symmetry->d, S, X, X);
}

/* Gauss–Newton over the group, from X and then from random members of its family. */
cs_status cs_same_family(cs_arena *arena, const cs_symmetry *symmetry, const double *X, const double *Y,
                         double tolerance, bool *same) {
    enum { STEPS = 40, STARTS_PER_DIMENSION = 8 };
    CS_ARENA_SCOPE(arena);
    int size = symmetry->d * symmetry->d, count = symmetry->dimension;
    double *moved = cs_arena_doubles(arena, size), *gap = cs_arena_doubles(arena, size);
    double *tangents = cs_arena_doubles(arena, (size_t)size * count),
           *angles = cs_arena_doubles(arena, count);
    double *gram = cs_arena_doubles(arena, (size_t)count * count);
    if (arena->exhausted) return CS_ENOMEM;
    cs_random random = cs_random_new(0, 0);
    cs_copy(size, X, moved);
    for (int start = 0; start <= STARTS_PER_DIMENSION * count; start++) {
        for (int step = 0; step < STEPS; step++) {
            cs_combine(size, 1, Y, -1, moved, gap);
            double distance = cs_norm(size, gap);
            if ((*same = distance <= tolerance) || count == 0) return CS_OK;
            velocities(symmetry, moved, tangents);
            cs_gemm(CS_TN, count, count, size, 1, tangents, tangents, 0, gram);
            cs_gemm(CS_TN, count, 1, size, 1, tangents, gap, 0, angles);
            cs_add_identity(count, distance * distance / 16 + 1e-14 * cs_trace(count, gram), gram);
            if (cs_cholesky(count, gram) != CS_OK) break;
            cs_cholesky_solve(count, gram, 1, angles);
            if (cs_norm(count, angles) * cs_norm((size_t)size * count, tangents) < 1e-3 * distance) break;
            CS_TRY(rotate_by(arena, symmetry, angles, gap, moved));
        }
        cs_random_normal(&random, count, angles);
        cs_scale(count, M_PI, angles);
        CS_TRY(rotate_by(arena, symmetry, angles, gap, moved));
    }
    return CS_OK;
}
