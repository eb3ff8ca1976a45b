/* The clock, the machine, files and child processes. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "core/clock.h"
#include "core/cpu.h"
#include "io/atomic.h"
#include "io/process.h"
#include "linalg/blas.h"

static int system_now(lua_State *L) {
    lua_pushnumber(L, cs_now());
    return 1;
}

static int system_machine(lua_State *L) {
    lua_createtable(L, 0, 5);
    cs_set_integer(L, "cores", cs_core_count());
    cs_set_string(L, "kernels", cs_isa_name(cs_active_isa));
    cs_set_string(L, "blas", cs_blas_config());
    cs_set_string(L, "blas_kernel", cs_blas_kernel());
    cs_set_integer(L, "blas_threads", cs_blas_threads());
    return 1;
}

static int system_terminal_width(lua_State *L) {
    enum { USUAL_WIDTH = 80 };
    int descriptor = (int)luaL_checkinteger(L, 1);
    struct winsize size = {};
    if (!isatty(descriptor)) return 0;
    ioctl(descriptor, TIOCGWINSZ, &size);
    lua_pushinteger(L, size.ws_col > 0 ? size.ws_col : USUAL_WIDTH);
    return 1;
}

static int push_failure(lua_State *L) {
    const char *cause = strerror(errno);
    luaL_pushfail(L);
    lua_pushstring(L, cause);
    return 2;
}

static int system_replace_file(lua_State *L) {
    size_t size;
    const char *path = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &size);
    cs_atomic_file file;
    if (cs_atomic_open(&file, path) != CS_OK) return push_failure(L);
    bool written = fwrite(bytes, 1, size, file.stream) == size;
    if (cs_atomic_close(&file, written ? CS_OK : CS_ESYSTEM) != CS_OK) return push_failure(L);
    lua_pushboolean(L, true);
    return 1;
}

/* run(input, program, argument...) */
static int system_run(lua_State *L) {
    cs_bytes input;
    input.data = luaL_checklstring(L, 1, &input.size);
    const char *program = luaL_checkstring(L, 2);
    int count = lua_gettop(L) - 1;
    const char **argv = lua_newuserdatauv(L, (count + 1) * sizeof *argv, 0);
    for (int i = 0; i < count; i++) argv[i] = luaL_checkstring(L, i + 2);
    argv[count] = nullptr;

    cs_process_result result;
    cs_status status = cs_run_process(cs_push_arena(L), (char *const *)argv, input, &result);
    if (status == CS_ESYSTEM) return push_failure(L);
    cs_check_status(L, program, status);
    lua_pushinteger(L, result.exit_code);
    lua_pushlstring(L, result.output.data, result.output.size);
    lua_pushlstring(L, result.errors.data, result.errors.size);
    return 3;
}

int luaopen_costate_native_system(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"now", system_now},
        {"machine", system_machine},
        {"terminal_width", system_terminal_width},
        {"replace_file", system_replace_file},
        {"run", system_run},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
