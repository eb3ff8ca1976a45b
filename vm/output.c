/* Output that cannot be written is an error. Lua alone ignores a full disk under `print`, and is ended
 * without a word by a closed pipe or by `ulimit -f`, which leaves its temporary files behind. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bindings/error.h"

static lua_CFunction plain_print;
static volatile sig_atomic_t printing;

/* Scripts seldom check io.write, and would write on for ever, so only `print` gets to raise. */
static void on_closed_pipe(int number) {
    static const char message[] = "costate: cannot write: Broken pipe\n";
    if (printing) return;
    signal(number, SIG_DFL);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    raise(number);
}

/* The write then fails with EFBIG. Unlike SIG_IGN, a handler is not passed on to other programs. */
static void on_large_file(int) {}

static const char LOST[] = "some of the standard output could not be written; is the disk full?";

static bool has_lost_output() { return fflush(stdout) != 0 || ferror(stdout); }

static void check_at_exit() {
    if (!has_lost_output()) return;
    fprintf(stderr, "costate: %s\n", LOST);
    fflush(nullptr);
    _exit(EXIT_FAILURE);
}

/* check() raises if any output has been lost so far. */
static int output_check(lua_State *L) {
    if (!has_lost_output()) return 0;
    clearerr(stdout);
    cs_raise(L, "%s", LOST);
}

static int checked_print(lua_State *L) {
    /* Text first: a __tostring may raise, or write elsewhere. */
    for (int i = 1; i <= lua_gettop(L); i++) {
        luaL_tolstring(L, i, nullptr);
        lua_replace(L, i);
    }
    errno = 0;
    printing = true;
    plain_print(L);
    printing = false;
    if (!ferror(stdout)) return 0;
    if (errno == 0) return output_check(L);
    clearerr(stdout);
    if (errno != EINTR) cs_raise(L, "print: cannot write to standard output: %s", strerror(errno));
    return 0;
}

/* Or the next file to be opened would take a closed stream's place, and get what is printed. */
static void hold_closed_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
}

int luaopen_vm_native_output(lua_State *L) {
    static const luaL_Reg functions[] = {{"check", output_check}, {nullptr, nullptr}};
    hold_closed_streams();
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_closed_pipe}, nullptr);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = on_large_file}, nullptr);
    atexit(check_at_exit);
    lua_getglobal(L, "print");
    plain_print = lua_tocfunction(L, -1);
    lua_register(L, "print", checked_print);
    luaL_newlib(L, functions);
    return 1;
}
