#include "critical/starts.h"

#include <math.h>

#include "critical/equation.h"
#include "critical/symmetry.h"
#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"
#include "matfun/logm.h"

/* A direction that R shrinks by more than this is not worth the cost of following. */
static double least_useful_stretch(const cs_problem *problem) {
    return fmin(1, sqrt(cs_unit_time_lambda(problem) * problem->d / cs_trace(problem->d, problem->Sigma)));
}

cs_status cs_polar_start(cs_arena *arena, const cs_problem *problem, double *turn, double *stretch) {
    CS_ARENA_SCOPE(arena);
    int d = problem->d, exponent;
    size_t size = (size_t)d * d;
    double *u = cs_arena_doubles(arena, size), *vt = cs_arena_doubles(arena, size),
           *Q = cs_arena_doubles(arena, size);
    double *values = cs_arena_doubles(arena, d), sign, least = least_useful_stretch(problem);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, d, d, problem->R, u, values, vt));
    cs_multiply(d, u, vt, Q);
    CS_TRY(cs_determinant(arena, d, Q, &sign, &exponent));
    if (sign < 0) { /* give up the weakest direction */
        cs_gemm_strided(CS_NN, d, d, 1, -2, u + size - d, d, vt + d - 1, d, 1, Q, d);
        values[d - 1] = 0;
    }
    cs_status status = cs_logm(arena, d, Q, nullptr, 0, turn);
    if (status == CS_ENOREAL)
        cs_zero(size, turn); /* rounding can leave a half turn unpaired */
    else
        CS_TRY(status);
    for (size_t j = 0; j < (size_t)d; j++)
        for (int i = 0; i < d; i++) u[i + j * d] = log(fmax(hypot(values[i], least), 1e-300)) * vt[i + j * d];
    cs_gemm(CS_TN, d, d, d, 1, vt, u, 0, stretch);
    return CS_OK;
}

cs_status cs_weighted_polar_start(cs_arena *arena, const cs_problem *problem, double *turn, double *stretch) {
    CS_ARENA_SCOPE(arena);
    int d = problem->d;
    size_t size = (size_t)d * d;
    double *shifted = cs_arena_doubles(arena, size), *map = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    double shift = cs_unit_time_lambda(problem) / (1 + cs_dot(size, problem->R, problem->R) / d);
    cs_copy(size, problem->Sigma, shifted);
    cs_add_identity(d, shift, shifted);
    cs_gemm(CS_NT, d, d, d, 1, problem->Sigma, problem->R, 0, turn);
    cs_add_identity(d, shift, turn);
    CS_TRY(cs_cholesky(d, shifted));
    cs_cholesky_solve(d, shifted, d, turn);
    cs_transpose(d, d, turn, map);
    cs_problem weighted = *problem;
    weighted.R = map;
    return cs_polar_start(arena, &weighted, turn, stretch);
}

/* Conjugates X by a random rotation. `spread` is its typical angle; from 2 up it is about uniform. */
static cs_status rotate_randomly(cs_arena *arena, int d, double spread, cs_random *random, double *X) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)d * d;
    double *S = cs_arena_doubles(arena, size), *St = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_random_normal(random, size, S);
    cs_transpose(d, d, S, St);
    cs_combine(size, spread / sqrt(d), S, -spread / sqrt(d), St, S);
    return cs_rotate(arena, d, S, X, X);
}

cs_status cs_perturb(cs_arena *arena, int d, double length, cs_random *random, double *X) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)d * d;
    double *noise = cs_arena_doubles(arena, size);
    if (!noise) return CS_ENOMEM;
    cs_random_normal(random, size, noise);
    cs_combine(size, 1, X, length / cs_norm(size, noise), noise, X);
    return CS_OK;
}

/* Draws a real Schur form, since it is the eigenvalues that must stay tame, and turns it at random. */
cs_status cs_random_start(cs_arena *arena, const cs_problem *problem, double radius, cs_random *random,
                          double *X) {
    int d = problem->d;
    size_t size = (size_t)d * d;
    /* Normal matrices are a thin set, but many critical points lie on it or near it. */
    bool normal = cs_random_uniform(random) < 0.4;
    double coupling = normal ? 0 : cs_random_uniform(random) * 2 / sqrt(d);
    cs_random_normal(random, size, X);
    for (int j = 0; j < d; j++) {
        cs_scale(j, coupling, X + j * d);
        cs_zero(d - j, X + j * (d + 1));
    }
    for (int i = 0; i + 1 < d; i++) {
        if (cs_random_uniform(random) < 0.15) continue;
        /* A plane in which e^K turns at the rate 2 b, and e^X at the lower rate √(b² − r²). */
        double b = cs_random_uniform(random) < 0.5 ? 1 : -1, ratio = normal ? 1 : cs_random_uniform(random);
        double r = b * sqrt(1 - ratio * ratio), weight = cs_random_uniform(random) + 0.2;
        X[i + (i + 1) * d] = weight * (b + r);
        X[i + 1 + i * d] = weight * (r - b);
        i++;
    }
    double norm = cs_norm(size, X);
    if (norm > 0) cs_scale(size, radius * sqrt(cs_random_uniform(random)) / norm, X);

    double typical = cs_norm(size, problem->R) / sqrt(d), least = least_useful_stretch(problem);
    double high = log(fmax(typical, least) + 1e-300),
           low = least > 0 ? fmin(high, log(least * least / (typical + least))) : high;
    for (int i = 0; i < d; i++) {
        double collapse = cs_random_uniform(random), rate = high + (low - high - 1) * collapse * collapse;
        X[i * (d + 1)] =
            i > 0 && X[i + (i - 1) * d] != 0 ? X[(i - 1) * (d + 1)] : rate + cs_random_uniform(random) - 0.5;
    }
    return rotate_randomly(arena, d, 2, random, X);
}
