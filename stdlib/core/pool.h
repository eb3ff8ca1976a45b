/* The one pool of workers. They are forked processes: they inherit everything, including a Lua state, a crash
 * costs one task, and their BLAS calls share no lock. */
#pragma once

#include "core/arena.h"
#include "core/bytes.h"
#include "core/status.h"

enum { CS_MOST_WORKERS = 1024 };

typedef struct {
    int count;    /* tasks are numbered from 0 */
    int workers;  /* 0 for cs_pool_default_workers() */
    bool isolate; /* fork even for one worker */
    void *context;
    /* Runs in a worker. The result may live in the arena, which is released afterwards. */
    cs_status (*work)(void *context, cs_arena *arena, int task, cs_bytes *result);
    /* Runs in the caller, as tasks finish, in no fixed order. The bytes last until it returns. */
    cs_status (*collect)(void *context, int task, cs_bytes result);
    /* Runs in the caller for a task that killed its worker, with the status from waitpid. null makes that an
     * error. */
    cs_status (*lost)(void *context, int task, int wait_status);
} cs_pool_job;

/* Runs every task. The first failure of a callback, or a cancellation, stops the workers at once. */
cs_status cs_pool_run(cs_arena *arena, const cs_pool_job *job);

/* Called by a task: its worker takes no further task, and a fresh fork of the caller replaces it. */
void cs_pool_retire_worker();

/* Every core, unless it was set; 1 inside a worker. */
int cs_pool_default_workers();
void cs_pool_set_default_workers(int count);

/* From now on no job gets more workers than this, nor a job inside a worker more than one. */
void cs_pool_limit_workers(int count);
