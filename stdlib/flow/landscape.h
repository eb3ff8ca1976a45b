/* The cost of a network on fixed samples, as a function of its weights: its minima, its critical points and
 * its curvature. Norms and eigenvalues are those of L² on [0, T]. */
#pragma once

#include "flow/network.h"
#include "solve/lanczos.h"

typedef struct {
    const cs_network *network;
    const cs_samples *samples;
    double *weights; /* the start, and the result */
} cs_landscape;

typedef struct {
    int max_iterations;
    double tolerance;  /* of the gradient's norm */
    double first_step; /* its length */
    void *context;
    /* Called after each iteration, with the landscape's weights up to date. May be null. */
    cs_status (*observe)(void *context, double cost, bool *stop);
} cs_minimize_options;

/* L-BFGS. It also ends, with CS_OK, when the iterations run out or no step lowers the cost. */
cs_status cs_landscape_minimize(cs_arena *arena, const cs_landscape *landscape,
                                const cs_minimize_options *options);

/* Newton's method on the gradient, which converges to saddles too. After CS_ENOCONVERGE the weights are the
 * last iterate. */
cs_status cs_landscape_newton(cs_arena *arena, const cs_landscape *landscape, int max_iterations);

/* The low end of the Hessian's spectrum, as cs_lowest_spectrum gives it, with a tolerance and a threshold for
 * zero that suit the landscape. Eigenvectors have unit Euclidean norm. */
cs_status cs_landscape_spectrum(cs_arena *arena, const cs_landscape *landscape, cs_spectrum_options options,
                                cs_spectrum *spectrum);
