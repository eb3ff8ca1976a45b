#include "core/arena.h"

#include <stdlib.h>
#include <unistd.h>

#if CS_ARENA_GUARDED
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { SMALLEST_BLOCK = 1 << 18, LARGEST_IDLE_BYTES = 1 << 27, SURELY_FITS = 1 << 24 };

struct cs_arena_block {
    cs_arena_block *later;
    size_t capacity;
    alignas(CS_ARENA_ALIGNMENT) char data[];
};

bool cs_fits_in_memory(double bytes) {
    return bytes <= SURELY_FITS || bytes <= (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static void free_from(cs_arena_block **link) {
    while (*link) {
        cs_arena_block *block = *link;
        *link = block->later;
        free(block);
    }
}

static cs_arena_block *new_block(const cs_arena *arena, size_t bytes) {
    size_t capacity = bytes < SMALLEST_BLOCK ? SMALLEST_BLOCK : bytes;
    double held = (double)capacity;
    for (const cs_arena_block *block = arena->first; block; block = block->later)
        held += (double)block->capacity;
    if (!cs_fits_in_memory(held)) return nullptr;
    cs_arena_block *block = aligned_alloc(CS_ARENA_ALIGNMENT, sizeof *block + capacity);
    if (!block) return nullptr;
    *block = (cs_arena_block){.capacity = capacity};
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    return block;
}

static void enter(cs_arena *arena, cs_arena_block *block) {
    arena->current = block;
    arena->next = block->data;
    arena->end = block->data + block->capacity;
}

/* Moves on to a block with room for `bytes`. The first block is always small, since it is never trimmed. */
static bool advance(cs_arena *arena, size_t bytes) {
    if (!arena->first) {
        if (!(arena->first = new_block(arena, 0))) return false;
        enter(arena, arena->first);
        if (bytes <= SMALLEST_BLOCK) return true;
    }
    cs_arena_block **link = &arena->current->later;
    if (*link && (*link)->capacity < bytes) free_from(link);
    if (!*link && !(*link = new_block(arena, bytes))) return false;
    enter(arena, *link);
    return true;
}

void *cs_arena_grow(cs_arena *arena, size_t count, size_t size) {
    size_t lines = (count * size + CS_ARENA_ALIGNMENT - 1) / CS_ARENA_ALIGNMENT + CS_ARENA_GUARDED;
    size_t bytes = lines * CS_ARENA_ALIGNMENT;
    if (!cs_fits_in_memory((double)count * (double)size) ||
        (bytes >= (size_t)(arena->end - arena->next) && !advance(arena, bytes))) {
        arena->exhausted = true;
        return nullptr;
    }
    char *taken = arena->next;
    arena->next += bytes;
    ASAN_UNPOISON_MEMORY_REGION(taken, count * size);
    return taken;
}

static void poison_since(const cs_arena_mark *mark) {
    const cs_arena *arena = mark->arena;
    for (cs_arena_block *block = mark->block ? mark->block : arena->first; block; block = block->later) {
        const char *start = block == mark->block ? mark->next : block->data;
        const char *end = block == arena->current ? arena->next : block->data + block->capacity;
        ASAN_POISON_MEMORY_REGION(start, end - start);
        if (block == arena->current) return;
    }
}

void cs_arena_rewind(const cs_arena_mark *mark) {
    cs_arena *arena = mark->arena;
    if (CS_ARENA_GUARDED) {
        if (!arena->first) return;
        poison_since(mark);
    }
    enter(arena, mark->block ? mark->block : arena->first);
    if (mark->block) arena->next = mark->next;
    if (arena->next != arena->first->data) return;
    /* The arena is empty. Keep enough for the next call to avoid page faults, but not one huge call's peak.
     */
    size_t kept = 0;
    cs_arena_block **link = &arena->first;
    while (*link && (kept += (*link)->capacity) <= LARGEST_IDLE_BYTES) link = &(*link)->later;
    free_from(link);
}

void cs_arena_free(cs_arena *arena) {
    free_from(&arena->first);
    *arena = (cs_arena){};
}
