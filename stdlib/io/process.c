#include "io/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/cancel.h"

enum { STANDARD_STREAMS = 3 };

static cs_status write_all(int descriptor, cs_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(descriptor, bytes.data + done, bytes.size - done, (off_t)done);
        if (count <= 0) return CS_ESYSTEM;
        done += count;
    }
    return CS_OK;
}

static cs_status read_all(cs_arena *arena, int descriptor, cs_bytes *bytes) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *data = cs_arena_take(arena, size, 1);
    if (!data) return CS_ENOMEM;
    *bytes = (cs_bytes){data, size};
    return pread(descriptor, data, size, 0) == size ? CS_OK : CS_ESYSTEM;
}

static cs_status run(cs_arena *arena, char *const *argv, cs_bytes input, const int *streams,
                     cs_process_result *result) {
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if (streams[i] < 0) return CS_ESYSTEM;
    CS_TRY(write_all(streams[STDIN_FILENO], input));

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STANDARD_STREAMS; i++) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if ((errno = failure) != 0) return CS_ESYSTEM;

    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) return CS_ESYSTEM;
        if (cs_cancel_requested) kill(child, SIGKILL);
    }
    CS_TRY(cs_poll_cancel());
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    CS_TRY(read_all(arena, streams[STDOUT_FILENO], &result->output));
    return read_all(arena, streams[STDERR_FILENO], &result->errors);
}

cs_status cs_run_process(cs_arena *arena, char *const *argv, cs_bytes input, cs_process_result *result) {
    /* Files in memory, unlike pipes, never fill up, so neither side can block the other. */
    int streams[STANDARD_STREAMS];
    for (int i = 0; i < STANDARD_STREAMS; i++) streams[i] = memfd_create("costate", MFD_CLOEXEC);
    cs_status status = run(arena, argv, input, streams, result);
    int cause = errno;
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if (streams[i] >= 0) close(streams[i]);
    errno = cause;
    return status;
}

bool cs_lower_limit(int resource, double value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return false;
    if (value < (double)limit.rlim_cur) limit.rlim_cur = (rlim_t)value;
    limit.rlim_max = limit.rlim_cur;
    return setrlimit(resource, &limit) == 0;
}
