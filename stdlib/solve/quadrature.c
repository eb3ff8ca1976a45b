#include "solve/quadrature.h"

#include <math.h>

#include "linalg/dense.h"

static double next_legendre(int degree, double x, double current, double previous) {
    double reciprocal = 1.0 / (degree + 1);
    return (2 - reciprocal) * x * current - (1 - reciprocal) * previous;
}

void cs_gauss_rule(int count, double *nodes, double *weights) {
    enum { NEWTON_STEPS = 4 }; /* from Tricomi's estimate, the last only refreshes the slope */
    for (int i = 0; 2 * i < count; i++) {
        double x = -cos(M_PI * (i + 0.75) / (count + 0.5)) * (1 - (count - 1) / (8 * pow(count, 3))),
               slope = 1;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            double value = 1, previous = 0;
            for (int degree = 0; degree < count; degree++) {
                double next = next_legendre(degree, x, value, previous);
                previous = value;
                value = next;
            }
            slope = count * (previous - x * value) / (1 - x * x);
            x -= value / slope;
        }
        nodes[i] = (1 + x) / 2;
        nodes[count - 1 - i] = (1 - x) / 2;
        weights[i] = weights[count - 1 - i] = 1 / ((1 - x * x) * slope * slope);
    }
}

/* Expands each polynomial in Legendre's, whose integrals are differences of their neighbours. */
cs_status cs_gauss_integrals(cs_arena *arena, int count, const double *nodes, const double *weights,
                             double *out) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)count * count;
    double *coefficients = cs_arena_doubles(arena, size), *integrals = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < count; i++) {
        double x = 2 * nodes[i] - 1, value = 1, previous = -1; /* this P₋₁ makes the formula hold for P₀ */
        for (int degree = 0; degree < count; degree++) {
            double next = next_legendre(degree, x, value, previous);
            coefficients[i + degree * count] = weights[i] * value;
            integrals[i + degree * count] = (next - previous) / 2;
            previous = value;
            value = next;
        }
    }
    cs_gemm(CS_NT, count, count, count, 1, integrals, coefficients, 0, out);
    return CS_OK;
}

/* The barycentric formula, whose weights follow from the rule's own. */
void cs_gauss_interpolants(int count, const double *nodes, const double *weights, double t, double *out) {
    double sum = 0;
    for (int j = 0; j < count; j++) {
        double gap = t == nodes[j] ? 1e-200 : t - nodes[j];
        sum += out[j] = (j % 2 ? -1 : 1) * sqrt(nodes[j] * (1 - nodes[j]) * weights[j]) / gap;
    }
    cs_scale(count, 1 / sum, out);
}
