/* Branches of critical points. Each function takes a family first: {net, kind, low, high, problem_at}.
 * A node is a (d² + 1) × 2 matrix: y, and the tangent. */
#include <math.h>

#include "bindings/callback.h"
#include "bindings/critical.h"
#include "bindings/fields.h"
#include "bindings/problem.h"
#include "bindings/workspace.h"
#include "critical/trace.h"
#include "linalg/dense.h"

static const char where[] = "critical.trace";

typedef struct {
    cs_callback callback;
    cs_family_curve curve;
    cs_arena *arena; /* owned by this call */
    int size;        /* of y */
    double parameter;
    cs_problem problem;
} lua_family;

static int call_problem_at(lua_State *L) {
    lua_family *family = lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushnumber(L, family->parameter);
    lua_call(L, 1, 1);
    family->problem = cs_push_problem(L, 1);
    if (family->problem.d * family->problem.d + 1 != family->size)
        cs_raise(L, "%s: the problem changes its size along the family", where);
    lua_settop(L, 1);
    return 1;
}

static cs_status problem_at(void *context, double parameter, cs_problem *problem) {
    lua_family *family = context;
    family->parameter = parameter;
    CS_TRY(cs_run_callback(&family->callback, call_problem_at, family));
    *problem = family->problem;
    return CS_OK;
}

static void check_status(lua_State *L, const lua_family *family, cs_status status) {
    cs_check_callback(&family->callback);
    cs_check_status(L, where, status);
}

static void push_family(lua_State *L, lua_family *out) {
    static const char *const kinds[] = {
        [CS_LOG_LAMBDA] = "lambda", [CS_LOG_T] = "T", [CS_CUSTOM] = "custom", nullptr};
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_getfield(L, 1, "problem_at");
    out->callback = cs_push_callback(L, -1);
    cs_family family = {.low = cs_number_field(L, 1, "low", 0),
                        .high = cs_number_field(L, 1, "high", 0),
                        .custom = problem_at,
                        .context = out};
    lua_getfield(L, 1, "kind");
    family.kind = luaL_checkoption(L, -1, nullptr, kinds);
    lua_getfield(L, 1, "net");
    family.base = cs_push_problem(L, -1);
    out->size = family.base.d * family.base.d + 1;
    out->arena = cs_push_arena(L);
    check_status(L, out, cs_family_curve_init(out->arena, &family, &out->curve));
}

static cs_node check_node(lua_State *L, int index, const lua_family *family) {
    double *y = cs_check_shape(L, index, where, "node", family->size, 2)->data;
    return (cs_node){.y = y, .tangent = y + family->size};
}

static void push_branch_point(lua_State *L, lua_family *family, const cs_branch_point *point) {
    static const char *const kinds[] = {[CS_FOLD] = "fold", [CS_BIFURCATION] = "bifurcation"};
    double parameter = point->point.X[family->size - 1];
    check_status(L, family, cs_family_curve_set(&family->curve, cs_scratch(), parameter));
    cs_push_point(L, &family->curve.equation.problem, &point->point);
    cs_set_number(L, "parameter", parameter);
    if (point->kind != CS_REGULAR) cs_set_string(L, "kind", kinds[point->kind]);
    if (point->kind == CS_BIFURCATION) cs_set_integer(L, "multiplicity", point->multiplicity);
    double *node = cs_push_matrix(L, family->size, 2)->data;
    cs_copy(family->size, point->point.X, node);
    cs_copy(family->size, point->tangent, node + family->size);
    lua_setfield(L, -2, "_node");
}

/* leg(family, node, options, progress) returns the points and the reason for stopping, or nothing if it
 * cannot start. */
static int branch_leg(lua_State *L) {
    static const char *const stops[] = {
        [CS_REACHED_LOW] = "low",        [CS_REACHED_HIGH] = "high",  [CS_CLOSED] = "closed",
        [CS_JOINED] = "joined",          [CS_OVER_COST] = "max_cost", [CS_OVER_NORM] = "max_norm",
        [CS_OUT_OF_STEPS] = "max_steps", [CS_STALLED] = "stalled",
    };
    lua_settop(L, 4);
    cs_lua_progress progress;
    cs_push_progress(L, 4, &progress);
    lua_family family;
    push_family(L, &family);
    cs_node start = check_node(L, 2, &family);
    cs_trace_options options = {
        .max_steps = cs_size_field(L, 3, "max_steps", 1),
        .longest_step = cs_number_field(L, 3, "step", 1),
        .max_cost = cs_number_field(L, 3, "max_cost", INFINITY),
        .max_norm = cs_number_field(L, 3, "max_norm", INFINITY),
        .find_bifurcations = cs_boolean_field(L, 3, "bifurcations", false),
        .progress = &progress.progress,
    };
    cs_leg leg;
    cs_status status =
        cs_trace_leg(cs_scratch(), family.arena, &family.curve, start.y, start.tangent, &options, &leg);
    cs_check_callback(&progress.callback);
    if (status == CS_ENOCONVERGE && !leg.first) return 0;
    check_status(L, &family, status);

    lua_newtable(L);
    lua_Integer count = 0;
    for (const cs_branch_point *point = leg.first; point; point = point->next) {
        push_branch_point(L, &family, point);
        lua_rawseti(L, -2, ++count);
    }
    lua_pushstring(L, stops[leg.stop]);
    return 2;
}

/* between(family, node, next_node, parameter) returns X there. */
static int branch_between(lua_State *L) {
    double parameter = cs_check_number(L, 4, where, "parameter");
    lua_family family;
    push_family(L, &family);
    cs_node a = check_node(L, 2, &family), b = check_node(L, 3, &family);
    double *y = cs_push_matrix(L, family.size, 1)->data;
    check_status(L, &family, cs_branch_at(cs_scratch(), &family.curve, &a, &b, parameter, y));
    cs_push_copy(L, family.curve.family.base.d, family.curve.family.base.d, y);
    return 1;
}

/* directions(family, node, count) returns them as columns. */
static int branch_directions(lua_State *L) {
    int count = cs_check_size(L, 3, where, "count");
    lua_family family;
    push_family(L, &family);
    cs_node node = check_node(L, 2, &family);
    if (count > family.size) count = family.size;
    double *directions = cs_push_matrix(L, family.size, count)->data;
    check_status(L, &family, cs_branch_directions(cs_scratch(), &family.curve, &node, count, directions));
    return 1;
}

int luaopen_costate_native_branch(lua_State *L) {
    static const luaL_Reg functions[] = {{"leg", branch_leg},
                                         {"between", branch_between},
                                         {"directions", branch_directions},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
