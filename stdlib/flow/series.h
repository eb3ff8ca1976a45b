/* On a linear layer every scheme is a Taylor polynomial of exp(hA): of degree 1 for Euler, 4 for Runge–Kutta,
 * and for the exact scheme, as high as it takes. Private to flow. */
#pragma once

#include "flow/network.h"

enum { CS_HIGHEST_DEGREE = 20 };

static const double cs_reciprocal[CS_HIGHEST_DEGREE + 1] = {
    0,        1,        1.0 / 2,  1.0 / 3,  1.0 / 4,  1.0 / 5,  1.0 / 6,
    1.0 / 7,  1.0 / 8,  1.0 / 9,  1.0 / 10, 1.0 / 11, 1.0 / 12, 1.0 / 13,
    1.0 / 14, 1.0 / 15, 1.0 / 16, 1.0 / 17, 1.0 / 18, 1.0 / 19, 1.0 / 20};

/* The degree of a scheme that has a fixed one. */
static inline int cs_scheme_degree(cs_scheme scheme) { return scheme == CS_RK4 ? 4 : 1; }

/* The least degree whose derivative is within `tolerance` of the exponential's, for squares = |hA|² <= 1. The
 * value is then closer still, by a factor |hA| / (degree + 1). */
static inline int cs_series_degree(double squares, double tolerance) {
    int degree = 1;
    for (double term = squares; term > tolerance * tolerance && degree < CS_HIGHEST_DEGREE;) {
        degree++;
        term *= squares * cs_reciprocal[degree] * cs_reciprocal[degree];
    }
    return degree;
}
