/* The arithmetic of equation.h, compiled per CPU and per small size. Private to equation.c. */
#pragma once

#include "core/cpu.h"
#include "critical/equation.h"

typedef struct {
    cs_status (*move)(cs_equation *equation, cs_arena *arena, const double *X);
    double (*value)(const cs_equation *equation, double *value);
    cs_status (*apply)(void *equation, cs_arena *arena, const double *v, double *out);
    cs_status (*jacobian)(void *equation, cs_arena *arena, double *jacobian, int stride);
} cs_equation_kernels;

CS_DECLARE_KERNEL(cs_equation_kernels, cs_equation);
