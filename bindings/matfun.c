#include "bindings/error.h"
#include "bindings/matrix.h"
#include "bindings/workspace.h"
#include "matfun/expm.h"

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

int luaopen_costate_native_matfun(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"expm", matfun_expm}, {"expm_frechet", matfun_expm_frechet}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
