/* Goes downhill from any X to a critical point. Unlike Newton's method it needs no good guess, and it seldom
 * ends at a saddle. */
#pragma once

#include "critical/point.h"

/* Needs μ > 0. CS_ENOCONVERGE if the descent ends where the equation does not hold, as it can at a conjugate
 * point, or if it is slow and the caller is not `patient`. */
cs_status cs_point_descend(cs_arena *arena, cs_equation *equation, bool patient, cs_point *point);
