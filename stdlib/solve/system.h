/* A square system of nonlinear equations, as the solvers see it. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int size;
    void *context;
    /* value = G(x). `scale` bounds the terms that cancel in it, so that rounding leaves about DBL_EPSILON ·
     * scale. What it takes from the arena stays until the next call: the functions below refer to the latest
     * x. CS_EOVERFLOW only rejects that x. */
    cs_status (*evaluate)(void *context, cs_arena *arena, const double *x, double *value, double *scale);
    /* The dense Jacobian, with leading dimension `stride`. null makes the solvers matrix-free. */
    cs_status (*jacobian)(void *context, cs_arena *arena, double *jacobian, int stride);
    /* out = G′(x) v */
    cs_status (*apply)(void *context, cs_arena *arena, const double *v, double *out);
    /* Builds an approximate inverse of G′(x), which `precondition` applies in place until it is built again.
     */
    cs_status (*build_preconditioner)(void *context, cs_arena *arena);
    void (*precondition)(void *context, double *v);
} cs_system;
