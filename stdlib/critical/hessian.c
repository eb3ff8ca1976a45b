/* With U_t = e^{(t − ½) Xᵀ} and G_t = U_t⁻¹ B_t U_t, the second variation is
 *     μ ∫ |B|² + |L B|² − 2μ ∬_{s<t} tr(Xᵀ G_t G_s),        L B = e^K U_1 (∫ G) U_1 Σ^½.
 * Centring U on t = ½ halves the exponent of its condition number. B is a polynomial, and the integrals use a
 * finer rule than the one that holds it: on the same rule, the growth of U turns aliasing into false negative
 * eigenvalues. */
#include "critical/hessian.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include "critical/symmetry.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"
#include "solve/kronecker.h"
#include "solve/quadrature.h"

enum { MOST_NODES = 4000 };
/* Beside a much stiffer Lᵀ L, rounding would swamp the low eigenvalues. Its own eigenvalues are therefore
 * capped at this many μ, which moves those by about μ over as much. */
constexpr double stiffest = 1e8;
/* For a solve that is part of the operator, and not of its preconditioner. */
constexpr double exact_reduction = 1e-13;

/* A vector holds √w_i B_i for each node i of a rule, so that its norm is that of L². */
typedef struct {
    int d, size;
    int coarse_nodes, nodes; /* of the rule that holds B, and of the finer one that the rest is on */
    double *coarse_roots, *refinement, *fine_in, *fine_out;
    double mu;                      /* 0 at 0⁺ */
    double *Xt, *roots, *integrals; /* √w, and the integration matrix times √(w_i / w_j) */
    double *forward;                /* U at each node */
    double *left, *right;           /* L B = left (∫ G) right */
    cs_kronecker_sum gram;          /* μ + L Lᵀ, once it is needed */
    double cap;                     /* on Lᵀ L, or 0 if it needs none */
    cs_kronecker_sum capping;       /* cap + L Lᵀ */
    double *G, *Z, *mean, *first, *second, *projected;
} hessian;

/* Enough nodes for the fastest rotation and growth in an eigenfunction; the convergence is then spectral. */
static cs_status count_nodes(cs_arena *arena, int d, const double *X, int wanted, int *nodes, int *spare) {
    CS_ARENA_SCOPE(arena);
    double *copy = cs_arena_doubles(arena, (size_t)d * d), *real = cs_arena_doubles(arena, d);
    double *imaginary = cs_arena_doubles(arena, d);
    if (arena->exhausted) return CS_ENOMEM;
    cs_copy((size_t)d * d, X, copy);
    CS_TRY(cs_eigenvalues(arena, d, copy, real, imaginary));
    double lowest = real[0], highest = real[0];
    for (int i = 1; i < d; i++) lowest = fmin(lowest, real[i]), highest = fmax(highest, real[i]);
    CS_TRY(cs_svd(arena, d, d, X, nullptr, real, nullptr));
    double harmonics = (double)wanted / (d > 1 ? d - 1 : 1);
    double count = 11 + fmax(1.1 * real[0] + highest - lowest, 2 * harmonics) + harmonics;
    if (count > MOST_NODES || 2 * count * d * d > INT_MAX) return CS_ENOMEM;
    *nodes = (int)count;
    *spare = (int)(highest - lowest + 0.5) + (highest - lowest > 1 ? 2 : 0);
    return CS_OK;
}

static cs_status flow_for(cs_arena *arena, const hessian *h, double time, double *out) {
    cs_combine(h->size, time, h->Xt, 0, h->Xt, h->first);
    return cs_expm(arena, h->d, h->first, out);
}

static cs_status build_endpoint_map(cs_arena *arena, const cs_problem *problem, const double *X, hessian *h) {
    int d = h->d;
    if (h->mu == 0) { /* only the null space of L matters */
        cs_identity(d, h->left);
        cs_identity(d, h->right);
        return CS_OK;
    }
    CS_TRY(flow_for(arena, h, 0.5, h->mean));
    cs_combine(h->size, 1, X, -1, h->Xt, h->first);
    CS_TRY(cs_expm(arena, d, h->first, h->second));
    cs_multiply(d, h->second, h->mean, h->left);
    cs_copy(h->size, problem->Sigma, h->second);
    CS_TRY(cs_cholesky_factor(d, h->second));
    cs_multiply(d, h->mean, h->second, h->right);
    return CS_OK;
}

/* The isometry from the coarse rule to the fine one, whose times and √w are given. */
static cs_status build_refinement(cs_arena *arena, const double *fine_times, hessian *h) {
    int coarse = h->coarse_nodes;
    double *times = cs_arena_doubles(arena, coarse), *weights = cs_arena_doubles(arena, coarse);
    h->coarse_roots = cs_arena_doubles(arena, coarse);
    h->refinement = cs_arena_doubles(arena, (size_t)coarse * h->nodes);
    if (arena->exhausted) return CS_ENOMEM;
    cs_gauss_rule(coarse, times, weights);
    for (int j = 0; j < coarse; j++) h->coarse_roots[j] = sqrt(weights[j]);
    for (int i = 0; i < h->nodes; i++) {
        double *column = h->refinement + i * coarse;
        cs_gauss_interpolants(coarse, times, weights, fine_times[i], column);
        for (int j = 0; j < coarse; j++) column[j] *= h->roots[i] / h->coarse_roots[j];
    }
    return CS_OK;
}

static cs_status build(cs_arena *arena, const cs_problem *problem, const double *X, int coarse_nodes,
                       int nodes, hessian *h) {
    int d = problem->d;
    *h = (hessian){d, d * d, coarse_nodes, nodes, .mu = cs_unit_time_lambda(problem)};
    CS_TAKE_DOUBLES(arena, h->size, &h->Xt, &h->left, &h->right, &h->mean, &h->first, &h->second);
    CS_TAKE_DOUBLES(arena, (size_t)h->size * nodes, &h->forward, &h->G, &h->Z, &h->projected, &h->fine_in,
                    &h->fine_out);
    double *times = cs_arena_doubles(arena, nodes);
    h->roots = cs_arena_doubles(arena, nodes);
    h->integrals = cs_arena_doubles(arena, (size_t)nodes * nodes);
    if (arena->exhausted) return CS_ENOMEM;

    cs_gauss_rule(nodes, times, h->roots);
    CS_TRY(cs_gauss_integrals(arena, nodes, times, h->roots, h->integrals));
    for (int i = 0; i < nodes; i++) h->roots[i] = sqrt(h->roots[i]);
    for (int j = 0; j < nodes; j++)
        for (int i = 0; i < nodes; i++) h->integrals[i + j * nodes] *= h->roots[i] / h->roots[j];
    CS_TRY(build_refinement(arena, times, h));
    cs_transpose(d, d, X, h->Xt);
    for (int i = 0; i < nodes; i++)
        CS_TRY(flow_for(arena, h, times[i] - 0.5, h->forward + (size_t)i * h->size));
    return build_endpoint_map(arena, problem, X, h);
}

static const double *forward(const hessian *h, int node) { return h->forward + (size_t)node * h->size; }

/* The nodes are symmetric about ½. */
static const double *backward(const hessian *h, int node) { return forward(h, h->nodes - 1 - node); }

/* Leaves √w_i G_i in h->G and ∫ G in h->mean, and writes out = L v. */
static void apply_endpoint(const hessian *h, const double *v, double *out) {
    for (int i = 0; i < h->nodes; i++) {
        cs_multiply(h->d, backward(h, i), v + (size_t)i * h->size, h->first);
        cs_multiply(h->d, h->first, forward(h, i), h->G + (size_t)i * h->size);
    }
    cs_gemm(CS_NN, h->size, 1, h->nodes, 1, h->G, h->roots, 0, h->mean);
    cs_multiply(h->d, h->left, h->mean, h->first);
    cs_multiply(h->d, h->first, h->right, out);
}

/* y = (leftᵀ y rightᵀ)ᵀ: the first step of Lᵀ y, in the transposed form that pull_back takes. */
static void begin_adjoint(const hessian *h, double *y) {
    cs_gemm(CS_NT, h->d, h->d, h->d, 1, h->right, y, 0, h->first);
    cs_multiply(h->d, h->first, h->left, y);
}

/* out_i = factor · v_i + (U_i Z_i U_i⁻¹)ᵀ, with Z from h->Z. out may be v. */
static void pull_back(const hessian *h, double factor, const double *v, double *out) {
    int d = h->d;
    for (int node = 0; node < h->nodes; node++, v += h->size, out += h->size) {
        cs_multiply(d, forward(h, node), h->Z + (size_t)node * h->size, h->first);
        cs_multiply(d, h->first, backward(h, node), h->second);
        for (int j = 0; j < d; j++)
            for (int i = 0; i < d; i++) out[i + j * d] = factor * v[i + j * d] + h->second[j + i * d];
    }
}

/* out = (weight (I + V) + data_weight Lᵀ L) v, where V is the double integral. With a cap, Lᵀ L gives way to
 * cap Lᵀ (cap + L Lᵀ)⁻¹ L. */
static cs_status apply_terms(cs_arena *arena, hessian *h, double weight, double data_weight, const double *v,
                             double *out) {
    int d = h->d, size = h->size, nodes = h->nodes;
    apply_endpoint(h, v, h->second);
    if (h->cap > 0) {
        CS_TRY(cs_kronecker_solve(arena, &h->capping, h->second));
        data_weight *= h->cap;
    }
    begin_adjoint(h, h->second);
    cs_gemm(CS_NN, d, d, d, -weight, h->Xt, h->mean, data_weight, h->second);

    /* Z_i = √w_i second + weight [Xᵀ, √w_i ∫₀^{t_i} G] */
    cs_gemm(CS_NT, size, nodes, nodes, weight, h->G, h->integrals, 0, h->Z);
    for (int i = 0; i < nodes; i++) cs_multiply(d, h->Z + (size_t)i * size, h->Xt, h->G + (size_t)i * size);
    cs_gemm(CS_NN, d, d * nodes, d, 1, h->Xt, h->Z, -1, h->G);
    cs_gemm(CS_NT, size, nodes, 1, 1, h->second, h->roots, 1, h->G);
    cs_copy((size_t)size * nodes, h->G, h->Z);
    pull_back(h, weight, v, out);
    return CS_OK;
}

/* Turns the basis of L's results until left leftᵀ and rightᵀ right are diagonal, and writes their outer
 * product. That is the term of L Lᵀ at t = ½. */
static cs_status diagonalize_middle(cs_arena *arena, const hessian *h, double *diagonal) {
    CS_ARENA_SCOPE(arena);
    int d = h->d;
    double *rows = cs_arena_doubles(arena, d), *cols = cs_arena_doubles(arena, d);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, d, d, h->left, h->first, rows, h->second));
    for (int i = 0; i < h->size; i++) h->left[i] = rows[i % d] * h->second[i];
    CS_TRY(cs_svd(arena, d, d, h->right, h->first, cols, h->second));
    for (int i = 0; i < h->size; i++) {
        h->right[i] = h->first[i] * cols[i / d];
        diagonal[i] = pow(rows[i % d] * cols[i / d], 2);
    }
    return CS_OK;
}

/* L Lᵀ = Σ w_i (right_iᵀ right_i) ⊗ (left_i left_iᵀ), where left_i = left U_i⁻¹ and right_i = U_i right. */
static cs_status prepare_gram(cs_arena *arena, hessian *h) {
    int d = h->d, size = h->size;
    double *lefts, *rights, *diagonal = cs_arena_doubles(arena, size);
    CS_TAKE_DOUBLES(arena, (size_t)size * h->nodes, &lefts, &rights);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(diagonalize_middle(arena, h, diagonal));
    for (int i = 0; i < h->nodes; i++) {
        double *A = lefts + (size_t)i * size, *B = rights + (size_t)i * size;
        cs_multiply(d, h->left, backward(h, i), h->first);
        cs_gemm(CS_NT, d, d, d, h->roots[i] * h->roots[i], h->first, h->first, 0, A);
        cs_multiply(d, forward(h, i), h->right, h->first);
        cs_gemm(CS_TN, d, d, d, 1, h->first, h->first, 0, B);
    }
    h->gram = h->capping =
        (cs_kronecker_sum){d, h->nodes, lefts, rights, diagonal, h->cap, .reduction = exact_reduction};
    h->gram.shift = h->mu;
    /* What a solve leaves undone lies along the stiff directions, and must be small beside their share of the
     * result. */
    if (h->mu > 0) h->gram.reduction = fmin(0.1, fmax(h->mu / cs_max_abs(size, diagonal), 1 / stiffest));
    if (h->cap > 0) CS_TRY(cs_kronecker_prepare(arena, &h->capping));
    return cs_kronecker_prepare(arena, &h->gram);
}

/* v −= Lᵀ (μ + L Lᵀ)⁻¹ L v. That is μ (μ + Lᵀ L)⁻¹ v, or at 0⁺ the projection on the null space of L. */
static cs_status soften(cs_arena *arena, hessian *h, double *v) {
    apply_endpoint(h, v, h->second);
    CS_TRY(cs_kronecker_solve(arena, &h->gram, h->second));
    begin_adjoint(h, h->second);
    cs_gemm(CS_NT, h->size, h->nodes, 1, -1, h->second, h->roots, 0, h->Z);
    pull_back(h, 1, v, v);
    return CS_OK;
}

/* The paths that miss R get the eigenvalue 2, above every one of interest: those gather at 1. */
static cs_status apply_limit(cs_arena *arena, hessian *h, const double *v, double *out) {
    size_t length = (size_t)h->size * h->nodes;
    cs_copy(length, v, h->projected);
    CS_TRY(soften(arena, h, h->projected));
    CS_TRY(apply_terms(arena, h, 1, 0, h->projected, out));
    CS_TRY(soften(arena, h, out));
    for (size_t i = 0; i < length; i++) out[i] += 2 * (v[i] - h->projected[i]);
    return CS_OK;
}

static void refine(const hessian *h, const double *v, double *fine) {
    cs_gemm(CS_NN, h->size, h->nodes, h->coarse_nodes, 1, v, h->refinement, 0, fine);
}

static void coarsen(const hessian *h, const double *fine, double *v) {
    cs_gemm(CS_NT, h->size, h->coarse_nodes, h->nodes, 1, fine, h->refinement, 0, v);
}

static cs_status apply(void *context, cs_arena *arena, int count, const double *v, double *out) {
    hessian *h = context;
    size_t length = (size_t)h->size * h->coarse_nodes;
    for (size_t at = 0; at < count * length; at += length) {
        CS_TRY(cs_poll_cancel());
        refine(h, v + at, h->fine_in);
        if (h->mu > 0)
            CS_TRY(apply_terms(arena, h, h->mu, 1, h->fine_in, h->fine_out));
        else
            CS_TRY(apply_limit(arena, h, h->fine_in, h->fine_out));
        coarsen(h, h->fine_out, out + at);
    }
    return CS_OK;
}

static cs_status precondition(void *context, cs_arena *arena, double *v) {
    hessian *h = context;
    refine(h, v, h->fine_in);
    cs_copy((size_t)h->size * h->nodes, h->fine_in, h->fine_out);
    CS_TRY(soften(arena, h, h->fine_in));
    if (h->cap > 0)
        cs_combine((size_t)h->size * h->nodes, 1, h->fine_in, 1 / stiffest, h->fine_out, h->fine_in);
    coarsen(h, h->fine_in, v);
    return CS_OK;
}

cs_status cs_point_stability(cs_arena *arena, const cs_problem *problem, const double *X,
                             const cs_stability_options *options, cs_stability *stability) {
    hessian h;
    int spare = 0;
    CS_TRY(count_nodes(arena, problem->d, X, options->wanted, &stability->nodes, &spare));
    stability->nodes += options->extra_nodes;
    CS_TRY(build(arena, problem, X, stability->nodes, stability->nodes + spare + options->extra_nodes, &h));
    cs_symmetric_operator op = {h.size * h.coarse_nodes, &h, apply, nullptr};
    if (h.mu > 0 && op.size > CS_LARGEST_DENSE_SPECTRUM) op.precondition = precondition;
    double unit = h.mu > 0 ? h.mu : 1;
    double stiffness = cs_dot(h.size, h.left, h.left) * cs_dot(h.size, h.right, h.right) / h.size;
    if (h.mu > 0 && stiffness > stiffest * h.mu) stiffness = h.cap = stiffest * h.mu;
    if (h.mu == 0 || op.precondition || h.cap > 0) CS_TRY(prepare_gram(arena, &h));

    cs_spectrum_options request = {.wanted = options->wanted,
                                   .zero = 1e-7 * unit + 100 * DBL_EPSILON * stiffness,
                                   .tolerance = 3e-7 * fmin(unit, sqrt(unit)),
                                   .want_vectors = options->want_directions,
                                   .progress = options->progress};
    CS_TRY(cs_lowest_spectrum(arena, &op, &request, &stability->spectrum));
    double *B = stability->spectrum.vectors;
    for (int i = 0; B && i < stability->spectrum.count * h.coarse_nodes; i++, B += h.size)
        cs_scale(h.size, 1 / h.coarse_roots[i % h.coarse_nodes], B);
    return CS_OK;
}

cs_status cs_direction_at(cs_arena *arena, int d, const double *X, int nodes, const double *vector, double t,
                          double *out) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)d * d;
    double *times = cs_arena_doubles(arena, nodes), *weights = cs_arena_doubles(arena, nodes);
    double *interpolants = cs_arena_doubles(arena, nodes), *K = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_gauss_rule(nodes, times, weights);
    cs_gauss_interpolants(nodes, times, weights, t, interpolants);
    cs_gemm(CS_NN, d * d, 1, nodes, 1, vector, interpolants, 0, out);
    cs_transpose(d, d, X, K);
    cs_combine(size, t, X, -t, K, K);
    return cs_rotate(arena, d, K, out, out);
}
