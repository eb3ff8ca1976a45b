/* Stochastic gradient descent, plain, with momentum or with Adam's scaling. */
#pragma once

#include "flow/source.h"

typedef enum { CS_SGD, CS_MOMENTUM, CS_ADAM } cs_optimizer;

typedef struct {
    cs_optimizer optimizer;
    int batch;
    double momentum;   /* the decay of the gradients' running sum, or of Adam's running mean */
    double ceiling;    /* a batch that costs more has diverged */
    double *weights;   /* these three are updated in place */
    double *velocity;  /* not for CS_SGD */
    double *variance;  /* for CS_ADAM */
    long long step;    /* steps taken so far */
    double data_costs; /* the sum over their batches */
} cs_descent;

/* Takes `count` steps. Step i has the rate rates[i], or if that is null, rate + i · slope. After
 * CS_EDIVERGED, descent->step counts the steps before the one that failed. */
cs_status cs_descend(cs_arena *arena, const cs_network *network, cs_source *source, cs_descent *descent,
                     int count, const double *rates, double rate, double slope);
