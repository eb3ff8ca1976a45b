/* Locates what happens on a curve between two of its nodes. */
#pragma once

#include "solve/continuation.h"

typedef struct {
    void *context;
    /* How many events lie between two nodes, and about how far along one of them is. A count that vanishes
     * when the nodes come closer was a false alarm. */
    cs_status (*count)(void *context, cs_arena *arena, const cs_curve *curve, const cs_node *a,
                       const cs_node *b, int *count, double *fraction);
    /* Fills in the notes of a new node. May be null. */
    cs_status (*annotate)(void *context, cs_arena *arena, cs_node *node);
    int notes;
} cs_event_test;

/* Receives each event in order: its point, and the two close nodes around it. */
typedef cs_status cs_event_sink(void *context, const double *y, const cs_node *before, const cs_node *after,
                                int multiplicity);

cs_status cs_locate_events(cs_arena *arena, const cs_curve *curve, const cs_event_test *test,
                           const cs_node *a, const cs_node *b, cs_event_sink *sink, void *sink_context);

/* Writes the point of an event to y, or leaves y alone if there is none. */
cs_status cs_locate_one(cs_arena *arena, const cs_curve *curve, const cs_event_test *test, const cs_node *a,
                        const cs_node *b, double *y);

/* Where the parameter turns back. */
extern const cs_event_test cs_turn_test;

/* Where the parameter passes *value. */
cs_event_test cs_level_test(double *value);

/* Where the bordered Jacobian of a dense system is singular, with any multiplicity. */
extern const cs_event_test cs_bifurcation_test;
