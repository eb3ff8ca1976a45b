/* The diagonal family: a gain for each unit, within bounds. The cost is a quartic in any one gain, so
 * anchoring minimizes over each in turn, exactly. That crosses ridges, and settles which bounds hold. */
#include <math.h>

#include "core/cancel.h"
#include "fit/family.h"
#include "linalg/dense.h"

enum { MOST_SWEEPS = 10, MOST_ROOT_STEPS = 300 };

/* c[k] is the coefficient of t^(k + 1). */
static double quartic(const double c[4], double t) { return t * (c[0] + t * (c[1] + t * (c[2] + t * c[3]))); }

static double curvature_at(const double c[4], double t) { return 2 * c[1] + t * (6 * c[2] + t * 12 * c[3]); }

/* From beyond every stationary point, Newton's method falls monotonically to the minimum on that side, if
 * there is one. */
static double outer_minimum(const double c[4], double t) {
    double side = copysign(1, t);
    for (int k = 0; k < MOST_ROOT_STEPS; k++) {
        double slope = c[0] + t * (2 * c[1] + t * (3 * c[2] + t * 4 * c[3]));
        double curvature = curvature_at(c, t), next = t - slope / curvature;
        if (!(curvature > 0)) break;
        if (!(side * next < side * t)) return next;
        t = next;
    }
    return t;
}

static double clamp(const cs_member *member, double gain) {
    return fmin(fmax(gain, member->low), member->high);
}

static bool is_at_bound(const cs_member *member, double gain) {
    return gain == member->low || gain == member->high;
}

static double best_gain(const cs_member *member, double gain, const double c[4]) {
    if (c[3] == 0) return c[1] > 0 ? clamp(member, gain - c[0] / (2 * c[1])) : gain;
    double reach = 2 * fmax(fabs(c[2] / c[3]), fmax(sqrt(fabs(c[1] / c[3])), cbrt(fabs(c[0] / c[3])))),
           best = gain;
    for (int side = -1; side <= 1; side += 2) {
        double candidate = clamp(member, gain + outer_minimum(c, side * reach));
        if (quartic(c, candidate - gain) < quartic(c, best - gain)) best = candidate;
    }
    return best;
}

/* Sets the curvature along that gain, where it ends. Returns whether the move was one that a gradient step
 * could not make: to or from a bound, or through a stretch that curves down. */
static bool move_gain(const cs_member *member, int unit, cs_fit_rows *rows, double *curvature) {
    double lambda = member->problem->lambda, gain = member->Z[unit];
    double c[4] = {lambda * (gain - 1), lambda / 2, 0, 0};
    cs_fit_rows_quartic(rows, unit, gain, c);
    double moved = member->Z[unit] = best_gain(member, gain, c), t = moved - gain;
    *curvature = is_at_bound(member, moved) ? INFINITY : curvature_at(c, t);
    if (t == 0) return false;
    cs_fit_rows_move(rows, unit, t);
    double flattest = c[3] > 0 ? fmin(fmax(-c[2] / (4 * c[3]), fmin(t, 0)), fmax(t, 0)) : 0;
    return is_at_bound(member, gain) || is_at_bound(member, moved) || curvature_at(c, flattest) < 0;
}

static cs_status anchor(cs_member *member, double *curvature) {
    CS_ARENA_SCOPE(member->arena);
    int n = member->problem->n;
    for (int i = 0; i < n; i++) member->Z[i] = clamp(member, member->Z[i]);
    cs_fit_rows rows;
    CS_TRY(cs_fit_rows_start(member->arena, member->problem, member->Z, &rows));
    bool jumped = true;
    for (int sweep = 0; jumped && sweep < MOST_SWEEPS; sweep++) {
        CS_TRY(cs_poll_cancel());
        jumped = false;
        for (int i = 0; i < n; i++) jumped |= move_gain(member, i, &rows, curvature + i);
    }
    cs_copy(n, member->Z, member->anchor);
    return CS_OK;
}

static cs_status build(cs_member *member, const double *theta) {
    for (int i = 0; i < member->problem->n; i++) member->Z[i] = clamp(member, member->anchor[i] + theta[i]);
    return CS_OK;
}

static void pull_back(const cs_member *member, const double *by_Z, double *by_theta) {
    for (int i = 0; i < member->problem->n; i++)
        by_theta[i] = is_at_bound(member, member->Z[i]) ? 0 : by_Z[i];
}

const cs_family cs_diagonal_family = {"diagonal", true, 0, anchor, build, pull_back, nullptr};
