/* The arithmetic of expm.c, compiled per CPU and per small size. Private to matfun. */
#pragma once

#include "core/cpu.h"
#include "matfun/expm.h"

/* Slots of plan->terms: powers of the base, and the factors of T(A) − I = U + W Y, Y = P Q + R, W = V + Y. */
enum { CS_A2, CS_A3, CS_A6, CS_P, CS_Q, CS_Y, CS_W, CS_TAYLOR_TERMS };

typedef struct {
    /* From plan->base to plan->value. CS_EDOMAIN if the powers of the base overflow. */
    cs_status (*exponential)(cs_arena *arena, cs_expm_plan *plan);
    /* work holds CS_TAYLOR_TERMS + 1 batches. */
    void (*derivative)(const cs_expm_plan *plan, int count, const double *e, double *work, double *out);
} cs_expm_kernels;

CS_DECLARE_KERNEL(cs_expm_kernels, cs_expm);

/* Overwrites the diagonal of x ≈ expm(source / 2^halvings), and the entries beside it, with exact formulas.
 */
void cs_expm_mend_triangle(const cs_expm_plan *plan, int halvings, double *x);
