#include "vm/allocator.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { GRAIN = 16, SLAB_BYTES = 1 << 16 };
#ifdef __SANITIZE_ADDRESS__
enum { LARGEST_POOLED = 0 }; /* so that the sanitizer sees every block */
#else
enum { LARGEST_POOLED = 2112 }; /* a 16 × 16 matrix */
#endif

typedef struct free_block {
    struct free_block *next;
} free_block;

static free_block *free_lists[LARGEST_POOLED / GRAIN + 1];
static char *slab;
static size_t slab_left;

static size_t grains(size_t size) { return (size + GRAIN - 1) / GRAIN; }

static void *take(size_t size) {
    if (size > LARGEST_POOLED) return malloc(size);
    free_block **list = &free_lists[grains(size)], *block = *list;
    if (block) {
        *list = block->next;
        return block;
    }
    size = grains(size) * GRAIN;
    if (slab_left < size) {
        char *fresh = malloc(SLAB_BYTES);
        if (!fresh) return nullptr;
        slab = fresh;
        slab_left = SLAB_BYTES;
    }
    slab_left -= size;
    return slab + slab_left;
}

static void give_back(void *block, size_t size) {
    if (size > LARGEST_POOLED) {
        free(block);
        return;
    }
    ((free_block *)block)->next = free_lists[grains(size)];
    free_lists[grains(size)] = block;
}

void *vm_allocate(void *, void *block, size_t old_size, size_t new_size) {
    if (!block) return new_size > 0 ? take(new_size) : nullptr;
    if (old_size > LARGEST_POOLED && new_size > LARGEST_POOLED) return realloc(block, new_size);
    void *moved = nullptr;
    if (new_size > 0) {
        if (!(moved = take(new_size))) return nullptr;
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    }
    give_back(block, old_size);
    return moved;
}

void vm_tune_heap() {
    enum { LARGEST_ON_HEAP = 32 << 20, LARGEST_IDLE = 128 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_ON_HEAP);
    mallopt(M_TRIM_THRESHOLD, LARGEST_IDLE);
}
