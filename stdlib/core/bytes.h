#pragma once

#include <stddef.h>

/* Bytes that something else owns. */
typedef struct {
    const char *data;
    size_t size;
} cs_bytes;
