/* Passes through a network of layers. Each takes the model and its weights first, and gives nil on overflow.
 */
#include "bindings/network.h"

#include <limits.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "flow/stages.h"
#include "linalg/dense.h"

static const char where[] = "flow";

int cs_choice_field(lua_State *L, int table, const char *name, const char *const *names) {
    lua_getfield(L, table, name);
    int choice = luaL_checkoption(L, -1, nullptr, names);
    lua_pop(L, 1);
    return choice;
}

cs_network cs_check_network(lua_State *L, int index) {
    static const char *const schemes[] = {"exact", "euler", "rk4", nullptr};
    static const char *const activations[] = {"linear", "tanh", "relu", "softplus", nullptr};
    luaL_checktype(L, index, LUA_TTABLE);
    cs_network network = {cs_size_field(L, index, "d", 0),
                          cs_size_field(L, index, "layers", 0),
                          cs_number_field(L, index, "T", 1),
                          cs_number_field(L, index, "lambda", 0),
                          cs_choice_field(L, index, "scheme", schemes),
                          cs_choice_field(L, index, "activation", activations),
                          cs_boolean_field(L, index, "bias", false)};
    double size = (double)network.d * (network.d + 1.0) * network.layers;
    if (size == 0 || size > INT_MAX) cs_check_status(L, where, CS_EDOMAIN);
    return network;
}

double *cs_check_weights(lua_State *L, int index, const cs_network *network) {
    return cs_check_shape(L, index, where, "weights", (int)cs_layer_size(network), network->layers)->data;
}

static const cs_matrix *check_inputs(lua_State *L, int index, const cs_network *network) {
    const cs_matrix *X = cs_check_matrix(L, index, where, "X");
    return cs_check_shape(L, index, where, "X", network->d, X->cols > 0 ? X->cols : 1);
}

cs_samples cs_push_samples(lua_State *L, int index, const cs_network *network) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    lua_getfield(L, index, "X");
    const cs_matrix *X = check_inputs(L, lua_gettop(L), network);
    const cs_matrix *Z = cs_push_matrix_field(L, index, "Z", X->rows, X->cols);
    return (cs_samples){X->cols, X->data, Z->data, cs_number_field(L, index, "floor", 0)};
}

static int results_unless_overflow(lua_State *L, cs_status status, int count) {
    if (status == CS_EOVERFLOW) return 0;
    cs_check_status(L, where, status);
    return count;
}

/* cost(model, weights, samples, with_gradient) returns the cost, and the gradient if asked. */
static int network_cost(lua_State *L) {
    bool with_gradient = lua_toboolean(L, 4);
    cs_network network = cs_check_network(L, 1);
    const double *weights = cs_check_weights(L, 2, &network);
    cs_samples samples = cs_push_samples(L, 3, &network);
    double *gradient =
        with_gradient ? cs_push_matrix(L, (int)cs_layer_size(&network), network.layers)->data : nullptr;
    double cost = 0;
    cs_status status = cs_network_cost(cs_scratch(), &network, weights, &samples, &cost, gradient);
    lua_pushnumber(L, cost);
    if (with_gradient) lua_insert(L, -2);
    return results_unless_overflow(L, status, 1 + with_gradient);
}

/* predict(model, weights, X) */
static int network_predict(lua_State *L) {
    cs_network network = cs_check_network(L, 1);
    const double *weights = cs_check_weights(L, 2, &network);
    const cs_matrix *X = check_inputs(L, 3, &network);
    double *out = cs_push_matrix(L, X->rows, X->cols)->data;
    cs_samples samples = {X->cols, X->data, nullptr, 0};
    return results_unless_overflow(L, cs_network_predict(cs_scratch(), &network, weights, &samples, out), 1);
}

/* velocity(model, weights, X) returns σ(A X + b) for the first layer. */
static int network_velocity(lua_State *L) {
    cs_network network = cs_check_network(L, 1);
    const double *weights = cs_check_weights(L, 2, &network);
    const cs_matrix *X = check_inputs(L, 3, &network);
    cs_layer_velocity(&network, weights, X->cols, X->data, cs_push_matrix(L, X->rows, X->cols)->data);
    return 1;
}

/* Pushes a list of `count` matrices whose entries start `stride` apart. */
static void push_list(lua_State *L, int count, int rows, int cols, size_t stride, const double *data) {
    lua_createtable(L, count, 0);
    for (int k = 0; k < count; k++) {
        cs_push_copy(L, rows, cols, data + k * stride);
        lua_rawseti(L, -2, k + 1);
    }
}

/* trajectory(model, weights, samples) returns the lists of states and of costates. */
static int network_trajectory(lua_State *L) {
    cs_network network = cs_check_network(L, 1);
    const double *weights = cs_check_weights(L, 2, &network);
    cs_samples samples = cs_push_samples(L, 3, &network);
    int entries = network.d * samples.count, ends = network.layers + 1;
    double *X = cs_push_matrix(L, entries, ends)->data, *Y = cs_push_matrix(L, entries, ends)->data;
    cs_status status = cs_network_trajectory(cs_scratch(), &network, weights, &samples, X, Y);
    if (status == CS_OK) {
        push_list(L, ends, network.d, samples.count, entries, X);
        push_list(L, ends, network.d, samples.count, entries, Y);
    }
    return results_unless_overflow(L, status, 2);
}

/* split(model, weights) returns the list of layers, and that of biases if the model has them. */
static int network_split(lua_State *L) {
    cs_network network = cs_check_network(L, 1);
    const double *weights = cs_check_weights(L, 2, &network);
    int d = network.d;
    push_list(L, network.layers, d, d, cs_layer_size(&network), weights);
    if (network.bias) push_list(L, network.layers, d, 1, cs_layer_size(&network), weights + (size_t)d * d);
    return 1 + network.bias;
}

static void copy_item(lua_State *L, int list, int k, int rows, int cols, double *out) {
    lua_geti(L, list, k + 1);
    cs_copy((size_t)rows * cols, cs_check_shape(L, -1, where, "a layer", rows, cols)->data, out);
    lua_pop(L, 1);
}

/* join(model, layers, biases) undoes split. Without a list, the biases are zero. */
static int network_join(lua_State *L) {
    lua_settop(L, 3);
    cs_network network = cs_check_network(L, 1);
    int d = network.d;
    double *layer = cs_push_matrix(L, (int)cs_layer_size(&network), network.layers)->data;
    cs_zero(cs_network_size(&network), layer);
    for (int k = 0; k < network.layers; k++, layer += cs_layer_size(&network)) {
        copy_item(L, 2, k, d, d, layer);
        if (network.bias && !lua_isnil(L, 3)) copy_item(L, 3, k, d, 1, layer + (size_t)d * d);
    }
    return 1;
}

int luaopen_costate_native_network(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"cost", network_cost},
        {"predict", network_predict},
        {"velocity", network_velocity},
        {"trajectory", network_trajectory},
        {"split", network_split},
        {"join", network_join},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
