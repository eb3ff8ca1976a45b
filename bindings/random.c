#include "bindings/random.h"

#include "bindings/error.h"
#include "bindings/matrix.h"

static const char type_name[] = "random stream";

cs_random *cs_check_random(lua_State *L, int index, const char *where, const char *name) {
    cs_random *random = luaL_testudata(L, index, type_name);
    if (!random) cs_raise_mismatch(L, index, where, name, "a random stream");
    return random;
}

void cs_push_random(lua_State *L, cs_random random) {
    *(cs_random *)lua_newuserdatauv(L, sizeof random, 0) = random;
    luaL_setmetatable(L, type_name);
}

static lua_Integer check_whole(lua_State *L, int index, const char *where, const char *name) {
    int is_whole = 0;
    lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
    if (!is_whole) cs_raise_mismatch(L, index, where, name, "a whole number");
    return value;
}

static int random_new(lua_State *L) {
    cs_push_random(L, cs_random_new(check_whole(L, 1, "random.new", "seed"), 0));
    return 1;
}

static int random_split(lua_State *L) {
    cs_push_random(
        L, cs_random_split(cs_check_random(L, 1, "split", "self"), check_whole(L, 2, "split", "index")));
    return 1;
}

/* No size gives a number, one a column, and two a matrix. */
static int push_draws(lua_State *L, const char *where, void (*fill)(cs_random *, size_t, double *)) {
    cs_random *random = cs_check_random(L, 1, where, "self");
    if (lua_gettop(L) == 1) {
        double value;
        fill(random, 1, &value);
        lua_pushnumber(L, value);
        return 1;
    }
    int rows = cs_check_size(L, 2, where, "rows"),
        cols = lua_isnoneornil(L, 3) ? 1 : cs_check_size(L, 3, where, "cols");
    fill(random, (size_t)rows * cols, cs_push_matrix(L, rows, cols)->data);
    return 1;
}

static void fill_uniform(cs_random *random, size_t count, double *out) {
    for (size_t i = 0; i < count; i++) out[i] = cs_random_uniform(random);
}

static int random_uniform(lua_State *L) { return push_draws(L, "uniform", fill_uniform); }

static int random_normal(lua_State *L) { return push_draws(L, "normal", cs_random_normal); }

static int random_integer(lua_State *L) {
    cs_random *random = cs_check_random(L, 1, "integer", "self");
    lua_Integer low = check_whole(L, 2, "integer", "low"), high = check_whole(L, 3, "integer", "high");
    if (low > high) cs_raise(L, "integer: low is %lld, which is above high, %lld", low, high);
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    lua_pushinteger(
        L, (lua_Integer)((uint64_t)low + (span ? cs_random_below(random, span) : cs_random_bits(random))));
    return 1;
}

int luaopen_costate_native_random(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"new", random_new},       {"split", random_split},     {"uniform", random_uniform},
        {"normal", random_normal}, {"integer", random_integer}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    luaL_newmetatable(L, type_name);
    lua_setfield(L, -2, "metatable");
    return 1;
}
