/* A quick checksum, with which a sweep names its streams and sees whether a case changed anything outside it.
 */
#include <lauxlib.h>
#include <stdint.h>
#include <string.h>

static uint64_t mix(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 29;
}

static uint64_t mix_bytes(uint64_t sum, const unsigned char *bytes, size_t size) {
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum = mix(sum, word);
    }
    while (size-- > 0) sum = mix(sum, *bytes++);
    return sum;
}

/* A number by its bits, and anything larger by its address. */
static uint64_t identity(lua_State *L, int index) {
    uint64_t bits = (uintptr_t)lua_topointer(L, index) + lua_toboolean(L, index);
    if (lua_isinteger(L, index))
        bits = ~(uint64_t)lua_tointeger(L, index);
    else if (lua_type(L, index) == LUA_TNUMBER)
        memcpy(&bits, &(double){lua_tonumber(L, index)}, sizeof bits);
    return mix(lua_type(L, index), bits);
}

/* What the value on top of the stack holds itself: its entries, upvalues or bytes. */
static uint64_t mix_contents(lua_State *L, uint64_t sum) {
    switch (lua_type(L, -1)) {
    case LUA_TTABLE:
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) sum += mix(identity(L, -2), identity(L, -1));
        return mix(sum, 0);
    case LUA_TFUNCTION:
        for (int i = 1; lua_getupvalue(L, -1, i); i++, lua_pop(L, 1)) sum = mix(sum, identity(L, -1));
        return sum;
    case LUA_TUSERDATA: return mix_bytes(sum, lua_touserdata(L, -1), lua_rawlen(L, -1));
    case LUA_TSTRING: return mix_bytes(sum, (const unsigned char *)lua_tostring(L, -1), lua_rawlen(L, -1));
    default: return mix(sum, identity(L, -1));
    }
}

/* checksum(list). That of a list of strings is the same in every process. */
static int study_checksum(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    uint64_t sum = 1;
    for (int i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++, lua_pop(L, 1)) sum = mix_contents(L, sum);
    lua_pushinteger(L, (lua_Integer)sum);
    return 1;
}

int luaopen_costate_native_study(lua_State *L) {
    static const luaL_Reg functions[] = {{"checksum", study_checksum}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
