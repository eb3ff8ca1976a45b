/* Unconstrained minimization by L-BFGS, through liblbfgs. */
#pragma once

#include "core/status.h"

typedef struct {
    int size;
    void *context;
    /* CS_EOVERFLOW, or a value that is not finite, only rejects that x. */
    cs_status (*evaluate)(void *context, const double *x, double *value, double *gradient);
    /* Called after each iteration; setting *stop ends the run with CS_OK. May be null. */
    cs_status (*observe)(void *context, const double *x, double value, const double *gradient, bool *stop);
} cs_objective;

typedef struct {
    int max_iterations;
    int memory;                /* pairs of past steps to keep */
    double gradient_tolerance; /* of its norm */
} cs_lbfgs_options;

typedef struct {
    int iterations;
    double value, gradient_norm;
    bool converged; /* false if the iterations ran out, `observe` stopped it, or no step lowered the value */
} cs_lbfgs_result;

/* Moves x downhill. The first trial step has length 1, so scale the variables to suit. */
cs_status cs_lbfgs(const cs_objective *objective, const cs_lbfgs_options *options, double *x,
                   cs_lbfgs_result *result);
