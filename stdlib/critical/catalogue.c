#include "critical/catalogue.h"

#include <math.h>

#include "linalg/dense.h"

/* Newton's method finds a degenerate point only to the cube root of rounding. */
constexpr double same_within = 3e-5;

cs_status cs_catalogue_find(cs_arena *arena, const cs_catalogue *catalogue, const double *X,
                            cs_entry **entry) {
    int d = catalogue->symmetry->d;
    double norm = cs_norm((size_t)d * d, X), trace = cs_trace(d, X), tolerance = same_within * (1 + norm);
    for (*entry = catalogue->latest; *entry; *entry = (*entry)->next) {
        const double *known = (*entry)->point.X;
        if (fabs((*entry)->norm - norm) > tolerance || fabs(cs_trace(d, known) - trace) > d * tolerance)
            continue;
        bool same;
        CS_TRY(cs_same_family(arena, catalogue->symmetry, X, known, tolerance, &same));
        if (same) break;
    }
    return CS_OK;
}

cs_status cs_catalogue_add(cs_arena *store, cs_catalogue *catalogue, const cs_point *point) {
    size_t size = (size_t)catalogue->symmetry->d * catalogue->symmetry->d;
    cs_entry *entry = cs_arena_take(store, 1, sizeof *entry);
    double *X = cs_arena_doubles(store, size), *F = cs_arena_doubles(store, size);
    if (store->exhausted) return CS_ENOMEM;
    cs_copy(size, point->X, X);
    cs_copy(size, point->F, F);
    *entry = (cs_entry){catalogue->latest, {X, F, point->cost, point->residual, 0}, .norm = cs_norm(size, X)};
    catalogue->latest = entry;
    catalogue->count++;
    return CS_OK;
}
