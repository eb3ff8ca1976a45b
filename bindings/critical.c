/* Single critical points, and their stability. */
#include "bindings/critical.h"

#include <math.h>

#include "bindings/callback.h"
#include "bindings/fields.h"
#include "bindings/problem.h"
#include "bindings/workspace.h"
#include "critical/hessian.h"
#include "critical/symmetry.h"
#include "linalg/dense.h"

double *cs_push_unit_time(lua_State *L, int index, const cs_problem *problem) {
    const cs_matrix *C = cs_check_shape(L, index, "critical", "C", problem->d, problem->d);
    cs_check_finite(L, C, "critical", "C");
    double *X = cs_push_copy(L, C->rows, C->cols, C->data)->data;
    cs_scale(cs_matrix_size(C), problem->T, X);
    return X;
}

void cs_push_point(lua_State *L, const cs_problem *problem, const cs_point *point) {
    enum { FIELDS = 8 };
    int d = problem->d;
    lua_createtable(L, 0, FIELDS);
    cs_scale((size_t)d * d, 1 / problem->T, cs_set_matrix(L, "C", d, d, point->X)->data);
    cs_set_matrix(L, "F", d, d, point->F);
    cs_set_number(L, "cost", point->cost);
    cs_set_number(L, "residual", point->residual);
}

/* Pushes a column of the Hessian's eigenvalues. */
static void push_eigenvalues(lua_State *L, const cs_problem *problem, int count, const double *values) {
    cs_scale(count, problem->lambda > 0 ? problem->T : 1, cs_push_copy(L, count, 1, values)->data);
}

static cs_status solve(cs_arena *arena, const cs_problem *problem, int max_iterations, cs_point *point) {
    CS_ARENA_SCOPE(arena);
    cs_equation equation;
    CS_TRY(cs_equation_init(arena, problem, &equation));
    return cs_point_solve(arena, &equation, max_iterations, point);
}

/* solve(net, guess, max_iterations) returns the point, or nil, the iterations and the residual. */
static int critical_solve(lua_State *L) {
    int max_iterations = cs_check_size(L, 3, "critical.solve", "max_iterations");
    cs_problem problem = cs_push_problem(L, 1);
    cs_point point = {.X = cs_push_unit_time(L, 2, &problem),
                      .F = cs_push_matrix(L, problem.d, problem.d)->data};
    cs_status status = solve(cs_scratch(), &problem, max_iterations, &point);
    if (cs_gave_up(status)) {
        luaL_pushfail(L);
        lua_pushinteger(L, point.iterations);
        lua_pushnumber(L, point.residual);
        return 3;
    }
    cs_check_status(L, "critical.solve", status);
    cs_push_point(L, &problem, &point);
    return 1;
}

static int critical_is_constant(lua_State *L) {
    const cs_matrix *C = cs_check_square(L, 1, "critical", "C");
    lua_pushboolean(L, cs_point_is_constant(C->rows, C->data));
    return 1;
}

/* stability(net, C, {count, directions, extra_nodes}, progress) */
static int critical_stability(lua_State *L) {
    lua_settop(L, 4);
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    cs_stability_options options = {cs_size_field(L, 3, "count", 1),
                                    cs_boolean_field(L, 3, "directions", false),
                                    cs_size_field(L, 3, "extra_nodes", 0), &progress.progress};
    cs_problem problem = cs_push_problem(L, 1);
    const double *X = cs_push_unit_time(L, 2, &problem);
    cs_stability stability;
    cs_status status = cs_point_stability(cs_push_arena(L), &problem, X, &options, &stability);
    cs_check_callback(&progress.callback);
    cs_check_status(L, "stability", status);

    const cs_spectrum *spectrum = &stability.spectrum;
    lua_newtable(L);
    cs_set_integer(L, "index", spectrum->index);
    cs_set_integer(L, "nullity", spectrum->nullity);
    push_eigenvalues(L, &problem, spectrum->count, spectrum->values);
    lua_setfield(L, -2, "eigenvalues");
    size_t length = (size_t)problem.d * problem.d * stability.nodes;
    for (int k = 0; spectrum->vectors && k < spectrum->count; k++) {
        cs_push_copy(L, problem.d * problem.d, stability.nodes, spectrum->vectors + k * length);
        lua_rawseti(L, -2, k + 1);
    }
    return 1;
}

/* direction(net, C, vector, t) */
static int critical_direction(lua_State *L) {
    const cs_matrix *vector = cs_check_matrix(L, 3, "direction", "vector");
    double t = cs_check_number(L, 4, "direction", "t");
    cs_problem problem = cs_push_problem(L, 1);
    int d = problem.d;
    cs_check_shape(L, 3, "direction", "vector", d * d, vector->cols);
    const double *X = cs_push_unit_time(L, 2, &problem);
    double *out = cs_push_matrix(L, d, d)->data;
    cs_check_status(L, "direction",
                    cs_direction_at(cs_scratch(), d, X, vector->cols, vector->data, t / problem.T, out));
    cs_scale((size_t)d * d, 1 / sqrt(problem.T), out);
    return 1;
}

static cs_status same_point(cs_arena *arena, const cs_problem *problem, const double *X, const double *Y,
                            double tolerance, bool *same) {
    CS_ARENA_SCOPE(arena);
    cs_symmetry symmetry;
    CS_TRY(cs_symmetry_find(arena, problem, 1, &symmetry));
    double scale = 1 + cs_norm((size_t)problem->d * problem->d, X);
    return cs_same_family(arena, &symmetry, X, Y, tolerance * scale, same);
}

/* same(net, C, other_C, relative_tolerance): whether they are one point, or members of one family. */
static int critical_same(lua_State *L) {
    double tolerance = cs_check_number(L, 4, "critical", "tolerance");
    cs_problem problem = cs_push_problem(L, 1);
    const double *X = cs_push_unit_time(L, 2, &problem), *Y = cs_push_unit_time(L, 3, &problem);
    bool same = false;
    cs_check_status(L, "critical", same_point(cs_scratch(), &problem, X, Y, tolerance, &same));
    lua_pushboolean(L, same);
    return 1;
}

int luaopen_costate_native_critical(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"solve", critical_solve},         {"is_constant", critical_is_constant},
        {"stability", critical_stability}, {"direction", critical_direction},
        {"same", critical_same},           {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
