#pragma once

#include "solve/system.h"

/* Restarted GMRES for G′(x) solution = b, preconditioned from the left. `preconditioned_b` has been through
 * the preconditioner already. It stops when the residual has shrunk by `reduction`, or no longer shrinks, and
 * reports the factor that it reached. */
cs_status cs_gmres(cs_arena *arena, const cs_system *system, const double *preconditioned_b, double reduction,
                   double *solution, double *reached);
