/* One Newton step of the identity fit, in the coordinates in which M = LLᵀ is I. With T = L⁻¹X for each pair,
 * it solves for the steps D of E: D + Tᵀ response T = right,    response = sym(change · sum),    change =
 * (2/λ) Σ T D Tᵀ. */
#pragma once

#include "fit/loss.h"

/* The matrices of all pairs follow one another in `inputs`, `right` and `D`. */
typedef struct {
    const cs_fit_problem *problem;
    const double *inputs; /* each T */
    const double *sum;    /* W + M⁻¹GM⁻¹, which is positive definite */
    const double *right;
    double *bases;     /* room shaped like D for the preconditioner, which lasts from step to step */
    bool keep_bases;   /* M has hardly moved since they were found */
    double reduction;  /* of the residual of the equation for D */
    double resolution; /* an error in `change` that does not matter */
    double *D, *change, *response;
} cs_fit_step;

/* Adds its products to *products. */
cs_status cs_fit_solve_step(cs_arena *arena, const cs_fit_step *step, int *products);
