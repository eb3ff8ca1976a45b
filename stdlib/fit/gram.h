/* The fits whose penalty is λ/2 |W − I|², in W = ZᵀZ (n × n). The loss is the covariance, with no centring. A
 * single pair's inputs must be diagonal, and several pairs need λ > 0. */
#pragma once

#include "fit/loss.h"
#include "solve/semidefinite.h"

/* The minimum over all symmetric W. `balanced` gets a congruent matrix whose entries are of like size, so
 * that the signs of its eigenvalues are reliable. */
cs_status cs_fit_closed_form(cs_arena *arena, const cs_fit_problem *problem, double *W, double *balanced,
                             cs_certificate *certificate);

/* The minimum over semidefinite W. If `warm`, W holds a start. */
cs_status cs_fit_gram(cs_arena *arena, const cs_fit_problem *problem, bool warm, const cs_progress *progress,
                      double *W, cs_certificate *certificate);
