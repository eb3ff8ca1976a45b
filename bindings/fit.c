/* The solvers behind `fit`. A problem is a table {n, response, ones, {inputs, target}, …}, as in fit/loss.h.
 */
#include <math.h>

#include "bindings/callback.h"
#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "fit/descent.h"
#include "fit/gram.h"
#include "fit/identity.h"
#include "fit/response.h"
#include "fit/span.h"
#include "linalg/dense.h"

static const char WHERE[] = "fit";

/* The matrix in a field, which the table keeps alive. */
static const cs_matrix *matrix_field(lua_State *L, int table, const char *name, int rows, int cols) {
    lua_getfield(L, table, name);
    const cs_matrix *matrix = cs_to_matrix(L, -1);
    if (!matrix || matrix->rows != rows || (cols >= 0 && matrix->cols != cols))
        cs_raise_mismatch(L, -1, WHERE, name, "a matrix of the problem's size");
    lua_pop(L, 1);
    return matrix;
}

/* Reads the problem at 1 and λ at 2. Pushes the memory of the pairs. */
static cs_fit_problem push_problem(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    cs_fit_problem problem = {.n = cs_size_field(L, 1, "n", 0),
                              .count = (int)lua_rawlen(L, 1),
                              .response = cs_boolean_field(L, 1, "response", false),
                              .lambda = cs_check_number(L, 2, WHERE, "lambda")};
    luaL_argcheck(L, problem.n > 0 && problem.count > 0, 1, "empty problem");
    if (cs_boolean_field(L, 1, "ones", false)) problem.ones = matrix_field(L, 1, "ones", problem.n, 1)->data;
    cs_fit_pair *pairs = lua_newuserdatauv(L, problem.count * sizeof *pairs, 0);
    for (int k = 0; k < problem.count; k++) {
        lua_rawgeti(L, 1, k + 1);
        const cs_matrix *inputs = matrix_field(L, -1, "inputs", problem.n, -1);
        int size = inputs->cols;
        luaL_argcheck(L, size >= 1 && size <= problem.n, 1, "inputs are not reduced");
        pairs[k] =
            (cs_fit_pair){size, inputs->data,
                          matrix_field(L, -1, "target", problem.response ? problem.n : size, size)->data};
        lua_pop(L, 1);
    }
    problem.pairs = pairs;
    return problem;
}

/* Pushes a copy of the matrix at `index`, or room for one if that is nil. */
static double *push_start(lua_State *L, int index, int rows, int cols) {
    if (lua_isnil(L, index)) return cs_push_matrix(L, rows, cols)->data;
    return cs_push_copy(L, rows, cols, cs_check_shape(L, index, WHERE, "start", rows, cols)->data)->data;
}

/* Returns the `count` values on top of the stack, and the certificate. */
static int certified(lua_State *L, int count, const cs_certificate *certificate) {
    lua_createtable(L, 0, 3);
    cs_set_number(L, "gap", certificate->gap);
    cs_set_integer(L, "iterations", certificate->iterations);
    cs_set_integer(L, "products", certificate->products);
    return count + 1;
}

/* The shared workspace never shrinks, so one as large as the data is freed on return. Pushes a slot. */
static cs_arena *push_workspace(lua_State *L, const cs_matrix *data) {
    enum { LARGEST_SHARED = 1 << 20 };
    if (cs_matrix_size(data) > LARGEST_SHARED) return cs_push_arena(L);
    lua_pushnil(L);
    return cs_scratch();
}

/* span(X) returns U, s, V and the rank. */
static int fit_span(lua_State *L) {
    const cs_matrix *X = cs_check_matrix(L, 1, WHERE, "X");
    cs_arena *arena = push_workspace(L, X);
    int k = X->rows < X->cols ? X->rows : X->cols, rank = 0;
    double *U = cs_push_matrix(L, X->rows, k)->data, *s = cs_push_matrix(L, k, 1)->data;
    double *V = cs_push_matrix(L, X->cols, k)->data;
    cs_check_status(L, WHERE, cs_fit_span(arena, X->rows, X->cols, X->data, U, s, V, &rank));
    lua_pushinteger(L, rank);
    return 4;
}

/* inner(A, B) is AᵀB, with no copy of A. B defaults to A. */
static int fit_inner(lua_State *L) {
    const cs_matrix *A = cs_check_matrix(L, 1, WHERE, "A");
    const cs_matrix *B = lua_isnoneornil(L, 2) ? A : cs_check_matrix(L, 2, WHERE, "B");
    luaL_argcheck(L, A->rows == B->rows, 2, "rows differ");
    double *out = cs_push_matrix(L, A->cols, B->cols)->data;
    if (A == B)
        cs_gram(true, A->cols, A->rows, 1, A->data, out);
    else
        cs_gemm(CS_TN, A->cols, B->cols, A->rows, 1, A->data, B->data, 0, out);
    return 1;
}

/* add_product(factor, X, U, A) is factor X + U A, with no other matrix of that size. */
static int fit_add_product(lua_State *L) {
    double factor = cs_check_number(L, 1, WHERE, "factor");
    const cs_matrix *U = cs_check_matrix(L, 3, WHERE, "U"), *A = cs_check_matrix(L, 4, WHERE, "A");
    luaL_argcheck(L, !lua_isnil(L, 2) && A->rows == U->cols, 4, "sizes differ");
    cs_gemm(CS_NN, U->rows, A->cols, U->cols, 1, U->data, A->data, factor,
            push_start(L, 2, U->rows, A->cols));
    return 1;
}

/* expand(U, core, outside) */
static int fit_expand(lua_State *L) {
    const cs_matrix *U = cs_check_matrix(L, 1, WHERE, "U");
    const cs_matrix *core = cs_check_shape(L, 2, WHERE, "core", U->cols, U->cols);
    double outside = cs_check_number(L, 3, WHERE, "outside"),
           *out = cs_push_matrix(L, U->rows, U->rows)->data;
    cs_check_status(L, WHERE,
                    cs_fit_expand(cs_scratch(), U->rows, U->cols, U->data, core->data, outside, out));
    return 1;
}

/* apply_cholesky(U, core, X) */
static int fit_apply_cholesky(lua_State *L) {
    const cs_matrix *U = cs_check_matrix(L, 1, WHERE, "U"), *X = cs_check_matrix(L, 3, WHERE, "X");
    const cs_matrix *core = cs_check_shape(L, 2, WHERE, "core", U->cols, U->cols);
    cs_arena *arena = push_workspace(L, U);
    double *out = push_start(L, 3, U->rows, X->cols);
    cs_check_status(L, WHERE,
                    cs_fit_apply_cholesky(arena, U->rows, U->cols, U->data, core->data, X->cols, out));
    return 1;
}

/* misfit(problem, lambda, Z) returns the data term and its gradient. A column holds the gains of a diagonal
 * Z. */
static int fit_misfit(lua_State *L) {
    bool diagonal = cs_check_matrix(L, 3, WHERE, "Z")->cols == 1;
    cs_fit_problem problem = push_problem(L);
    const cs_matrix *Z = cs_check_shape(L, 3, WHERE, "Z", problem.n, diagonal ? 1 : problem.n);
    double *gradient = cs_push_matrix(L, Z->rows, Z->cols)->data, misfit = 0;
    cs_zero(cs_matrix_size(Z), gradient);
    cs_check_status(L, WHERE, cs_fit_misfit(cs_scratch(), &problem, diagonal, Z->data, &misfit, gradient));
    lua_pushnumber(L, misfit);
    lua_insert(L, -2);
    return 2;
}

/* closed_form(problem, lambda) returns W, its balanced form and the certificate. */
static int fit_closed_form(lua_State *L) {
    cs_fit_problem problem = push_problem(L);
    double *W = cs_push_matrix(L, problem.n, problem.n)->data,
           *balanced = cs_push_matrix(L, problem.n, problem.n)->data;
    cs_certificate certificate;
    cs_check_status(L, "fit.closed_form",
                    cs_fit_closed_form(cs_scratch(), &problem, W, balanced, &certificate));
    return certified(L, 2, &certificate);
}

/* semidefinite(problem, lambda, start, progress) returns the W of a gram fit, or the Z of a response, and the
 * certificate. */
static int fit_semidefinite(lua_State *L) {
    lua_settop(L, 4);
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    cs_fit_problem problem = push_problem(L);
    double *W = push_start(L, 3, problem.n, problem.n);
    cs_certificate certificate;
    cs_status status = (problem.response ? cs_fit_response : cs_fit_gram)(
        cs_scratch(), &problem, !lua_isnil(L, 3), &progress.progress, W, &certificate);
    cs_check_callback(&progress.callback);
    cs_check_status(L, WHERE, status);
    return certified(L, 1, &certificate);
}

/* identity(problem, lambda, state, progress, prior) returns B, the state and the certificate. */
static int fit_identity(lua_State *L) {
    lua_settop(L, 5);
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    cs_fit_problem problem = push_problem(L);
    size_t size = cs_fit_identity_state_size(&problem);
    const cs_matrix *prior = cs_check_shape(L, 5, WHERE, "prior", problem.n, problem.n);
    luaL_argcheck(L, !problem.response && size <= INT_MAX, 1, "has no dual");
    double *B = cs_push_matrix(L, problem.n, problem.n)->data, *state = push_start(L, 3, (int)size, 1);
    cs_certificate certificate;
    cs_status status = cs_fit_identity(cs_scratch(), &problem, prior->data, !lua_isnil(L, 3), state,
                                       &progress.progress, B, &certificate);
    cs_check_callback(&progress.callback);
    cs_check_status(L, "fit.identity", status);
    return certified(L, 2, &certificate);
}

/* descend(problem, lambda, start, progress, {family, low, high, hidden, outside, max_iterations, polish})
 * returns the local minimum, or nothing if the cost overflows at that start. */
static int fit_descend(lua_State *L) {
    luaL_checktype(L, 5, LUA_TTABLE);
    cs_check_matrix(L, 3, WHERE, "start");
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    cs_fit_problem problem = push_problem(L);
    lua_getfield(L, 5, "family");
    const cs_family *family = cs_family_named(luaL_checkstring(L, -1));
    if (!family) cs_raise_mismatch(L, -1, WHERE, "family", "known");
    int cols = family->diagonal ? 1 : problem.n;
    cs_member member = {.arena = cs_scratch(),
                        .problem = &problem,
                        .family = family,
                        .low = cs_number_field(L, 5, "low", -INFINITY),
                        .high = cs_number_field(L, 5, "high", INFINITY),
                        .hidden = cs_size_field(L, 5, "hidden", 0),
                        .outside = cs_number_field(L, 5, "outside", 1)};
    cs_descent_options options = {cs_size_field(L, 5, "max_iterations", 1),
                                  cs_boolean_field(L, 5, "polish", false), &progress.progress};
    lua_newtable(L);
    member.Z = push_start(L, 3, problem.n, cols);
    lua_setfield(L, -2, "Z");
    cs_descent descent;
    cs_status status = cs_fit_descend(&member, &options, &descent);
    cs_check_callback(&progress.callback);
    if (status == CS_EOVERFLOW) return 0;
    cs_check_status(L, "fit.identity", status);
    cs_set_number(L, "outside", member.outside);
    cs_set_number(L, "cost", descent.cost);
    cs_set_number(L, "slope", descent.slope);
    cs_set_integer(L, "iterations", descent.iterations);
    cs_set_boolean(L, "unbounded", descent.unbounded);
    cs_set_boolean(L, "converged", descent.converged);
    return 1;
}

int luaopen_costate_native_fit(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"span", fit_span},
        {"misfit", fit_misfit},
        {"inner", fit_inner},
        {"add_product", fit_add_product},
        {"expand", fit_expand},
        {"apply_cholesky", fit_apply_cholesky},
        {"closed_form", fit_closed_form},
        {"semidefinite", fit_semidefinite},
        {"identity", fit_identity},
        {"descend", fit_descend},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
