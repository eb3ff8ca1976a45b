#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "matfun/expm.h"
#include "matfun/logm.h"
#include "matfun/sqrtm.h"

#define UNPAIRED "does not come in pairs (of equal Jordan blocks)"

static int matfun_expm(lua_State *L) {
    const cs_matrix *a = cs_check_square(L, 1, "expm", "A");
    cs_status status = cs_expm(cs_scratch(), a->rows, a->data, cs_push_matrix(L, a->rows, a->rows)->data);
    if (status == CS_ENONFINITE) cs_check_finite(L, a, "expm", "A");
    cs_check_status(L, "expm", status);
    return 1;
}

static int matfun_expm_frechet(lua_State *L) {
    const char *where = "expm_frechet";
    const cs_matrix *a = cs_check_square(L, 1, where, "A");
    int n = a->rows;
    const cs_matrix *e = cs_check_shape(L, 2, where, "E", n, n);
    double *derivative = cs_push_matrix(L, n, n)->data, *value = cs_push_matrix(L, n, n)->data;
    cs_status status = cs_expm_frechet(cs_scratch(), n, a->data, e->data, derivative, value);
    if (status == CS_ENONFINITE) {
        cs_check_finite(L, a, where, "A");
        cs_check_finite(L, e, where, "E");
    }
    cs_check_status(L, where, status);
    return 2;
}

/* The branch at index 2, or the list of them, which costate.matfun has checked. null if there is none. */
static const int *push_branches(lua_State *L, int *count) {
    *count = lua_istable(L, 2) ? (int)lua_rawlen(L, 2) : CS_EVERY_PLANE;
    if (lua_isnil(L, 2)) return nullptr;
    int *branches = lua_newuserdatauv(L, (*count > 0 ? *count : 1) * sizeof *branches, 0);
    branches[0] = (int)lua_tointeger(L, 2);
    for (int i = 0; i < *count; i++) {
        lua_rawgeti(L, 2, i + 1);
        branches[i] = (int)lua_tointeger(L, -1);
        lua_pop(L, 1);
    }
    return branches;
}

static void raise_misfit(lua_State *L, const cs_logm_fault *fault, int count) {
    if (fault->coupled)
        cs_raise(L, "logm: branch must be the same for rotation planes that share a Jordan block of A");
    if (fault->planes == 0)
        cs_raise(L, "logm: branch must be 0, because A has no rotation plane: no complex eigenvalues, and no "
                    "pair of equal real ones with equal Jordan blocks");
    cs_raise(L, "logm: branch must list one number per rotation plane, but lists %d, and A has %d", count,
             fault->planes);
}

static int matfun_logm(lua_State *L) {
    lua_settop(L, 2);
    const cs_matrix *a = cs_check_square(L, 1, "logm", "A");
    int n = a->rows, count;
    const int *branches = push_branches(L, &count);
    cs_logm_fault fault;
    cs_status status =
        cs_logm_explained(cs_scratch(), n, a->data, branches, count, cs_push_matrix(L, n, n)->data, &fault);
    if (status == CS_ENONFINITE) cs_check_finite(L, a, "logm", "A");
    if (status == CS_EDOMAIN) raise_misfit(L, &fault, count);
    if (status == CS_ESINGULAR)
        cs_raise(L, "logm: A is singular to working precision, so it has no logarithm");
    if (status == CS_ENOREAL)
        cs_raise(L, "logm: A has no real logarithm: its negative eigenvalue %.6g " UNPAIRED,
                 fault.eigenvalue);
    cs_check_status(L, "logm", status);
    return 1;
}

static int matfun_sqrtm(lua_State *L) {
    const cs_matrix *a = cs_check_square(L, 1, "sqrtm", "A");
    int n = a->rows, parts = lua_toboolean(L, 2) ? 2 : 1;
    double *real = cs_push_matrix(L, n, n)->data, culprit = 0;
    double *imaginary = parts == 2 ? cs_push_matrix(L, n, n)->data : nullptr;
    cs_status status = cs_sqrtm(cs_scratch(), n, a->data, real, imaginary, &culprit);
    if (status == CS_ENONFINITE) cs_check_finite(L, a, "sqrtm", "A");
    if (status == CS_ESINGULAR)
        cs_raise(L,
                 "sqrtm: to working precision A has a nilpotent part, so no real square root is a "
                 "polynomial in A, nor any complex one. It may have other roots, which sqrtm does not seek");
    if (status == CS_ENOREAL)
        cs_raise(L,
                 "sqrtm: A has no real square root: its negative eigenvalue %.6g " UNPAIRED
                 "; {complex = true} returns the real and imaginary parts of a complex one",
                 culprit);
    cs_check_status(L, "sqrtm", status);
    return parts;
}

int luaopen_costate_native_matfun(lua_State *L) {
    static const luaL_Reg functions[] = {{"expm", matfun_expm},
                                         {"expm_frechet", matfun_expm_frechet},
                                         {"logm", matfun_logm},
                                         {"sqrtm", matfun_sqrtm},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
