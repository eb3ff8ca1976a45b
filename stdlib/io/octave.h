/* Octave's text format, which its `save` writes by default. */
#pragma once

#include "io/input.h"

extern const cs_container cs_octave;
