/* The characteristic equation along a one-parameter family of problems, as a curve to continue. */
#pragma once

#include "critical/equation.h"
#include "critical/symmetry.h"
#include "solve/continuation.h"

typedef enum { CS_LOG_LAMBDA, CS_LOG_T, CS_CUSTOM } cs_parameter_kind;

typedef struct {
    cs_problem base;
    cs_parameter_kind kind;
    double low, high; /* the range of the parameter */
    /* For CS_CUSTOM: the problem at a parameter within the range. It must last until the next call. */
    cs_status (*custom)(void *context, double parameter, cs_problem *problem);
    void *context;
} cs_family;

typedef struct {
    cs_equation equation; /* first, so that the equation's own callbacks can take this as their context */
    cs_family family;
    cs_symmetry symmetry;
    cs_curve curve;
    double mu_rate;
    /* For CS_CUSTOM: R, Σ, μ, T and the noise, packed, and their rates of change at `parameter`. */
    double *values, *rates, parameter;
} cs_family_curve;

/* The curve keeps its own address, so it must not be copied. */
cs_status cs_family_curve_init(cs_arena *arena, const cs_family *family, cs_family_curve *curve);

/* Sets curve->equation.problem. */
cs_status cs_family_curve_set(cs_family_curve *curve, cs_arena *arena, double parameter);
