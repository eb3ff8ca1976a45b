/* The per-CPU loops of a pass through the layers. Private to flow. */
#pragma once

#include "core/cpu.h"
#include "flow/network.h"

typedef struct {
    /* x = σ(x). slope gets σ′ and curvature σ″, unless they are null. */
    void (*activate)(cs_activation activation, size_t count, double *x, double *slope, double *curvature);
    /* out_i = a_i b_i. out may be a or b. */
    void (*multiply)(size_t count, const double *a, const double *b, double *out);
    /* x_i = a_i x_i + b_i y_i */
    void (*blend)(size_t count, const double *a, const double *b, const double *y, double *x);
} cs_layer_kernels;

CS_DECLARE_KERNEL(cs_layer_kernels, cs_layer);
