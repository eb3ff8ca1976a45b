/* A growing set of critical points, in which each connected family stands once. */
#pragma once

#include "critical/point.h"
#include "critical/symmetry.h"

typedef struct cs_entry {
    struct cs_entry *next; /* the one that was added before */
    cs_point point;
    double norm;
    int hits, last_hit; /* for the caller */
} cs_entry;

typedef struct {
    const cs_symmetry *symmetry;
    cs_entry *latest;
    int count;
} cs_catalogue;

/* *entry is the member of X's family, or null. X need only be right to about six digits. */
cs_status cs_catalogue_find(cs_arena *arena, const cs_catalogue *catalogue, const double *X,
                            cs_entry **entry);

/* Copies a point into `store`. A copy of a catalogue shares the older entries, and can grow by itself. */
cs_status cs_catalogue_add(cs_arena *store, cs_catalogue *catalogue, const cs_point *point);
