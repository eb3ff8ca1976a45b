/* The global minimum of ½ Σ |XᵀBᵀBX − C|² + λ/2 |B − prior|² over B (n × n), for λ > 0. The prior is I, or
 * the centred basis when the outputs are centred; it may be singular.
 *
 * The dual has one symmetric E for each pair:
 *   minimize  Σ (½|E|² + ⟨E, C⟩) + λ/2 tr(G M⁻¹),    G = priorᵀ prior,   M = I + (2/λ) Σ X E Xᵀ ≻ 0.
 * Plain Newton steps on it jam against the boundary of the cone. These carry W = BᵀB as a second unknown, and
 * follow the central path W = M⁻¹GM⁻¹ + μM⁻¹ to μ = 0. */
#pragma once

#include "fit/loss.h"
#include "solve/semidefinite.h"

/* The doubles in a solver's state. */
size_t cs_fit_identity_state_size(const cs_fit_problem *problem);

/* `state` gets the last iterate. If it holds that of an earlier call on the same data, `warm` starts from it.
 * The problem has no `ones`. B gets the best point found, and the caller judges its gap. */
cs_status cs_fit_identity(cs_arena *arena, const cs_fit_problem *problem, const double *prior, bool warm,
                          double *state, const cs_progress *progress, double *B, cs_certificate *certificate);
