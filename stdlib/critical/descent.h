/* Goes downhill among all paths. Unlike Newton's method it needs no good guess, and unlike a descent in X
 * alone it cannot be trapped behind a conjugate point. */
#pragma once

#include "critical/chain.h"
#include "flow/problem.h"

/* The plain problem on which to descend: in unit time, with no noise. At 0⁺, where Σ plays no part, it has Σ
 * = I and a μ at which F is all but R. It lives in the arena. */
cs_status cs_descent_problem(cs_arena *arena, const cs_problem *problem, cs_problem *plain);

typedef enum {
    CS_FROM_AFAR, /* to near enough a minimum to rank it */
    CS_POLISH,    /* from there on */
    CS_SETTLE,    /* and on to the lowest place of a valley that is nearly flat */
} cs_descent_kind;

cs_status cs_chain_descend(cs_arena *arena, const cs_problem *plain, cs_descent_kind kind, cs_chain *chain);
