/* Real eigenvalues that are repeated, up to rounding. Rounding splits a Jordan block of size k into a ring of
 * radius ε^(1/k), so distance alone cannot find them. Private to matfun.
 *
 * Two equal Jordan blocks admit a real J that commutes with them and has J² = −I. It stands in for i:
 * log B = log(−B) + π J and √B = √(−B) J. */
#pragma once

#include "matfun/form.h"

typedef enum {
    CS_NEGATIVE_PAIRS, /* every negative eigenvalue; CS_ENOREAL if its Jordan blocks do not pair up */
    CS_POSITIVE_PAIRS, /* each positive eigenvalue that has two equal Jordan blocks */
    CS_ALL_NEGATIVE,   /* every negative eigenvalue, together in one part that is no cluster */
} cs_cluster_goal;

/* Adds parts to the form. A negative eigenvalue that rounding cannot tell from zero becomes zero instead.
 * With CS_ENOREAL, `culprit` gets the eigenvalue. */
cs_status cs_find_clusters(cs_arena *arena, cs_form *form, cs_cluster_goal goal, double *culprit);

/* A pair of Jordan blocks of size k holds k planes. */
int cs_cluster_planes(const cs_part *cluster);

/* turn (size × size) = the sum of each plane's angle times its J; longer Jordan blocks come first.
 * CS_EDOMAIN if the angles differ within a pair of blocks. */
cs_status cs_cluster_turn(cs_arena *arena, const cs_form *form, const cs_part *cluster, const double *angles,
                          double *turn);
