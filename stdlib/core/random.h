/* Counter-based random streams (Philox4x64-10). A stream depends only on its seed and number, so a case
 * draws the same values whichever worker runs it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t seed, stream, counter;
    uint64_t block[4];
    int unread;
} cs_random;

static inline cs_random cs_random_new(uint64_t seed, uint64_t stream) {
    return (cs_random){.seed = seed, .stream = stream};
}

/* The index-th child of a stream: independent of its parent, its siblings and their children. */
cs_random cs_random_split(const cs_random *parent, uint64_t index);

uint64_t cs_random_bits(cs_random *random);

/* Uniform on 0 … bound − 1, for bound >= 1. */
uint64_t cs_random_below(cs_random *random, uint64_t bound);

/* Uniform on [0, 1). */
double cs_random_uniform(cs_random *random);

/* Fills out with values uniform on [0, 1): the same as `count` calls of cs_random_uniform. */
void cs_random_uniforms(cs_random *random, size_t count, double *out);

/* Fills out with 0 … count − 1 in a uniformly random order. */
void cs_random_permutation(cs_random *random, int count, int *out);

/* Fills out with standard normal values. */
void cs_random_normal(cs_random *random, size_t count, double *out);
