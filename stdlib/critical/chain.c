#include "critical/chain.h"

#include <math.h>

#include "critical/symmetry.h"
#include "linalg/dense.h"
#include "matfun/expm.h"

cs_status cs_chain_new(cs_arena *arena, int d, int layers, cs_chain *chain) {
    size_t size = (size_t)d * d;
    *chain = (cs_chain){d, layers, .M = cs_arena_doubles(arena, size * layers)};
    chain->inverses = cs_arena_doubles(arena, size * layers);
    chain->F = cs_arena_doubles(arena, size);
    return arena->exhausted ? CS_ENOMEM : CS_OK;
}

static cs_status scaled_expm(cs_arena *arena, int d, double factor, const double *A, double *work,
                             double *out) {
    cs_combine((size_t)d * d, factor, A, 0, A, work);
    return cs_expm(arena, d, work, out);
}

static void multiply_layers(cs_chain *chain, double *work) {
    size_t size = (size_t)chain->d * chain->d;
    cs_copy(size, chain->M, chain->F);
    for (int k = 1; k < chain->layers; k++) {
        cs_multiply(chain->d, chain->M + k * size, chain->F, work);
        cs_copy(size, work, chain->F);
    }
}

/* Each layer is the one before it, turned by e^{hS}. */
cs_status cs_chain_along(cs_arena *arena, int d, int layers, const double *S, const double *H,
                         cs_chain *chain) {
    size_t size = (size_t)d * d;
    CS_TRY(cs_chain_new(arena, d, layers, chain));
    CS_ARENA_SCOPE(arena);
    double *turn = cs_arena_doubles(arena, size), *stretch = cs_arena_doubles(arena, size);
    double *work = cs_arena_doubles(arena, size), h = 1.0 / chain->layers;
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(scaled_expm(arena, d, h, S, work, turn));
    CS_TRY(scaled_expm(arena, d, h, H, work, stretch));
    cs_multiply(d, turn, stretch, chain->M);
    CS_TRY(scaled_expm(arena, d, -h, H, work, stretch));
    cs_gemm(CS_NT, d, d, d, 1, stretch, turn, 0, chain->inverses);
    double *lists[] = {chain->M, chain->inverses};
    for (int i = 0; i < 2; i++)
        for (double *layer = lists[i] + size; layer < lists[i] + chain->layers * size; layer += size) {
            cs_multiply(d, turn, layer - size, work);
            cs_gemm(CS_NT, d, d, d, 1, work, turn, 0, layer);
        }
    multiply_layers(chain, work);
    return CS_OK;
}

/* log M = asinh B for B = (M − M⁻¹) / 2, to fourth order. work holds two matrices. */
static void layer_logarithm(const cs_chain *chain, int k, double *work, double *out) {
    size_t size = (size_t)chain->d * chain->d;
    cs_combine(size, 0.5, chain->M + k * size, -0.5, chain->inverses + k * size, out);
    cs_multiply(chain->d, out, out, work);
    cs_multiply(chain->d, work, out, work + size);
    cs_combine(size, 1, out, -1.0 / 6, work + size, out);
}

/* The second half of each layer is whatever completes it, so that F stays as it is. */
cs_status cs_chain_refine(cs_arena *arena, const cs_chain *coarse, cs_chain *fine) {
    int d = coarse->d;
    size_t size = (size_t)d * d;
    CS_TRY(cs_chain_new(arena, d, 2 * coarse->layers, fine));
    CS_ARENA_SCOPE(arena);
    double *logarithm = cs_arena_doubles(arena, size), *work = cs_arena_doubles(arena, 2 * size);
    if (arena->exhausted) return CS_ENOMEM;
    for (int k = 0; k < coarse->layers; k++) {
        double *half = fine->M + 2 * k * size, *inverse = fine->inverses + 2 * k * size;
        layer_logarithm(coarse, k, work, logarithm);
        CS_TRY(scaled_expm(arena, d, 0.5, logarithm, work, half));
        CS_TRY(scaled_expm(arena, d, -0.5, logarithm, work, inverse));
        cs_multiply(d, coarse->M + k * size, inverse, half + size);
        cs_multiply(d, half, coarse->inverses + k * size, inverse + size);
    }
    cs_copy(size, coarse->F, fine->F);
    return CS_OK;
}

/* Along a critical path K is constant, and X = e^{−tK} A_t e^{tK}: average both over the layers. */
cs_status cs_chain_to_point(cs_arena *arena, const cs_chain *chain, double *X, double *energy) {
    CS_ARENA_SCOPE(arena);
    int d = chain->d;
    size_t size = (size_t)d * d;
    double *A = cs_arena_doubles(arena, size), *K = cs_arena_doubles(arena, size),
           *work = cs_arena_doubles(arena, 2 * size);
    double *turn = cs_arena_doubles(arena, size), h = 1.0 / chain->layers;
    if (arena->exhausted) return CS_ENOMEM;
    cs_zero(size, K);
    *energy = 0;
    for (int k = 0; k < chain->layers; k++) {
        layer_logarithm(chain, k, work, A);
        cs_combine(size, 1, K, 1, A, K);
        *energy += cs_dot(size, A, A) / 2 / h;
    }
    cs_transpose(d, d, K, A);
    cs_combine(size, 1, K, -1, A, K);
    CS_TRY(scaled_expm(arena, d, -h, K, work, turn));
    cs_zero(size, X);
    for (int k = chain->layers - 1; k >= 0; k--) { /* Horner's rule */
        cs_multiply(d, turn, X, A);
        layer_logarithm(chain, k, work, X);
        cs_gemm(CS_NT, d, d, d, 1, A, turn, 1, X);
    }
    cs_scale(size, -h / 2, K);
    return cs_rotate(arena, d, K, X, X);
}
