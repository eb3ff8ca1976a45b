/* Child processes: running another program, with no shell between, and limiting a worker. */
#pragma once

#include "core/arena.h"
#include "core/bytes.h"
#include "core/status.h"

typedef struct {
    int exit_code; /* 128 + the signal, if one ended it */
    cs_bytes output, errors;
} cs_process_result;

/* Runs argv[0], found on PATH, on `input`, and waits for it. Its output stays in the arena.
 * CS_ESYSTEM, with errno set, if it cannot start. */
cs_status cs_run_process(cs_arena *arena, char *const *argv, cs_bytes input, cs_process_result *result);

/* Lowers an RLIMIT_ of this process for good, unless it is lower already. False, with errno set, on failure.
 */
bool cs_lower_limit(int resource, double value);
