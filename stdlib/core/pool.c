#include "core/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/cancel.h"
#include "core/cpu.h"

enum { NO_TASK = -1 };

/* Memory that the workers share with the caller. */
typedef struct {
    atomic_long next_task;
    atomic_int running[CS_MOST_WORKERS];
} task_board;

typedef struct {
    int task;
    cs_status status;
    size_t size;
} message_header;

typedef struct {
    const cs_pool_job *job;
    cs_arena *arena;
    task_board *board;
    pid_t *processes;
    struct pollfd *pipes; /* −1 for a worker that has ended */
    int *last_collected;
} worker_pool;

static int default_workers, worker_limit;
static bool retiring;

void cs_pool_limit_workers(int count) { worker_limit = count; }

void cs_pool_retire_worker() { retiring = true; }

int cs_pool_default_workers() { return default_workers > 0 ? default_workers : cs_core_count(); }

void cs_pool_set_default_workers(int count) { default_workers = count; }

static bool send_message(int descriptor, message_header header, const char *data) {
    struct iovec parts[] = {{&header, sizeof header}, {(void *)data, header.size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent = writev(descriptor, parts, 2);
        if (sent < 0 && errno != EINTR) return false;
        for (int i = 0; i < 2 && sent > 0; i++) {
            size_t taken = (size_t)sent < parts[i].iov_len ? (size_t)sent : parts[i].iov_len;
            parts[i] = (struct iovec){(char *)parts[i].iov_base + taken, parts[i].iov_len - taken};
            sent -= (ssize_t)taken;
        }
    }
    return true;
}

static bool receive(int descriptor, void *buffer, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, (char *)buffer + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) done += count;
    }
    return true;
}

[[noreturn]] static void serve(const worker_pool *pool, int worker, int descriptor, pid_t parent) {
    /* The caller alone answers Ctrl-C, and no worker outlives it. If a worker ignored the signal, so would
     * the programs that it starts. */
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    default_workers = 1;
    if (worker_limit > 0) worker_limit = 1;
    retiring = false;
    for (long task; !retiring && (task = atomic_fetch_add(&pool->board->next_task, 1)) < pool->job->count;) {
        CS_ARENA_SCOPE(pool->arena);
        pool->board->running[worker] = (int)task;
        cs_bytes result = {"", 0};
        cs_status status = pool->job->work(pool->job->context, pool->arena, (int)task, &result);
        fflush(nullptr);
        if (!send_message(descriptor, (message_header){(int)task, status, result.size}, result.data))
            _exit(1);
    }
    _exit(0);
}

static cs_status start_worker(const worker_pool *pool, int worker) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return CS_ESYSTEM;
    pool->board->running[worker] = pool->last_collected[worker] = NO_TASK;
    fflush(nullptr); /* or each worker would write the buffered text again */
    pid_t parent = getpid(), child = fork();
    if (child == 0) serve(pool, worker, ends[1], parent);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return CS_ESYSTEM;
    }
    pool->processes[worker] = child;
    pool->pipes[worker] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return CS_OK;
}

static int end_worker(const worker_pool *pool, int worker) {
    int wait_status = 0;
    close(pool->pipes[worker].fd);
    pool->pipes[worker].fd = -1;
    while (waitpid(pool->processes[worker], &wait_status, 0) < 0 && errno == EINTR) continue;
    return wait_status;
}

/* Takes one message from a worker, or deals with its end. */
static cs_status listen_to(const worker_pool *pool, int worker, int *finished) {
    CS_ARENA_SCOPE(pool->arena);
    const cs_pool_job *job = pool->job;
    message_header header;
    if (receive(pool->pipes[worker].fd, &header, sizeof header)) {
        CS_TRY(header.status);
        char *data = cs_arena_take(pool->arena, header.size, 1);
        if (!data) return CS_ENOMEM;
        if (receive(pool->pipes[worker].fd, data, header.size)) {
            ++*finished;
            pool->last_collected[worker] = header.task;
            return job->collect(job->context, header.task, (cs_bytes){data, header.size});
        }
    }
    int wait_status = end_worker(pool, worker), task = pool->board->running[worker];
    CS_TRY(cs_poll_cancel());
    if (task != pool->last_collected[worker]) {
        ++*finished;
        CS_TRY(job->lost ? job->lost(job->context, task, wait_status) : CS_ESYSTEM);
    }
    return pool->board->next_task < job->count ? start_worker(pool, worker) : CS_OK;
}

static cs_status supervise(const worker_pool *pool, int workers) {
    enum { CANCEL_CHECK_MILLISECONDS = 50 };
    for (int worker = 0; worker < workers; worker++) CS_TRY(start_worker(pool, worker));
    for (int finished = 0; finished < pool->job->count;) {
        int ready = poll(pool->pipes, workers, CANCEL_CHECK_MILLISECONDS), alive = 0;
        if (ready < 0 && errno != EINTR) return CS_ESYSTEM;
        CS_TRY(cs_poll_cancel());
        for (int worker = 0; worker < workers; worker++) {
            if (pool->pipes[worker].fd < 0) continue;
            alive++;
            if (ready > 0 && pool->pipes[worker].revents) CS_TRY(listen_to(pool, worker, &finished));
        }
        if (alive == 0) return CS_ESYSTEM;
    }
    return CS_OK;
}

static cs_status run_here(cs_arena *arena, const cs_pool_job *job) {
    for (int task = 0; task < job->count; task++) {
        CS_ARENA_SCOPE(arena);
        cs_bytes result = {"", 0};
        CS_TRY(cs_poll_cancel());
        CS_TRY(job->work(job->context, arena, task, &result));
        CS_TRY(job->collect(job->context, task, result));
    }
    return CS_OK;
}

cs_status cs_pool_run(cs_arena *arena, const cs_pool_job *job) {
    int workers = job->workers > 0 ? job->workers : cs_pool_default_workers();
    if (workers > job->count) workers = job->count;
    if (worker_limit > 0 && workers > worker_limit) workers = worker_limit;
    if (workers > CS_MOST_WORKERS) workers = CS_MOST_WORKERS;
    if (workers == 0 || (workers == 1 && !job->isolate)) return run_here(arena, job);

    CS_ARENA_SCOPE(arena);
    worker_pool pool = {.job = job, .arena = arena};
    pool.processes = cs_arena_take(arena, workers, sizeof *pool.processes);
    pool.pipes = cs_arena_take(arena, workers, sizeof *pool.pipes);
    pool.last_collected = cs_arena_ints(arena, workers);
    if (arena->exhausted) return CS_ENOMEM;
    pool.board = mmap(nullptr, sizeof *pool.board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pool.board == MAP_FAILED) return CS_ENOMEM;
    for (int worker = 0; worker < workers; worker++) pool.pipes[worker].fd = -1;

    cs_status status = supervise(&pool, workers);
    for (int worker = 0; worker < workers; worker++)
        if (pool.pipes[worker].fd >= 0) {
            kill(pool.processes[worker], SIGKILL);
            end_worker(&pool, worker);
        }
    munmap(pool.board, sizeof *pool.board);
    return status;
}
