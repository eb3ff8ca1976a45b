#include "solve/ode.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"

/* Bulirsch's sequence magnifies rounding far less than 2, 4, 6, 8, 10, 12 does. */
enum { LEVELS = 6, MOST_STEPS = 200000 };
static const int substeps[LEVELS] = {2, 4, 6, 8, 12, 16};

typedef struct {
    const cs_ode *ode;
    double *first_slope, *slope, *point, *earlier, *later;
    double *table; /* size × LEVELS: the latest row of Neville's scheme, highest order first */
} workspace;

/* The change of y over [t, end] by the smoothed midpoint rule. Changes lose less to rounding than values. */
static cs_status midpoint(const workspace *work, double t, double end, int count, const double *y,
                          double *change) {
    const cs_ode *ode = work->ode;
    double h = (end - t) / count, *earlier = work->earlier, *later = work->later;
    cs_zero(ode->size, earlier);
    cs_combine(ode->size, h, work->first_slope, 0, earlier, later);
    for (int i = 1;; i++) {
        cs_combine(ode->size, 1, y, 1, later, work->point);
        CS_TRY(ode->slope(ode->context, i == count ? end : t + i * h, work->point, work->slope));
        if (i == count) break;
        cs_combine(ode->size, 1, earlier, 2 * h, work->slope, earlier);
        double *newest = earlier;
        earlier = later;
        later = newest;
    }
    for (int i = 0; i < ode->size; i++) change[i] = (earlier[i] + later[i] + h * work->slope[i]) / 2;
    return CS_OK;
}

/* The gap between the two best estimates, or Inf. */
static double relative_error(const workspace *work, const double *y) {
    int size = work->ode->size, block = work->ode->block;
    const double *best = work->table, *second = best + size;
    if (!cs_finite(size, best)) return INFINITY;
    double worst = 0;
    for (int start = 0; start < size; start += block) {
        double gap = 0, scale = DBL_MIN / DBL_EPSILON;
        for (int i = start; i < size && i < start + block; i++) {
            double difference = fabs(best[i] - second[i]), magnitude = fabs(y[i]) + fabs(best[i]);
            gap = difference > gap ? difference : gap;
            scale = magnitude > scale ? magnitude : scale;
        }
        worst = fmax(worst, gap / scale);
    }
    return worst;
}

/* Raises the order until the error is within the tolerance, or the levels run out. */
static cs_status extrapolate(const workspace *work, double t, double end, const double *y, double tolerance,
                             int *level, double *error) {
    size_t size = work->ode->size;
    for (*level = 0;; ++*level) {
        CS_TRY(midpoint(work, t, end, substeps[*level], y, work->table + *level * size));
        for (int j = *level - 1; j >= 0; j--) {
            double ratio = (double)substeps[*level] / substeps[j], weight = 1 / (ratio * ratio - 1);
            double *coarse = work->table + j * size, *fine = coarse + size;
            for (size_t i = 0; i < size; i++) coarse[i] = fine[i] + weight * (fine[i] - coarse[i]);
        }
        /* The first two levels sample f at five points only, and can agree by accident. */
        if (*level < 2) continue;
        *error = relative_error(work, y);
        if (*error <= tolerance || *error == INFINITY || *level == LEVELS - 1) return CS_OK;
    }
}

cs_status cs_integrate(cs_arena *arena, const cs_ode *ode, double tolerance, double *t, double end,
                       double *y) {
    CS_ARENA_SCOPE(arena);
    size_t size = ode->size;
    double *room = cs_arena_doubles(arena, (5 + LEVELS) * size);
    if (!room) return CS_ENOMEM;
    workspace work = {
        ode, room, room + size, room + 2 * size, room + 3 * size, room + 4 * size, room + 5 * size};
    double step = end - *t, shortest = 4 * DBL_EPSILON * fmax(fabs(*t), fabs(end));
    for (int attempts = 0; *t < end; attempts++) {
        if (attempts == MOST_STEPS) return CS_ENOCONVERGE;
        CS_TRY(cs_poll_cancel());
        double next = fmin(end, *t + step), error;
        int level;
        CS_TRY(ode->slope(ode->context, *t, y, work.first_slope));
        CS_TRY(extrapolate(&work, *t, next, y, tolerance, &level, &error));
        double taken = next - *t;
        /* A jump of f is crossed by a step so short that it does no harm. */
        if (error <= tolerance || step <= shortest) {
            cs_combine(size, 1, y, 1, work.table, y);
            if (!cs_finite(size, y)) return CS_EOVERFLOW;
            *t = next;
        }
        bool easy = error <= tolerance && level < LEVELS - 1;
        double growth = easy ? 2 : 0.8 * pow(tolerance / error, 1.0 / (2 * LEVELS - 1));
        step = fmax(shortest, taken * fmin(2, fmax(0.1, growth)));
    }
    return CS_OK;
}
