/* What reads a study's manifest, records and stored cases. That is Lua, so tests/fuzz/study.lua does the
 * work, and each step from one line of Lua to the next counts as coverage. */
#include <lauxlib.h>
#include <lualib.h>

#include "bindings/modules.h"
#include "tests/fuzz/fuzz.h"

[[gnu::section("__libfuzzer_extra_counters")]] static uint8_t steps[1 << 16];
static unsigned last_line;

static void count_step(lua_State *, lua_Debug *frame) {
    uint8_t *count = &steps[(last_line * 769 + frame->currentline) % sizeof steps];
    *count += *count < UINT8_MAX;
    last_line = frame->currentline;
}

static void expect_success(lua_State *L, int status) {
    if (status == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}

static lua_State *start() {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "costate", luaopen_costate, 0);
    expect_success(L, luaL_dofile(L, "tests/fuzz/study.lua"));
    lua_sethook(L, count_step, LUA_MASKLINE, 0);
    return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    if (!L) L = start();
    last_line = 0;
    lua_pushvalue(L, -1);
    lua_pushlstring(L, (const char *)data, size);
    expect_success(L, lua_pcall(L, 1, 0, 0));
    return 0;
}
