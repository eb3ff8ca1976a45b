/* A network dX/dt = σ(A_t X + b_t) whose layers hold the weights constant on steps of h = T / layers.
 * Weights are stored layer by layer: A (d × d), and then b if there is a bias. A gradient is the exact
 * adjoint of the scheme divided by h, which is the L² gradient. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

typedef enum { CS_EXACT, CS_EULER, CS_RK4 } cs_scheme;
typedef enum { CS_LINEAR, CS_TANH, CS_RELU, CS_SOFTPLUS } cs_activation;

typedef struct {
    int d, layers;
    double T, lambda;
    cs_scheme scheme; /* CS_EXACT needs CS_LINEAR */
    cs_activation activation;
    bool bias;
} cs_network;

typedef struct {
    int count;
    const double *X, *Z; /* d × count */
    double floor;        /* added to the mean of ½ |X_T − Z|² */
} cs_samples;

/* Samples are worked on in groups, which stay in cache however many there are. */
enum { CS_SAMPLES_IN_GROUP = 128 };

static inline int cs_group_size(int first, int count) {
    return count - first < CS_SAMPLES_IN_GROUP ? count - first : CS_SAMPLES_IN_GROUP;
}

static inline size_t cs_layer_size(const cs_network *network) {
    return (size_t)network->d * (network->d + network->bias);
}

static inline size_t cs_network_size(const cs_network *network) {
    return cs_layer_size(network) * network->layers;
}

static inline double cs_layer_step(const cs_network *network) { return network->T / network->layers; }

static inline bool cs_is_linear(const cs_network *network) {
    return network->activation == CS_LINEAR && !network->bias;
}

/* Where a backward pass leaves the pull E[Y Xᵀ] of the data: out = keep · out + gain · pull. With keep = 0,
 * out is not read. It may be the weights themselves, which makes one step of gradient descent. */
typedef struct {
    double keep, gain;
    double *out;
} cs_pull;

/* The data's part of the cost, and its pull unless that is null. */
cs_status cs_network_pass(cs_arena *arena, const cs_network *network, const double *weights,
                          const cs_samples *samples, double *data_cost, const cs_pull *pull);

/* The whole cost, and its gradient unless that is null. CS_EOVERFLOW if either is not finite. */
cs_status cs_network_cost(cs_arena *arena, const cs_network *network, const double *weights,
                          const cs_samples *samples, double *cost, double *gradient);
