/* Where training gets its samples. */
#pragma once

#include "core/random.h"
#include "flow/network.h"

typedef enum {
    CS_WHOLE,    /* all of `samples`, at every step */
    CS_IN_ORDER, /* the next columns of `samples` */
    CS_RESAMPLE, /* columns of `samples` at random, with replacement */
    CS_NORMAL,   /* X = factor · N(0, I), and Z = R X + noise · N(0, I) */
} cs_source_kind;

typedef struct {
    cs_source_kind kind;
    cs_samples samples;
    int used; /* columns, of CS_IN_ORDER */
    cs_random *random;
    const double *R, *factor; /* no factor stands for I */
    double noise;
} cs_source;

/* The next `count` samples, which stay in the arena. They do not depend on how the draws are grouped. */
cs_status cs_source_draw(cs_arena *arena, cs_source *source, int d, int count, cs_samples *drawn);
