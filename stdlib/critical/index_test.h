/* Finds bifurcations as changes of the Morse index, for problems too large for a dense Jacobian. */
#pragma once

#include "critical/family.h"
#include "solve/events.h"

typedef struct {
    cs_family_curve *curve;
    int nullity; /* along the branch; the first node that is annotated sets it */
} cs_index_watch;

cs_event_test cs_index_test(cs_family_curve *curve, cs_index_watch *watch);
