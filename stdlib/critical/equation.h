/* The characteristic equation. This folder works in unit time: X = T C solves the problem with T = 1 and
 * μ = λ / T, at the same cost. With F = e^{X − Xᵀ} e^{Xᵀ},
 *     G(X) = μ X − Fᵀ (R − F) Σ   for μ > 0,        G(X) = F − R   for μ = 0 (the limit 0⁺). */
#pragma once

#include "flow/problem.h"
#include "matfun/expm.h"
#include "solve/system.h"

static inline double cs_unit_time_lambda(const cs_problem *problem) { return problem->lambda / problem->T; }

typedef struct {
    cs_problem problem; /* may be changed between evaluations */

    /* At the latest evaluation: */
    double cost;
    double *X, *Xt, *K;
    double *spin, *stretch; /* e^K and e^{Xᵀ} */
    double *F, *Ft;
    double *error, *pull; /* R − F, and (R − F) Σ */
    cs_expm_plan spin_plan, stretch_plan;

    /* The preconditioner: eigenvectors of FᵀF and of Σ, and the eigenvalues of the whole. At 0⁺, the LU of F.
     */
    double *left, *right, *right_values, *eigenvalues, *work;
    int *pivots;
    bool knows_sigma; /* clear it when Σ changes */
} cs_equation;

cs_status cs_equation_init(cs_arena *arena, const cs_problem *problem, cs_equation *equation);

/* Computes F and the cost. What it takes from the arena serves the derivatives; the caller releases it. */
cs_status cs_equation_move(cs_equation *equation, cs_arena *arena, const double *X);

/* G at the latest move. Returns the scale of cs_system.evaluate. */
double cs_equation_value(const cs_equation *equation, double *value);

/* The equation as a system in the entries of X. Its context is the equation. */
cs_system cs_equation_system(cs_equation *equation, bool dense);
