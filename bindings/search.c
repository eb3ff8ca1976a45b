/* Searches for critical points: the cheapest, and all of them. */
#include <math.h>

#include "bindings/callback.h"
#include "bindings/critical.h"
#include "bindings/fields.h"
#include "bindings/problem.h"
#include "bindings/workspace.h"
#include "critical/atlas.h"
#include "critical/minimum.h"
#include "linalg/blas.h"
#include "linalg/dense.h"

static uint64_t seed_field(lua_State *L, int table) {
    lua_getfield(L, table, "seed");
    uint64_t seed = luaL_optinteger(L, -1, 1);
    lua_pop(L, 1);
    return seed;
}

/* minimum(net, {starts, seed}, progress) returns nothing if no descent converges. */
static int search_minimum(lua_State *L) {
    lua_settop(L, 3);
    cs_lua_progress progress;
    cs_push_progress(L, 3, &progress);
    cs_minimum_options options = {cs_size_field(L, 2, "starts", 0), seed_field(L, 2), &progress.progress};
    cs_problem problem = cs_push_problem(L, 1);
    int d = problem.d;
    cs_point best = {.X = cs_push_matrix(L, d, d)->data, .F = cs_push_matrix(L, d, d)->data};
    cs_status status = cs_find_minimum(cs_scratch(), &problem, &options, &best);
    cs_check_callback(&progress.callback);
    if (status == CS_ENOCONVERGE) return 0;
    cs_check_status(L, "critical.minimum", status);
    cs_push_point(L, &problem, &best);
    return 1;
}

/* descend(net, C, settle) returns nothing if it does not converge. */
static int search_descend(lua_State *L) {
    bool settle = lua_toboolean(L, 3);
    cs_problem problem = cs_push_problem(L, 1);
    cs_point point = {.X = cs_push_unit_time(L, 2, &problem),
                      .F = cs_push_matrix(L, problem.d, problem.d)->data};
    cs_status status = cs_point_descend(cs_scratch(), &problem, settle, &point);
    if (cs_gave_up(status)) return 0;
    cs_check_status(L, "critical.minimum", status);
    cs_push_point(L, &problem, &point);
    return 1;
}

/* Pushes the X of a list of C, side by side. */
static const cs_matrix *push_known(lua_State *L, int list, const cs_problem *problem) {
    luaL_checktype(L, list, LUA_TTABLE);
    int size = problem->d * problem->d;
    cs_matrix *known = cs_push_matrix(L, size, (int)lua_rawlen(L, list));
    for (int k = 0; k < known->cols; k++) {
        lua_rawgeti(L, list, k + 1);
        cs_copy(size, cs_push_unit_time(L, -1, problem), known->data + (size_t)k * size);
        lua_pop(L, 2);
    }
    return known;
}

/* atlas(net, known, {max_merit, max_norm, effort, max_points, jobs, seed}, progress) returns the points, each
 * with the dimension of its family, and whether it stopped at max_points. */
static int search_atlas(lua_State *L) {
    const char *where = "critical.atlas";
    lua_settop(L, 4);
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    cs_atlas_options options = {
        .max_merit = cs_number_field(L, 3, "max_merit", INFINITY),
        .max_norm = cs_number_field(L, 3, "max_norm", INFINITY),
        .effort = cs_number_field(L, 3, "effort", 1),
        .max_points = cs_size_field(L, 3, "max_points", 1),
        .workers = cs_size_field(L, 3, "jobs", 0),
        .seed = seed_field(L, 3),
        .progress = &progress.progress,
    };
    cs_problem problem = cs_push_problem(L, 1);
    const cs_matrix *known = push_known(L, 2, &problem);
    cs_arena *store = cs_push_arena(L);
    cs_atlas atlas;
    int threads = cs_blas_threads();
    cs_blas_set_threads(1);
    cs_status status =
        cs_atlas_search(cs_scratch(), store, &problem, known->cols, known->data, &options, &atlas);
    cs_blas_set_threads(threads);
    cs_check_callback(&progress.callback);
    cs_check_status(L, where, status);

    lua_createtable(L, atlas.catalogue.count, 0);
    int position = atlas.catalogue.count;
    for (const cs_entry *entry = atlas.catalogue.latest; entry; entry = entry->next) {
        int dimension;
        cs_check_status(L, where,
                        cs_family_dimension(cs_scratch(), &atlas.symmetry, entry->point.X, 1e-6, &dimension));
        cs_push_point(L, &problem, &entry->point);
        cs_set_integer(L, "_dimension", dimension);
        lua_rawseti(L, -2, position--);
    }
    lua_pushboolean(L, atlas.overflowed);
    return 2;
}

int luaopen_costate_native_search(lua_State *L) {
    static const luaL_Reg functions[] = {{"minimum", search_minimum},
                                         {"descend", search_descend},
                                         {"atlas", search_atlas},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
