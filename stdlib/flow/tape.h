/* The record of one group of samples on its way through the stages. Private to flow.
 *
 * Every scheme is a Runge–Kutta method in which a stage looks only at the one before it:
 *     u₀ = x,    k_j = σ(A u_j + b),    u_{j+1} = x + h lead_j k_j,    next x = x + h Σ share_j k_j.
 * Horner's rule for the exponential has that form too. */
#pragma once

#include "flow/network.h"

/* A layer is `repeats` steps of length h, each of `stages` stages. */
typedef struct {
    int stages, repeats;
    double h;
} cs_layer_plan;

/* What the value and its tangent each need. Every array is made of blocks, with d entries for each sample. */
typedef struct {
    double *inputs; /* u for every stage in turn, and last the output */
    double *rate;   /* k on the way forward; on the way back, the costate of A u + b */
    double *costate, *stage_costate, *sum;
} cs_track;

typedef struct {
    const cs_network *network;
    const double *weights;
    cs_layer_plan *plans;
    size_t stages;
    int most_columns, columns; /* the samples in a group */
    bool across;               /* a block is samples × d, so that a narrow network fills whole vectors */
    size_t block;
    cs_track value;
    double *ones;   /* one for each sample */
    double *slopes; /* σ′ at every stage; null without an activation */
    /* Both null unless a Hessian needs them. At every stage: σ″ times the costate of k, and the costate of
     * A u + b. */
    double *bends, *pulls;
} cs_tape;

/* Plans the layers, and takes room for groups out of `count` samples. */
cs_status cs_tape_open(cs_arena *arena, const cs_network *network, const double *weights, int count,
                       cs_tape *tape);

cs_track cs_tape_take_track(cs_arena *arena, const cs_tape *tape);

/* Carries the group that starts at `first` to the output, and sets the costates there. */
cs_status cs_tape_forward(cs_tape *tape, const cs_samples *samples, size_t first);

/* Goes back through layer k, whose stages end at `at`, and returns where they start. Adds the layer's pull to
 * `total`, which is the size of one layer, unless that is null. */
size_t cs_tape_layer_backward(const cs_tape *tape, int k, size_t at, double *total);

/* Copies a block out as d × samples. */
void cs_tape_read(const cs_tape *tape, const double *block, double *out);

/* The pieces of a stage. `at` is where stage j of its step is on the tape. */

/* out = A u + keep · out, or the same with Aᵀ. */
void cs_stage_apply(const cs_tape *tape, bool transposed, const double *A, const double *u, double keep,
                    double *out);

/* out = A u + b */
void cs_stage_affine(const cs_tape *tape, const double *layer, const double *u, double *out);

/* The adjoints of those two: A += rate uᵀ, and with `whole`, b += rate 1. */
void cs_stage_add_outer(const cs_tape *tape, const double *rate, const double *u, bool whole, double *layer);

/* Spends the rate on the next stage's input and on the step's output. */
void cs_stage_spend(const cs_tape *tape, const cs_layer_plan *plan, int j, size_t at, const cs_track *on);

/* The adjoint of cs_stage_spend. */
void cs_stage_gather(const cs_tape *tape, const cs_layer_plan *plan, int j, const cs_track *on);

/* Adds a stage's costate to that of the step's input, which replaces the output's after the last of them. */
void cs_stage_collect(const cs_tape *tape, const cs_layer_plan *plan, int j, const cs_track *on);
