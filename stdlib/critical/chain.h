/* A path as a chain of layers M_k, earliest first, that multiply to F. Its energy, (layers / 4) Σ |M − I|² +
 * |M⁻¹ − I|², is ½ ∫ |A_t|² to second order, and needs no logarithm. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int d, layers;
    double *M, *inverses, *F;
} cs_chain;

/* These three leave the new chain in the arena. */
cs_status cs_chain_new(cs_arena *arena, int d, int layers, cs_chain *chain);

/* The chain of Φ_t = e^{tS} e^{tH}. For the path of an X, S = X − Xᵀ and H = Xᵀ. */
cs_status cs_chain_along(cs_arena *arena, int d, int layers, const double *S, const double *H,
                         cs_chain *chain);

/* The same path with twice the layers. */
cs_status cs_chain_refine(cs_arena *arena, const cs_chain *coarse, cs_chain *fine);

/* The X whose path is most like the chain, and a better value of ½ ∫ |A_t|². */
cs_status cs_chain_to_point(cs_arena *arena, const cs_chain *chain, double *X, double *energy);
