#include "critical/index_test.h"

#include <stdlib.h>

#include "critical/hessian.h"

enum { INDEX, HIGHEST_NEGATIVE, LOWEST_POSITIVE, NOTES };

static cs_status annotate(void *context, cs_arena *arena, cs_node *node) {
    CS_ARENA_SCOPE(arena);
    cs_index_watch *watch = context;
    cs_stability stability;
    CS_TRY(cs_family_curve_set(watch->curve, arena, cs_node_parameter(&watch->curve->curve, node)));
    CS_TRY(cs_point_stability(arena, &watch->curve->equation.problem, node->y,
                              &(cs_stability_options){.wanted = 1}, &stability));
    const double *values = stability.spectrum.values;
    int count = stability.spectrum.count;
    if (watch->nullity < 0) watch->nullity = stability.spectrum.nullity;

    /* Step over the family's own zeros, which are the values nearest to zero. */
    int above = 0;
    while (above < count - 1 && values[above] < 0) above++;
    int below = above - 1;
    for (int skipped = 0; skipped < watch->nullity; skipped++) {
        if (below >= 0 && (above == count - 1 || -values[below] < values[above]))
            below--;
        else if (above < count - 1)
            above++;
    }
    node->notes[INDEX] = below + 1;
    node->notes[HIGHEST_NEGATIVE] = below >= 0 ? values[below] : 0;
    node->notes[LOWEST_POSITIVE] = values[above];
    return CS_OK;
}

/* A fold changes the index by one. A turn that does not is the tip of a pitchfork. */
static cs_status count_changes(void *context, cs_arena *arena, const cs_curve *curve, const cs_node *a,
                               const cs_node *b, int *count, double *fraction) {
    int turns, change = (int)(b->notes[INDEX] - a->notes[INDEX]);
    CS_TRY(cs_turn_test.count(context, arena, curve, a, b, &turns, fraction));
    *count = abs(abs(change) - turns);
    if (change != 0) {
        double at_a = a->notes[change > 0 ? LOWEST_POSITIVE : HIGHEST_NEGATIVE];
        double at_b = b->notes[change > 0 ? HIGHEST_NEGATIVE : LOWEST_POSITIVE];
        *fraction = at_a / (at_a - at_b);
    }
    return CS_OK;
}

cs_event_test cs_index_test(cs_family_curve *curve, cs_index_watch *watch) {
    *watch = (cs_index_watch){curve, -1};
    return (cs_event_test){watch, count_changes, annotate, NOTES};
}
