/* Workspace with mark and release. Released blocks are kept, so a loop that takes and releases the same
 * sizes reaches the heap in its first pass only. A zeroed cs_arena is empty and ready. */
#pragma once

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cs_arena_block cs_arena_block;

typedef struct {
    cs_arena_block *first, *current;
    char *next, *end;
    bool exhausted; /* a request failed; one test covers a run of requests, and a release clears it */
} cs_arena;

typedef struct {
    cs_arena *arena;
    cs_arena_block *block;
    char *next;
} cs_arena_mark;

enum { CS_ARENA_ALIGNMENT = 64 };

/* Under AddressSanitizer, each request and release leaves the inlined path: all but the bytes in use are
 * poisoned, and a gap follows each buffer. */
#ifdef __SANITIZE_ADDRESS__
#define CS_ARENA_GUARDED true
#else
#define CS_ARENA_GUARDED false
#endif

/* False for a size that this machine cannot hold. Linux would grant it, and kill the process later. */
bool cs_fits_in_memory(double bytes);

void *cs_arena_grow(cs_arena *arena, size_t count, size_t size);

/* Uninitialized room for `count` items of `size` bytes, or null with arena->exhausted set. */
static inline void *cs_arena_take(cs_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (CS_ARENA_GUARDED || ckd_mul(&bytes, count, size) ||
        bytes >= (uintptr_t)arena->end - (uintptr_t)arena->next)
        return cs_arena_grow(arena, count, size);
    char *taken = arena->next;
    arena->next += (bytes + CS_ARENA_ALIGNMENT - 1) & ~(size_t)(CS_ARENA_ALIGNMENT - 1);
    return taken;
}

static inline double *cs_arena_doubles(cs_arena *arena, size_t count) {
    return cs_arena_take(arena, count, sizeof(double));
}

static inline int *cs_arena_ints(cs_arena *arena, size_t count) {
    return cs_arena_take(arena, count, sizeof(int));
}

/* Points each of the `double **` arguments at `count` doubles. Test arena->exhausted afterwards. */
#define CS_TAKE_DOUBLES(arena, count, ...) cs_take_doubles(arena, count, (double **[]){__VA_ARGS__, nullptr})

static inline void cs_take_doubles(cs_arena *arena, size_t count, double **const *targets) {
    for (; *targets; targets++) **targets = cs_arena_doubles(arena, count);
}

static inline cs_arena_mark cs_arena_here(cs_arena *arena) {
    return (cs_arena_mark){arena, arena->current, arena->next};
}

void cs_arena_rewind(const cs_arena_mark *mark);

/* Gives back everything taken since the mark. */
static inline void cs_arena_release(const cs_arena_mark *mark) {
    if (CS_ARENA_GUARDED || mark->arena->current != mark->block)
        cs_arena_rewind(mark);
    else
        mark->arena->next = mark->next;
    mark->arena->exhausted = false;
}

/* Releases what the rest of the enclosing block takes, on every way out of it but a longjmp. */
#define CS_ARENA_SCOPE(arena)                                                                                \
    [[gnu::cleanup(cs_arena_release), maybe_unused]] const cs_arena_mark scope_ = cs_arena_here(arena)

/* Returns all blocks to the heap. */
void cs_arena_free(cs_arena *arena);
