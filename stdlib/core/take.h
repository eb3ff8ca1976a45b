/* Many buffers of one size from an arena. */
#pragma once

#include "core/arena.h"

/* Points each of the `double **` arguments at `count` doubles. Test arena->exhausted afterwards. */
#define CS_TAKE_DOUBLES(arena, count, ...) cs_take_doubles(arena, count, (double **[]){__VA_ARGS__, NULL})

static inline void cs_take_doubles(cs_arena *arena, size_t count, double **const *targets) {
    for (; *targets; targets++) **targets = cs_arena_doubles(arena, count);
}
