/* The QR decomposition, and what follows from it. Inputs must be finite. */
#pragma once

#include "core/arena.h"
#include "core/random.h"
#include "core/status.h"

/* a (m × n) = q r, where q is m × width with orthonormal columns, and r is width × n, upper triangular, with
 * no negative entry on its diagonal. width is min(m, n) for the thin form and m for the full one. q or r may
 * be null, and q may be a if they are of one size. Unless `order` is null, a's columns are reordered so that
 * r's diagonal falls, and it gets their n positions, from 1. */
cs_status cs_qr(cs_arena *arena, int m, int n, const double *a, int width, double *q, double *r, int *order);

/* The x (n × count) of least norm among those that minimize |a x − b|, for a (m × n) and b (m × count).
 * Singular values up to `tolerance` times the largest count as zero; see cs_rank_tolerance. rank may be null.
 */
cs_status cs_least_squares(cs_arena *arena, int m, int n, const double *a, int count, const double *b,
                           double tolerance, double *x, int *rank);

/* Fills q (m × n) with orthonormal columns, or rows if m < n, uniformly distributed (Haar measure). */
cs_status cs_random_orthogonal(cs_arena *arena, cs_random *random, int m, int n, double *q);
