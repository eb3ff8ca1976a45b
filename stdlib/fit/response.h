/* The semidefinite Z that minimizes the response loss + λ/2 |Z − I|², for λ > 0. */
#pragma once

#include "fit/loss.h"
#include "solve/semidefinite.h"

/* If `warm`, Z holds a start. */
cs_status cs_fit_response(cs_arena *arena, const cs_fit_problem *problem, bool warm,
                          const cs_progress *progress, double *Z, cs_certificate *certificate);
