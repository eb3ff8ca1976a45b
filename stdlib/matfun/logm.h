/* The real matrix logarithm. Matrices are n × n, and outputs alias no input.
 *
 * A rotation plane is a complex pair of eigenvalues, or a pair of equal real ones. Planes are ordered by
 * their angle θ in [0, π], largest first, and then by modulus, largest first. Branch b turns a plane by θ +
 * 2πb. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* As a branch_count: branches[0] applies to every plane. */
enum { CS_EVERY_PLANE = -1 };

/* `branches` is null for the principal logarithm, or holds one branch per plane. Paired negative eigenvalues
 * are turned by π, and an a that is orthogonal to rounding has a logarithm that is skew, however near −1 its
 * eigenvalues are. CS_ESINGULAR if a is singular to working precision, CS_ENOREAL if it has no real
 * logarithm, and CS_EDOMAIN if the branches do not fit. */
cs_status cs_logm(cs_arena *arena, int n, const double *a, const int *branches, int branch_count,
                  double *out);

typedef struct {
    double eigenvalue; /* with CS_ENOREAL: one that is negative and unpaired */
    int planes;        /* with CS_EDOMAIN: how many there are */
    bool coupled;      /* with CS_EDOMAIN: planes of one Jordan block were given different branches */
} cs_logm_fault;

/* The same, with the reason for a refusal. */
cs_status cs_logm_explained(cs_arena *arena, int n, const double *a, const int *branches, int branch_count,
                            double *out, cs_logm_fault *fault);
