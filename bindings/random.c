#include "bindings/random.h"

#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/selection.h"
#include "bindings/workspace.h"
#include "core/cancel.h"
#include "linalg/qr.h"

static const char type_name[] = "random stream";

cs_random *cs_check_random(lua_State *L, int index, const char *where, const char *name) {
    cs_random *random = luaL_testudata(L, index, type_name);
    if (!random) cs_raise_mismatch(L, index, where, name, "a random stream");
    return random;
}

static void push_random(lua_State *L, cs_random random) {
    *(cs_random *)lua_newuserdatauv(L, sizeof random, 0) = random;
    luaL_setmetatable(L, type_name);
}

static int random_new(lua_State *L) {
    push_random(L, cs_random_new(cs_check_whole(L, 1, "random.new", "seed"), 0));
    return 1;
}

static int random_split(lua_State *L) {
    push_random(
        L, cs_random_split(cs_check_random(L, 1, "split", "self"), cs_check_whole(L, 2, "split", "index")));
    return 1;
}

/* Arguments `index` and the next are the size; one alone means a column. */
static cs_matrix *push_draws_matrix(lua_State *L, int index, const char *where) {
    if (lua_gettop(L) > index + 1)
        cs_raise(L, "%s: a size is rows and cols, but more arguments follow them", where);
    int rows = cs_check_size(L, index, where, "rows");
    return cs_push_matrix(L, rows,
                          lua_isnoneornil(L, index + 1) ? 1 : cs_check_size(L, index + 1, where, "cols"));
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
    cs_matrix *draws = push_draws_matrix(L, 2, where);
    enum { BETWEEN_POLLS = 1 << 20 };
    for (size_t done = 0, count = cs_matrix_size(draws); done < count; done += BETWEEN_POLLS) {
        cs_check_status(L, where, cs_poll_cancel());
        fill(random, count - done < BETWEEN_POLLS ? count - done : BETWEEN_POLLS, draws->data + done);
    }
    return 1;
}

static int random_uniform(lua_State *L) { return push_draws(L, "uniform", cs_random_uniforms); }

static int random_normal(lua_State *L) { return push_draws(L, "normal", cs_random_normal); }

static lua_Integer draw_whole(cs_random *random, lua_Integer low, lua_Integer high) {
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    return (lua_Integer)((uint64_t)low + (span ? cs_random_below(random, span) : cs_random_bits(random)));
}

static int random_integer(lua_State *L) {
    const char *where = "integer";
    cs_random *random = cs_check_random(L, 1, where, "self");
    lua_Integer low = cs_check_whole(L, 2, where, "low"), high = cs_check_whole(L, 3, where, "high");
    if (low > high) cs_raise(L, "integer: low is %lld, which is above high, %lld", low, high);
    if (lua_isnoneornil(L, 4)) {
        lua_pushinteger(L, draw_whole(random, low, high));
        return 1;
    }
    if (low < -(1LL << 53) || high > 1LL << 53)
        cs_raise(L, "integer: a matrix holds whole numbers only up to 2^53");
    cs_matrix *draws = push_draws_matrix(L, 4, where);
    for (size_t i = 0; i < cs_matrix_size(draws); i++) draws->data[i] = (double)draw_whole(random, low, high);
    return 1;
}

static int random_permutation(lua_State *L) {
    cs_random *random = cs_check_random(L, 1, "permutation", "self");
    int count = cs_check_size(L, 2, "permutation", "count");
    int *order = lua_newuserdatauv(L, count * sizeof *order, 0);
    double *out = cs_push_matrix(L, count, 1)->data;
    cs_random_permutation(random, count, order);
    for (int i = 0; i < count; i++) out[i] = order[i] + 1;
    return 1;
}

static int random_orthogonal(lua_State *L) {
    const char *where = "orthogonal";
    cs_random *random = cs_check_random(L, 1, where, "self");
    int rows = cs_check_size(L, 2, where, "rows");
    int cols = lua_isnoneornil(L, 3) ? rows : cs_check_size(L, 3, where, "cols");
    cs_check_status(
        L, where,
        cs_random_orthogonal(cs_scratch(), random, rows, cols, cs_push_matrix(L, rows, cols)->data));
    return 1;
}

int luaopen_costate_native_random(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"new", random_new},
        {"split", random_split},
        {"uniform", random_uniform},
        {"normal", random_normal},
        {"integer", random_integer},
        {"permutation", random_permutation},
        {"orthogonal", random_orthogonal},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    luaL_newmetatable(L, type_name);
    lua_setfield(L, -2, "metatable");
    return 1;
}
