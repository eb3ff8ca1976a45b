/* Values of X from which to look for critical points. */
#pragma once

#include "core/arena.h"
#include "core/random.h"
#include "core/status.h"
#include "flow/problem.h"

/* turn = log Q and stretch = log P, for the polar factors Q P of a map near R that a network can reach. */
cs_status cs_polar_start(cs_arena *arena, const cs_problem *problem, double *turn, double *stretch);

/* A random X of norm up to about `radius`, of the kind that critical points are: any rotation and any
 * departure from normality, but no eigenvalue that makes F explode. */
cs_status cs_random_start(cs_arena *arena, const cs_problem *problem, double radius, cs_random *random,
                          double *X);

/* Adds a random matrix of the given norm to X. */
cs_status cs_perturb(cs_arena *arena, int d, double length, cs_random *random, double *X);

/* cs_polar_start for the map that follows R only where the data outweigh the penalty, and is I elsewhere:
 * (R Σ + m I) (Σ + m I)⁻¹, with m = μ / (1 + |R|² / d). */
cs_status cs_weighted_polar_start(cs_arena *arena, const cs_problem *problem, double *turn, double *stretch);
