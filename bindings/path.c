/* Integration in time. On failure each function returns nil, the time reached, and whether it overflowed. */
#include "flow/path.h"

#include "bindings/callback.h"
#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"

static const char where[] = "flow";

typedef struct {
    cs_callback callback;
    int d;
    double t, *A;
} lua_path;

static int call_at_time(lua_State *L) {
    const lua_path *path = lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushnumber(L, path->t);
    lua_call(L, 1, 1);
    cs_copy((size_t)path->d * path->d, cs_check_shape(L, 1, where, "weights", path->d, path->d)->data,
            path->A);
    return 1;
}

static cs_status weights_at(void *context, double t, double *A) {
    lua_path *path = context;
    path->t = t;
    path->A = A;
    return cs_run_callback(&path->callback, call_at_time, path);
}

static int push_failure(lua_State *L, cs_status status, double t) {
    if (!cs_gave_up(status)) cs_check_status(L, where, status);
    luaL_pushfail(L);
    lua_pushnumber(L, t);
    lua_pushboolean(L, status == CS_EOVERFLOW);
    return 3;
}

/* carry(from, to, tolerance, weights_at, state) returns the state at the end, and ∫|A_t|² dt. */
static int path_carry(lua_State *L) {
    double t = luaL_checknumber(L, 1), end = luaL_checknumber(L, 2), tolerance = luaL_checknumber(L, 3);
    const cs_matrix *start = cs_check_matrix(L, 5, where, "the state");
    size_t size = cs_matrix_size(start);
    lua_path context = {.callback = cs_push_callback(L, 4), .d = start->rows};
    double *state = cs_push_sized(L, (double)size + 1, 1)->data;
    cs_copy(size, start->data, state);
    state[size] = 0;
    /* The function may call back into costate, so the shared workspace is left to it. */
    cs_status status = cs_path_carry(cs_push_arena(L), &(cs_path){start->rows, &context, weights_at},
                                     start->cols, tolerance, &t, end, state);
    cs_check_callback(&context.callback);
    if (status != CS_OK) return push_failure(L, status, t);
    cs_push_copy(L, start->rows, start->cols, state);
    lua_pushnumber(L, state[size]);
    return 2;
}

/* coupled(from, to, tolerance, A, X) returns A and X at the end. */
static int path_coupled(lua_State *L) {
    double t = luaL_checknumber(L, 1), end = luaL_checknumber(L, 2), tolerance = luaL_checknumber(L, 3);
    const cs_matrix *A = cs_check_square(L, 4, where, "A");
    int d = A->rows;
    size_t size = cs_matrix_size(A);
    const cs_matrix *X = cs_check_shape(L, 5, where, "X", d, d);
    double *state = cs_push_matrix(L, d, 2 * d)->data;
    cs_copy(size, A->data, state);
    cs_copy(size, X->data, state + size);
    cs_status status = cs_coupled_flow(cs_scratch(), d, tolerance, &t, end, state);
    if (status != CS_OK) return push_failure(L, status, t);
    cs_push_copy(L, d, d, state);
    cs_push_copy(L, d, d, state + size);
    return 2;
}

int luaopen_costate_native_path(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"carry", path_carry}, {"coupled", path_coupled}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
