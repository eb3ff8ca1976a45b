/* Keeps what a study prints. It stands in for C's stdout, so `print`, `io.write` and `io.stdout` all pass
 * here. */
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/error.h"

static FILE *kept, *shown; /* `shown` is null while nothing is passed on */
static FILE *real_stdout;
static char *kept_text;
static size_t kept_size;
static bool untrusted;

/* Control characters would let a stranger's study command the terminal. The progress line needs one of them.
 */
static ssize_t show(void *stream, const char *text, size_t size) {
    static const char erase_line[] = "\33[K";
    for (size_t i = 0; i < size; i++) {
        bool harmless = !untrusted || (unsigned char)text[i] >= ' ' ||
                        (text[i] && strchr("\t\n\r", text[i])) ||
                        strncmp(text + i, erase_line, sizeof erase_line - 1) == 0;
        putc_unlocked(harmless ? text[i] : '?', stream);
    }
    return fflush(stream) != 0 || ferror(stream) ? 0 : (ssize_t)size;
}

static ssize_t keep(void *, const char *text, size_t size) {
    size_t count = fwrite(text, 1, size, kept);
    return shown ? show(shown, text, count) : (ssize_t)count;
}

static FILE *stand_in(lua_State *L, const char *name, cookie_write_function_t *write, void *cookie) {
    FILE *stream = fopencookie(cookie, "w", (cookie_io_functions_t){.write = write});
    if (!stream || !kept) cs_check_status(L, name, CS_ENOMEM);
    setvbuf(stream, nullptr, _IOLBF, 0);
    lua_getglobal(L, "io");
    lua_getfield(L, -1, name);
    ((luaL_Stream *)luaL_checkudata(L, -1, LUA_FILEHANDLE))->f = stream;
    return stream;
}

/* start(untrusted). It also empties standard input, which no rerun could repeat. */
static int capture_start(lua_State *L) {
    untrusted = lua_toboolean(L, 1);
    if (!freopen("/dev/null", "r", stdin)) cs_check_status(L, "stdin", CS_ESYSTEM);
    real_stdout = stdout;
    kept = open_memstream(&kept_text, &kept_size);
    stdout = stand_in(L, "stdout", keep, nullptr);
    if (untrusted) {
        stderr = stand_in(L, "stderr", show, stderr);
        setvbuf(stderr, nullptr, _IONBF, 0);
    }
    return 0;
}

/* echo(on) says whether printed text also reaches the real standard output. */
static int capture_echo(lua_State *L) {
    fflush(stdout);
    shown = lua_toboolean(L, 1) ? real_stdout : nullptr;
    return 0;
}

/* take() returns what was printed since the last take. It flushes every file, also those left open. */
static int capture_take(lua_State *L) {
    fflush(nullptr);
    if (fflush(kept) != 0 || ferror(kept)) cs_check_status(L, "print", CS_ENOMEM);
    lua_pushlstring(L, kept_text, kept_size);
    if (fseek(kept, 0, SEEK_SET) != 0) cs_check_status(L, "print", CS_ESYSTEM);
    return 1;
}

int luaopen_vm_native_capture(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"start", capture_start}, {"echo", capture_echo}, {"take", capture_take}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
