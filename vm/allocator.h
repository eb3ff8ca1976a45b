#pragma once

#include <stddef.h>

/* A lua_Alloc that recycles small blocks. Expressions on small matrices spend most of their time in malloc
 * otherwise. For one thread. */
void *vm_allocate(void *unused, void *block, size_t old_size, size_t new_size);

/* Keeps the C library from returning each large temporary to the kernel, only to fault it in again. */
void vm_tune_heap();
