/* What the kernel enforces on a study's process, and on those that it starts. None of it can be undone. */
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "bindings/fields.h"
#include "io/process.h"
#include "linalg/blas.h"
#include "vm/address_space.h"

static void lower(lua_State *L, int resource, double most) {
    if (!cs_lower_limit(resource, most)) cs_raise(L, "cannot set a limit: %s", strerror(errno));
}

/* impose{seconds, data_bytes, file_bytes}. The timer's signal ends the process even inside LAPACK. */
static int limits_impose(lua_State *L) {
    double seconds = fmin(cs_number_field(L, 1, "seconds", 0), 1e9);
    lower(L, RLIMIT_CORE, 0);
    lower(L, RLIMIT_DATA, cs_number_field(L, 1, "data_bytes", 0));
    lower(L, RLIMIT_FSIZE, cs_number_field(L, 1, "file_bytes", 0));
    lower(L, RLIMIT_CPU, ceil(seconds) + 1); /* for gnuplot, which inherits no timer */
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
    signal(SIGALRM, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    struct timeval left = {(time_t)seconds, (suseconds_t)fmax(1, fmod(seconds, 1) * 1e6)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = left}, nullptr);
    return 0;
}

/* confine_writes(folder) is a second line behind the Lua sandbox. It returns false where the kernel has no
 * Landlock. */
static int limits_confine_writes(lua_State *L) {
    const uint64_t writes = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                            LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                            LANDLOCK_ACCESS_FS_MAKE_REG;
    const struct landlock_ruleset_attr handled = {
        .handled_access_fs = writes | LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                             LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                             LANDLOCK_ACCESS_FS_MAKE_BLOCK};
    const struct landlock_path_beneath_attr allowed = {
        .allowed_access = writes, .parent_fd = open(luaL_checkstring(L, 1), O_PATH | O_CLOEXEC)};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    lua_pushboolean(L,
                    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && rules >= 0 &&
                        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &allowed, 0) == 0 &&
                        syscall(SYS_landlock_restrict_self, rules, 0) == 0);
    close(allowed.parent_fd);
    if (rules >= 0) close(rules);
    return 1;
}

static int limits_reserve_blas_buffers(lua_State *L) {
    if (!vm_reserve_blas_buffers()) cs_check_status(L, "the sandbox", CS_ENOMEM);
    return 0;
}

static int limits_one_blas_thread(lua_State *) {
    cs_blas_set_threads(1);
    return 0;
}

int luaopen_vm_native_limits(lua_State *L) {
    static const luaL_Reg functions[] = {{"impose", limits_impose},
                                         {"confine_writes", limits_confine_writes},
                                         {"one_blas_thread", limits_one_blas_thread},
                                         {"reserve_blas_buffers", limits_reserve_blas_buffers},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
