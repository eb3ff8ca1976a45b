#pragma once

#include <time.h>

/* Monotonic wall seconds since an arbitrary moment. */
static inline double cs_now() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
