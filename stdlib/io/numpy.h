/* NumPy's .npy, which holds one variable without a name, and .npz, a zip archive of such files. */
#pragma once

#include "io/input.h"

extern const cs_container cs_npy, cs_npz;
