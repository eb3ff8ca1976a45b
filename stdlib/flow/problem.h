/* A regularized linear network dX/dt = A_t X on [0, T], which learns Z = R X₀ + ξ. See docs/mathematics.md.
 */
#pragma once

typedef struct {
    int d;
    const double *R;
    const double *Sigma; /* E[X₀ X₀ᵀ], symmetric positive definite */
    double lambda;       /* 0 stands for both 0 and 0⁺ */
    double T;
    double noise; /* the standard deviation of each component of ξ */
} cs_problem;

/* The part of the cost that no weights can remove: ½ E|ξ|². */
static inline double cs_noise_cost(const cs_problem *problem) {
    return problem->d * problem->noise * problem->noise / 2;
}

/* Returns ½ E|Φ X₀ − Z|² for the transition matrix Φ. Writes error = R − Φ, and pull = (R − Φ) Σ = E[Y_T
 * X₀ᵀ]. */
double cs_data_cost(const cs_problem *problem, const double *transition, double *error, double *pull);
