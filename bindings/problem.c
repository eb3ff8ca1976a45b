#include "bindings/problem.h"

#include <math.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "linalg/dense.h"
#include "linalg/factor.h"

cs_problem cs_push_problem(lua_State *L, int index) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    cs_problem problem = {.T = cs_number_field(L, index, "T", 1),
                          .noise = cs_number_field(L, index, "noise", 0)};
    problem.lambda = lua_getfield(L, index, "lambda") == LUA_TNUMBER ? lua_tonumber(L, -1) : 0;
    lua_pop(L, 1);
    lua_getfield(L, index, "R");
    const cs_matrix *R = cs_check_square(L, -1, "flow.problem", "R");
    cs_check_finite(L, R, "flow.problem", "R");
    problem.d = R->rows;
    problem.R = R->data;
    const cs_matrix *Sigma = cs_push_matrix_field(L, index, "Sigma", problem.d, problem.d);
    cs_check_finite(L, Sigma, "flow.problem", "Sigma");
    problem.Sigma = Sigma->data;
    if (problem.d == 0 || !(problem.T > 0 && problem.lambda >= 0 && isfinite(problem.lambda / problem.T)))
        cs_check_status(L, "flow.problem", CS_EDOMAIN);
    return problem;
}

/* second_moment(Sigma) returns an exactly symmetric copy, or nil and "symmetric" or "positive definite". */
static int problem_second_moment(lua_State *L) {
    const cs_matrix *Sigma = cs_check_square(L, 1, "flow.problem", "Sigma");
    int d = Sigma->rows;
    double *factor = cs_push_copy(L, d, d, Sigma->data)->data;
    const char *fault = cs_is_symmetric(d, factor) ? nullptr : "symmetric";
    if (!fault && cs_cholesky(d, factor) != CS_OK) fault = "positive definite";
    /* A pivot that is all rounding error means a singular matrix that happened to pass. */
    for (size_t i = 0; !fault && i < (size_t)d * d; i += d + 1)
        if (factor[i] * factor[i] <= 1e-15 * d * Sigma->data[i]) fault = "positive definite";
    if (fault) {
        luaL_pushfail(L);
        lua_pushstring(L, fault);
        return 2;
    }
    cs_symmetrize(d, cs_push_copy(L, d, d, Sigma->data)->data);
    return 1;
}

/* determinant_sign(R), safe from overflow and underflow, is 0 for an R that is singular to working precision.
 */
static int problem_determinant_sign(lua_State *L) {
    const cs_matrix *R = cs_check_square(L, 1, "flow.problem", "R");
    double fraction = 0, unused;
    int exponent;
    cs_status status = cs_solve(cs_scratch(), R->rows, R->data, 0, &unused);
    if (status == CS_OK) status = cs_determinant(cs_scratch(), R->rows, R->data, &fraction, &exponent);
    cs_check_status(L, "flow.problem", status == CS_ESINGULAR ? CS_OK : status);
    lua_pushinteger(L, (fraction > 0) - (fraction < 0));
    return 1;
}

int luaopen_costate_native_problem(lua_State *L) {
    static const luaL_Reg functions[] = {{"second_moment", problem_second_moment},
                                         {"determinant_sign", problem_determinant_sign},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
