/* Approaches a root along a narrow curved valley of |G|, where G′ is nearly singular and a damped Newton step
 * gets nowhere. */
#pragma once

#include "solve/system.h"

/* Moves x to where Newton's method can finish, or as far as it gets. The system must have a dense Jacobian,
 * and a preconditioner that makes |G| a measure of distance across the valley. */
cs_status cs_follow_valley(cs_arena *arena, const cs_system *system, int max_iterations, double *x);
