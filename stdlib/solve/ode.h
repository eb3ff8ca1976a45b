/* Initial value problems dy/dt = f(t, y), to near rounding, by extrapolation of the midpoint rule (Gragg,
 * Bulirsch and Stoer). The step and the order adapt. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int size;
    int block; /* each run of this many entries of y has its error judged against its own size */
    void *context;
    cs_status (*slope)(void *context, double t, const double *y, double *out);
} cs_ode;

/* Carries y from *t to end >= *t, with a relative error of about `tolerance` in each step. f is only
 * evaluated between the two, and may jump. After CS_EOVERFLOW or CS_ENOCONVERGE, *t says how far it got. */
cs_status cs_integrate(cs_arena *arena, const cs_ode *ode, double tolerance, double *t, double end,
                       double *y);
