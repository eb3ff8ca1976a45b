/* Keeps OpenBLAS from hanging under `ulimit -v` or `ulimit -d`. It maps a buffer for each of its threads,
 * some as it loads and one on first use, and tries again for ever if that fails. So under a limit it gets
 * only the threads that fit, and takes its buffers while there is room. */
#include "vm/address_space.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/cpu.h"
#include "linalg/dense.h"

enum { MEGABYTE = 1 << 20, BUFFER_MB = 128, THREAD_MB = BUFFER_MB + 8, STACK_MB = 6, SPARE_MB = 16 };
enum { SHARE_FOR_THREADS = 4 };

static rlim_t limit_on(int resource) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static rlim_t memory_limit() {
    rlim_t space = limit_on(RLIMIT_AS), data = limit_on(RLIMIT_DATA);
    return space < data ? space : data;
}

bool vm_reserve_blas_buffers() {
    enum { SIZE = 160 }; /* past what our own kernels, or OpenBLAS without a buffer, would multiply */
    double *factors = calloc(2 * (size_t)SIZE * SIZE, sizeof *factors);
    if (factors) cs_multiply(SIZE, factors, factors, factors + (size_t)SIZE * SIZE);
    bool done = factors != nullptr;
    free(factors);
    return done;
}

/* Only the environment can tell OpenBLAS its threads before it starts them. This runs before any library has
 * started, but glibc then restores the environment, so the program starts again with the new one. */
static void fit_threads(int, char **argv, char **environment) {
    rlim_t limit = memory_limit(), fitting = limit / SHARE_FOR_THREADS / MEGABYTE / THREAD_MB;
    if (limit == RLIM_INFINITY) return;
    if (fitting < 1) fitting = 1;
    environ = environment;
    const char *asked = getenv("OPENBLAS_NUM_THREADS");
    if (!asked) asked = getenv("OMP_NUM_THREADS");
    long wanted = asked ? strtol(asked, nullptr, 10) : 0;
    if (fitting >= (rlim_t)cs_core_count() || (wanted > 0 && fitting >= (rlim_t)wanted)) return;

    char count[24], program[PATH_MAX] = {};
    snprintf(count, sizeof count, "%d", (int)fitting);
    if (setenv("OPENBLAS_NUM_THREADS", count, 1) == 0 &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        execv(program, argv); /* NOLINT(clang-analyzer-optin.taint.GenericTaint): this same program */
    perror("costate: cannot start with fewer BLAS threads");
    _exit(EXIT_FAILURE);
}

[[gnu::section(".preinit_array"), gnu::used]] static typeof(&fit_threads) const first = fit_threads;

/* A stack that cannot grow ends the process with a fault, and OpenBLAS's threaded routines have large frames.
 */
[[gnu::noinline]] static void grow_stack() {
    volatile char frame[STACK_MB * MEGABYTE];
    frame[0] = 0;
    (void)frame[0];
}

[[gnu::constructor]] static void take_buffers() {
    const size_t needed = (size_t)(BUFFER_MB + SPARE_MB) * MEGABYTE;
    if (memory_limit() == RLIM_INFINITY) return;
    void *room = mmap(nullptr, needed, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room != MAP_FAILED && munmap(room, needed) == 0 && vm_reserve_blas_buffers()) {
        if (limit_on(RLIMIT_STACK) >= (rlim_t)(STACK_MB + 2) * MEGABYTE) grow_stack();
        return;
    }
    fprintf(stderr, "costate: a memory limit of %d MB is too low to start; it needs 200 MB (see ulimit -v)\n",
            (int)(memory_limit() / MEGABYTE));
    _exit(EXIT_FAILURE);
}
