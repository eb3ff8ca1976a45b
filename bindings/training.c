/* Optimizers of a network's weights, which they change in place, and the curvature where they end. */
#include <limits.h>

#include "bindings/callback.h"
#include "bindings/fields.h"
#include "bindings/network.h"
#include "bindings/random.h"
#include "bindings/workspace.h"
#include "flow/descent.h"
#include "flow/landscape.h"

static const char where[] = "flow.train";

/* null if the field is nil. The matrix stays on the stack. */
static double *push_optional(lua_State *L, int table, const char *name, int rows, int cols) {
    if (lua_getfield(L, table, name) == LUA_TNIL) return nullptr;
    return cs_check_shape(L, -1, where, name, rows, cols)->data;
}

static cs_source push_source(lua_State *L, int index, const cs_network *network) {
    static const char *const kinds[] = {"whole", "in order", "resample", "normal", nullptr};
    luaL_checktype(L, index, LUA_TTABLE);
    cs_source source = {.kind = cs_choice_field(L, index, "kind", kinds)};
    if (source.kind == CS_NORMAL) {
        source.R = cs_push_matrix_field(L, index, "R", network->d, network->d)->data;
        source.factor = push_optional(L, index, "factor", network->d, network->d);
        source.noise = cs_number_field(L, index, "noise", 0);
    } else
        source.samples = cs_push_samples(L, index, network);
    if (source.kind == CS_NORMAL || source.kind == CS_RESAMPLE) {
        lua_getfield(L, index, "random");
        source.random = cs_check_random(L, -1, where, "random");
    }
    return source;
}

/* descend(model, weights, source, state, step, count, rate, slope), where the rate may be a column of them.
 * Returns the step reached, and unless it diverged there, the sum of the batches' data costs. */
static int training_descend(lua_State *L) {
    static const char *const optimizers[] = {"sgd", "momentum", "adam", nullptr};
    lua_settop(L, 8);
    cs_network network = cs_check_network(L, 1);
    int rows = (int)cs_layer_size(&network), count = cs_check_size(L, 6, where, "count");
    cs_source source = push_source(L, 3, &network);
    luaL_checktype(L, 4, LUA_TTABLE);
    cs_descent descent = {.optimizer = cs_choice_field(L, 4, "optimizer", optimizers),
                          .batch = cs_size_field(L, 4, "batch", 1),
                          .momentum = cs_number_field(L, 4, "momentum", 0),
                          .ceiling = cs_number_field(L, 4, "ceiling", 0),
                          .weights = cs_check_weights(L, 2, &network),
                          .step = luaL_checkinteger(L, 5)};
    if (descent.optimizer != CS_SGD)
        descent.velocity = cs_push_matrix_field(L, 4, "velocity", rows, network.layers)->data;
    if (descent.optimizer == CS_ADAM)
        descent.variance = cs_push_matrix_field(L, 4, "variance", rows, network.layers)->data;
    if (descent.batch == 0 || descent.batch > INT_MAX / 2 / network.d) cs_check_status(L, where, CS_EDOMAIN);
    const double *rates = lua_isnumber(L, 7) ? nullptr : cs_check_shape(L, 7, where, "rates", count, 1)->data;
    cs_status status = cs_descend(cs_scratch(), &network, &source, &descent, count, rates, lua_tonumber(L, 7),
                                  lua_tonumber(L, 8));
    lua_pushinteger(L, descent.step);
    if (status == CS_EDIVERGED) return 1;
    cs_check_status(L, where, status);
    lua_pushnumber(L, descent.data_costs);
    return 2;
}

/* The first three arguments: model, weights and samples. */
static cs_landscape push_landscape(lua_State *L, cs_network *network, cs_samples *samples) {
    *network = cs_check_network(L, 1);
    *samples = cs_push_samples(L, 3, network);
    return (cs_landscape){network, samples, cs_check_weights(L, 2, network)};
}

static int call_with_cost(lua_State *L) {
    double cost = *(const double *)lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushnumber(L, cost);
    lua_call(L, 1, 1);
    return 1;
}

static cs_status observe(void *context, double cost, bool *stop) {
    cs_callback *callback = context;
    CS_TRY(cs_run_callback(callback, call_with_cost, &cost));
    *stop = lua_toboolean(callback->L, callback->slot);
    return CS_OK;
}

/* minimize(model, weights, samples, {iterations, tolerance, first_step}, function(cost) return stop end) */
static int training_minimize(lua_State *L) {
    lua_settop(L, 5);
    cs_network network;
    cs_samples samples;
    cs_landscape landscape = push_landscape(L, &network, &samples);
    cs_callback callback = cs_push_callback(L, 5);
    cs_minimize_options options = {cs_size_field(L, 4, "iterations", 1),
                                   cs_number_field(L, 4, "tolerance", 0),
                                   cs_number_field(L, 4, "first_step", 1), &callback, observe};
    cs_status status = cs_landscape_minimize(cs_push_arena(L), &landscape, &options);
    cs_check_callback(&callback);
    cs_check_status(L, where, status);
    return 0;
}

/* newton(model, weights, samples, iterations) gets as far as it can. */
static int training_newton(lua_State *L) {
    int iterations = cs_check_size(L, 4, "polish", "iterations");
    cs_network network;
    cs_samples samples;
    cs_landscape landscape = push_landscape(L, &network, &samples);
    cs_status status = cs_landscape_newton(cs_scratch(), &landscape, iterations);
    cs_check_status(L, "polish", status == CS_ENOCONVERGE ? CS_OK : status);
    return 0;
}

/* spectrum(model, weights, samples, count, progress) returns {index, nullity, eigenvalues} and the vectors.
 */
static int training_spectrum(lua_State *L) {
    lua_settop(L, 5);
    cs_lua_progress progress;
    cs_push_progress(L, 5, &progress);
    cs_spectrum_options options = {.wanted = cs_check_size(L, 4, "stability", "count"),
                                   .want_vectors = true,
                                   .progress = &progress.progress};
    cs_network network;
    cs_samples samples;
    cs_landscape landscape = push_landscape(L, &network, &samples);
    cs_spectrum spectrum;
    cs_status status = cs_landscape_spectrum(cs_push_arena(L), &landscape, options, &spectrum);
    cs_check_callback(&progress.callback);
    cs_check_status(L, "stability", status);

    lua_newtable(L);
    cs_set_matrix(L, "eigenvalues", spectrum.count, 1, spectrum.values);
    cs_set_integer(L, "nullity", spectrum.nullity);
    cs_set_integer(L, "index", spectrum.index);
    lua_createtable(L, spectrum.count, 0);
    for (int k = 0; k < spectrum.count; k++) {
        cs_push_copy(L, (int)cs_layer_size(&network), network.layers,
                     spectrum.vectors + k * cs_network_size(&network));
        lua_rawseti(L, -2, k + 1);
    }
    return 2;
}

int luaopen_costate_native_training(lua_State *L) {
    static const luaL_Reg functions[] = {{"descend", training_descend},
                                         {"minimize", training_minimize},
                                         {"newton", training_newton},
                                         {"spectrum", training_spectrum},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
