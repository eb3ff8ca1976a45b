/* A family of connectivity matrices is a parameterization Z(θ) around an anchor, with Z(0) = anchor. It knows
 * nothing of the loss, beyond estimates of its curvature. */
#pragma once

#include "core/arena.h"
#include "core/status.h"
#include "fit/loss.h"

typedef struct cs_family cs_family;

/* A member of a family. Z is n × n, or the n gains of a diagonal matrix. */
typedef struct {
    cs_arena *arena;
    const cs_fit_problem *problem;
    const cs_family *family;
    double low, high; /* the bounds of the gains */
    int hidden;       /* dimensions outside the basis, in which Z is `outside` times I */
    double *Z, outside;
    double *anchor, anchor_outside;
    double *input_power, *output_power; /* n each: the loss curves by about output_i input_j + λ along Z_ij */
    double *kept[5];                    /* as large as Z; these last from one anchor to the next */
    double *work[3];                    /* as large as Z; work[0] lasts from `build` to `pull_back` */
} cs_member;

struct cs_family {
    const char *name;
    bool diagonal;
    int extra; /* parameters beyond one for each entry of Z */
    /* Makes Z, which may have left the family, the anchor. It may move Z downhill. Sets the curvature along
     * each parameter; an infinite one holds that parameter still. */
    cs_status (*anchor)(cs_member *member, double *curvature);
    /* Sets Z. CS_EOVERFLOW rejects that θ. */
    cs_status (*build)(cs_member *member, const double *theta);
    /* The gradient by θ, from that by Z. */
    void (*pull_back)(const cs_member *member, const double *by_Z, double *by_theta);
    /* Whether the anchor nears the edge of a family that is not closed, where there is no minimum to reach.
     * May be null. */
    bool (*near_edge)(const cs_member *member);
};

/* null for an unknown name. */
const cs_family *cs_family_named(const char *name);

extern const cs_family cs_diagonal_family, cs_lateral_family;
