/* Weights that vary continuously in time. Both routines fail as cs_integrate does. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int d;
    void *context;
    cs_status (*weights_at)(void *context, double t, double *A);
} cs_path;

/* Carries `state`, which is d × count, along dX/dt = A_t X from *t to end; or, if end is the earlier, back
 * along dY/dt = −A_tᵀ Y. One more number follows the state, and gains ∫|A_t|² dt. */
cs_status cs_path_carry(cs_arena *arena, const cs_path *path, int count, double tolerance, double *t,
                        double end, double *state);

/* Carries state = [A X], which is d × 2d, along dA/dt = AAᵀ − AᵀA and dX/dt = A X from *t to end. */
cs_status cs_coupled_flow(cs_arena *arena, int d, double tolerance, double *t, double end, double *state);
