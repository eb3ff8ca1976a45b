#include "fit/family.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/factor.h"
#include "linalg/spectral.h"

static size_t entries(const cs_member *member) { return (size_t)member->problem->n * member->problem->n; }

static void entry_curvatures(const cs_member *member, double *curvature) {
    size_t n = member->problem->n;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            curvature[i + j * n] = member->output_power[i] * member->input_power[j] + member->problem->lambda;
}

static void even_curvatures(const cs_member *member, double *curvature) {
    for (size_t i = 0; i < entries(member); i++) curvature[i] = 1;
}

/* Overwrites a with the nearest orthogonal matrix. */
static cs_status orthogonalize(const cs_member *member, double *a) {
    CS_ARENA_SCOPE(member->arena);
    int n = member->problem->n;
    double *values = cs_arena_doubles(member->arena, n);
    if (!values) return CS_ENOMEM;
    CS_TRY(cs_svd(member->arena, n, n, a, member->work[1], values, member->work[2]));
    cs_multiply(n, member->work[1], member->work[2], a);
    return CS_OK;
}

/* out = a⁻¹. Destroys a. */
static cs_status invert(const cs_member *member, double *a, double *out) {
    CS_ARENA_SCOPE(member->arena);
    int n = member->problem->n, *pivots = cs_arena_ints(member->arena, n);
    if (!pivots) return CS_ENOMEM;
    if (!cs_finite(entries(member), a) || cs_lu(n, a, pivots) != CS_OK) return CS_EOVERFLOW;
    cs_identity(n, out);
    cs_lu_solve(n, a, pivots, n, out);
    return CS_OK;
}

/* Free: Z = anchor + θ. */

/* The similarities fix JZ only up to a rotation, along which the small penalty alone gives a slope. So turn
 * JZ to face J at once. */
static cs_status face_identity(const cs_member *member) {
    int n = member->problem->n;
    const double *ones = member->problem->ones;
    double *centred = member->anchor, *turn = member->work[0];
    cs_copy(entries(member), member->Z, centred);
    cs_fit_center(member->problem, n, centred);
    cs_identity(n, member->Z);
    cs_gemm(CS_NT, n, n, 1, -1, ones, ones, 1, member->Z);
    cs_gemm(CS_NT, n, n, n, 1, member->Z, centred, 0, turn);
    cs_gemm(CS_NT, n, n, 1, 1, ones, ones, 1, turn);
    CS_TRY(orthogonalize(member, turn));
    cs_multiply(n, turn, centred, member->Z);
    cs_gemm(CS_NT, n, n, 1, 1, ones, ones, 1, member->Z);
    return CS_OK;
}

static cs_status free_anchor(cs_member *member, double *curvature) {
    if (!member->problem->response && member->problem->ones) CS_TRY(face_identity(member));
    cs_copy(entries(member), member->Z, member->anchor);
    entry_curvatures(member, curvature);
    return CS_OK;
}

static cs_status free_build(cs_member *member, const double *theta) {
    cs_combine(entries(member), 1, member->anchor, 1, theta, member->Z);
    return CS_OK;
}

static void free_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    cs_copy(entries(member), by_Z, by_theta);
}

/* Symmetric: Z = anchor + sym θ. */

static cs_status symmetric_anchor(cs_member *member, double *curvature) {
    cs_copy(entries(member), member->Z, member->anchor);
    entry_curvatures(member, curvature);
    cs_symmetrize(member->problem->n, curvature);
    return CS_OK;
}

static cs_status symmetric_build(cs_member *member, const double *theta) {
    CS_TRY(free_build(member, theta));
    cs_symmetrize(member->problem->n, member->Z);
    return CS_OK;
}

static void symmetric_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    free_pull_back(member, by_Z, by_theta);
    cs_symmetrize(member->problem->n, by_theta);
}

/* Semidefinite: Z = F², with F = anchor + sym θ. */

static cs_status psd_anchor(cs_member *member, double *curvature) {
    CS_ARENA_SCOPE(member->arena);
    int n = member->problem->n;
    double *values = cs_arena_doubles(member->arena, n), *vectors = member->work[1],
           *scaled = member->work[2];
    if (!values) return CS_ENOMEM;
    CS_TRY(symmetric_anchor(member, curvature));
    cs_copy(entries(member), member->Z, vectors);
    cs_symmetrize(n, vectors);
    CS_TRY(cs_eigh(member->arena, n, vectors, true, values));
    /* A zero eigenvalue of F could never grow, so each keeps a trace of its size. */
    for (size_t j = 0; j < (size_t)n; j++)
        cs_combine(n, sqrt(fmax(fabs(values[j]), 1e-14 * values[n - 1])), vectors + j * n, 0, values,
                   scaled + j * n);
    cs_gemm(CS_NT, n, n, n, 1, scaled, vectors, 0, member->anchor);
    return CS_OK;
}

static cs_status psd_build(cs_member *member, const double *theta) {
    int n = member->problem->n;
    double *root = member->work[0];
    cs_combine(entries(member), 1, member->anchor, 1, theta, root);
    cs_symmetrize(n, root);
    cs_multiply(n, root, root, member->Z);
    cs_symmetrize(n, member->Z);
    return CS_OK;
}

static void psd_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    int n = member->problem->n;
    symmetric_pull_back(member, by_Z, member->work[1]);
    cs_gemm(CS_NN, n, n, n, 2, member->work[1], member->work[0], 0, by_theta);
    cs_symmetrize(n, by_theta);
}

/* Orthogonal: Z = anchor (2N − I), the Cayley transform with N = (I − skew θ)⁻¹. It keeps the determinant. */

static void skew_part(int n, const double *a, double *out) {
    cs_transpose(n, n, a, out);
    cs_combine((size_t)n * n, 0.5, a, -0.5, out, out);
}

static cs_status orthogonal_anchor(cs_member *member, double *curvature) {
    CS_TRY(symmetric_anchor(member, curvature));
    if (!member->problem->response) even_curvatures(member, curvature);
    return orthogonalize(member, member->anchor);
}

static cs_status orthogonal_build(cs_member *member, const double *theta) {
    int n = member->problem->n;
    skew_part(n, theta, member->work[1]);
    cs_scale(entries(member), -1, member->work[1]);
    cs_add_identity(n, 1, member->work[1]);
    CS_TRY(invert(member, member->work[1], member->work[0]));
    cs_copy(entries(member), member->anchor, member->Z);
    cs_gemm(CS_NN, n, n, n, 2 * member->outside, member->anchor, member->work[0], -member->outside,
            member->Z);
    return CS_OK;
}

static void orthogonal_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    int n = member->problem->n;
    double *N = member->work[0];
    cs_gemm(CS_TN, n, n, n, 2 * member->outside, member->anchor, by_Z, 0, member->work[1]);
    cs_gemm(CS_TN, n, n, n, 1, N, member->work[1], 0, member->work[2]);
    cs_gemm(CS_NT, n, n, n, 1, member->work[2], N, 0, member->work[1]);
    skew_part(n, member->work[1], by_theta);
}

/* Rotation: an orthogonal matrix times a gain, whose logarithm is the last parameter. */

static cs_status rotation_anchor(cs_member *member, double *curvature) {
    size_t n = member->problem->n;
    member->anchor_outside = member->outside;
    CS_TRY(orthogonal_anchor(member, curvature));
    curvature[n * n] = cs_trace((int)n, curvature);
    return CS_OK;
}

static cs_status rotation_build(cs_member *member, const double *theta) {
    member->outside = member->anchor_outside * exp(theta[entries(member)]);
    return orthogonal_build(member, theta);
}

static void rotation_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    double gain = member->outside;
    orthogonal_pull_back(member, by_Z, by_theta);
    by_theta[entries(member)] = cs_dot(entries(member), by_Z, member->Z) +
                                member->problem->lambda * member->hidden * (gain - 1) * gain;
}

/* Lateral: Z = (I + L)⁻¹, where L has a zero diagonal. The anchor is A = I + L, and it moves by −A θ A, so
 * that Z moves by θ to first order: steps in L itself would be scaled by the fourth power of Z's condition
 * number. θ first loses its part Aᵀ diag(y) Aᵀ, which would change the diagonal. */

static void set_diagonal(int n, double value, double *a) {
    for (size_t i = 0; i < (size_t)n; i++) a[i * (n + 1)] = value;
}

static cs_status lateral_anchor(cs_member *member, double *curvature) {
    int n = member->problem->n;
    double *left = member->kept[0], *right = member->kept[1], *gram = member->kept[2];
    even_curvatures(member, curvature);
    CS_TRY(invert(member, member->Z, member->anchor));
    set_diagonal(n, 1, member->anchor);
    cs_gram(false, n, n, 1, member->anchor, left);
    cs_gram(true, n, n, 1, member->anchor, right);
    for (size_t i = 0; i < entries(member); i++) gram[i] = left[i] * right[i];
    for (size_t i = 0; i < (size_t)n; i++) gram[i * (n + 1)] *= 1 + 1e-13; /* definite despite rounding */
    return cs_cholesky(n, gram) == CS_OK ? CS_OK : CS_EOVERFLOW;
}

static cs_status lateral_build(cs_member *member, const double *theta) {
    int n = member->problem->n;
    double *half = member->work[0], *moved = member->work[1], *y = member->work[2];
    cs_multiply(n, member->anchor, theta, half);
    cs_multiply(n, half, member->anchor, moved);
    for (size_t i = 0; i < (size_t)n; i++) y[i] = moved[i * (n + 1)];
    cs_cholesky_solve(n, member->kept[2], 1, y);
    for (size_t j = 0; j < (size_t)n; j++) cs_combine(n, y[j], member->kept[0] + j * n, 0, y, half + j * n);
    cs_gemm(CS_NN, n, n, n, 1, half, member->kept[1], -1, moved);
    cs_combine(entries(member), 1, member->anchor, 1, moved, moved);
    set_diagonal(n, 1, moved);
    return invert(member, moved, member->Z);
}

static void lateral_pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    int n = member->problem->n;
    double *half = member->work[0], *by_move = member->work[1], *y = member->work[2];
    cs_gemm(CS_TN, n, n, n, 1, member->Z, by_Z, 0, half);
    cs_gemm(CS_NT, n, n, n, 1, half, member->Z, 0, by_move);
    set_diagonal(n, 0, by_move);
    cs_multiply(n, by_move, member->kept[1], half);
    for (size_t j = 0; j < (size_t)n; j++) y[j] = cs_dot(n, member->kept[0] + j * n, half + j * n);
    cs_cholesky_solve(n, member->kept[2], 1, y);
    for (size_t i = 0; i < (size_t)n; i++) by_move[i * (n + 1)] = -y[i];
    cs_gemm(CS_TN, n, n, n, 1, member->anchor, by_move, 0, half);
    cs_gemm(CS_NT, n, n, n, 1, half, member->anchor, 0, by_theta);
}

/* The cost can go on falling while L grows without bound and Z tends to a singular matrix. */
static bool lateral_near_edge(const cs_member *member) {
    return cs_norm(entries(member), member->anchor) > 100;
}

const cs_family *cs_family_named(const char *name) {
    static const cs_family dense[] = {
        {"free", false, 0, free_anchor, free_build, free_pull_back, NULL},
        {"symmetric", false, 0, symmetric_anchor, symmetric_build, symmetric_pull_back, NULL},
        {"psd", false, 0, psd_anchor, psd_build, psd_pull_back, NULL},
        {"orthogonal", false, 0, orthogonal_anchor, orthogonal_build, orthogonal_pull_back, NULL},
        {"rotation", false, 1, rotation_anchor, rotation_build, rotation_pull_back, NULL},
        {"lateral", false, 0, lateral_anchor, lateral_build, lateral_pull_back, lateral_near_edge},
    };
    for (size_t k = 0; k < sizeof dense / sizeof *dense; k++)
        if (strcmp(name, dense[k].name) == 0) return &dense[k];
    return strcmp(name, cs_diagonal_family.name) == 0 ? &cs_diagonal_family : NULL;
}
