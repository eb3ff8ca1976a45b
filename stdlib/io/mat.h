/* MATLAB's .mat files, from version 4 to 7.3, through matio.
 *
 * matio and HDF5 trust the files that they read, so they run in a worker process. It has limits on its memory
 * and time, and once the file is open it can open no other: HDF5's external links and external storage fail.
 */
#pragma once

#include "io/input.h"

extern const cs_container cs_mat;
