#include "fit/family.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/gauss_jordan.h"
#include "linalg/spectral.h"

static size_t entries(const cs_member *member) { return (size_t)member->problem->n * member->problem->n; }

static void entry_curvatures(const cs_member *member, double *curvature) {
    size_t n = member->problem->n;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            curvature[i + j * n] = member->output_power[i] * member->input_power[j] + member->problem->lambda;
}

/* Their mean, which keeps the first step of a descent independent of the data's units. */
static void even_curvatures(const cs_member *member, double *curvature) {
    double mean = 0;
    entry_curvatures(member, curvature);
    for (size_t i = 0; i < entries(member); i++) mean += curvature[i] / (double)entries(member);
    for (size_t i = 0; i < entries(member); i++) curvature[i] = mean;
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
    skew_part(n, theta, member->work[0]);
    cs_scale(entries(member), -1, member->work[0]);
    cs_add_identity(n, 1, member->work[0]);
    CS_TRY(cs_gauss_jordan(member->arena, n, member->work[0]));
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

const cs_family *cs_family_named(const char *name) {
    static const cs_family dense[] = {
        {"free", false, 0, free_anchor, free_build, free_pull_back, nullptr},
        {"symmetric", false, 0, symmetric_anchor, symmetric_build, symmetric_pull_back, nullptr},
        {"psd", false, 0, psd_anchor, psd_build, psd_pull_back, nullptr},
        {"orthogonal", false, 0, orthogonal_anchor, orthogonal_build, orthogonal_pull_back, nullptr},
        {"rotation", false, 1, rotation_anchor, rotation_build, rotation_pull_back, nullptr},
    };
    for (size_t k = 0; k < sizeof dense / sizeof *dense; k++)
        if (strcmp(name, dense[k].name) == 0) return &dense[k];
    if (strcmp(name, cs_lateral_family.name) == 0) return &cs_lateral_family;
    return strcmp(name, cs_diagonal_family.name) == 0 ? &cs_diagonal_family : nullptr;
}
