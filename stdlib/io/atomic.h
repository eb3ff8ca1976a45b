/* Replaces a file whole or not at all: the bytes go to a temporary file beside it, which is then renamed.
 * A failure is CS_ESYSTEM, with errno set. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdio.h>

#include "core/status.h"

typedef struct {
    FILE *stream;
    char buffer[1 << 17]; /* libzip writes in pieces of 8 kB */
    char target[PATH_MAX];
    char temporary[PATH_MAX];        /* empty for a device or pipe, which is written directly */
    struct sigaction on_closed_pipe; /* put off while such a one is open */
} cs_atomic_file;

cs_status cs_atomic_open(cs_atomic_file *file, const char *path);

/* Closes the stream. Keeps the new file if `written` is CS_OK and no write failed; else removes it. */
cs_status cs_atomic_close(cs_atomic_file *file, cs_status written);
