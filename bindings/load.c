/* Files that are open for reading. stdlib/lua/costate/files checks the paths and the options. A method that
 * fails returns nil, the cause and the line. */
#include <errno.h>
#include <string.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "io/open.h"
#include "io/table.h"

static const char handle_name[] = "open file";

typedef struct {
    cs_input input;
    const cs_container *container;
} handle;

static int push_failure(lua_State *L, const cs_input *input, cs_status status) {
    const char *cause = status == CS_EFORMAT   ? input->cause
                        : status == CS_ESYSTEM ? strerror(errno)
                                               : cs_status_text(status);
    luaL_pushfail(L);
    lua_pushstring(L, cause);
    lua_pushinteger(L, status == CS_EFORMAT ? input->line : 0);
    return 3;
}

static int new_matrix(lua_State *L) {
    cs_push_matrix(L, (int)lua_tointeger(L, 1), (int)lua_tointeger(L, 2));
    return 1;
}

/* Leaves the matrix on the stack. An error must not unwind through the reader. */
static double *allocate(void *context, int rows, int cols) {
    lua_State *L = context;
    lua_pushcfunction(L, new_matrix);
    lua_pushinteger(L, rows);
    lua_pushinteger(L, cols);
    return lua_pcall(L, 2, 1, 0) == LUA_OK ? cs_to_matrix(L, -1)->data : nullptr;
}

static handle *check_handle(lua_State *L) {
    handle *file = luaL_checkudata(L, 1, handle_name);
    luaL_argcheck(L, file->input.stream, 1, "the file is closed");
    file->input.allocate = allocate;
    file->input.context = L;
    return file;
}

/* Pushes the list, or nil if it is empty. */
static void push_labels(lua_State *L, cs_buffer *labels) {
    if (labels->size == 0)
        lua_pushnil(L);
    else
        lua_newtable(L);
    lua_Integer count = 0;
    for (size_t at = 0; at < labels->size; at += strlen(labels->data + at) + 1) {
        lua_pushstring(L, labels->data + at);
        lua_rawseti(L, -2, ++count);
    }
    cs_buffer_free(labels);
}

/* open(path, encoding?, max_bytes?) returns the file, and whether it is a table. */
static int load_open(lua_State *L) {
    const char *path = luaL_checkstring(L, 1), *encoding = luaL_optstring(L, 2, nullptr);
    double most_bytes = luaL_optnumber(L, 3, 0);
    handle *file = lua_newuserdatauv(L, sizeof *file, 1);
    *file = (handle){};
    luaL_setmetatable(L, handle_name);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1); /* the input points to the path */
    cs_status status = cs_open_file(&file->input, path, encoding, &file->container);
    if (status != CS_OK) {
        int results = push_failure(L, &file->input, status);
        cs_input_close(&file->input);
        return results;
    }
    if (most_bytes > 0) file->input.most_bytes = most_bytes;
    lua_pushboolean(L, !file->container);
    return 2;
}

static int file_close(lua_State *L) {
    cs_input_close(&((handle *)luaL_checkudata(L, 1, handle_name))->input);
    return 0;
}

static int file_limit(lua_State *L) {
    lua_pushnumber(L, check_handle(L)->input.most_bytes);
    return 1;
}

static int file_list(lua_State *L) {
    handle *file = check_handle(L);
    luaL_argcheck(L, file->container, 1, "a table has no variables");
    file->input.variables.size = 0;
    cs_status status = file->container->list(&file->input);
    if (status != CS_OK) return push_failure(L, &file->input, status);
    const cs_variable *variables = (const cs_variable *)file->input.variables.data;
    lua_newtable(L);
    for (size_t i = 0; i < file->input.variables.size / sizeof *variables; i++) {
        lua_createtable(L, 0, 4);
        cs_set_string(L, "name", variables[i].name);
        cs_set_string(L, "kind", variables[i].kind);
        cs_set_integer(L, "rows", variables[i].rows);
        cs_set_integer(L, "cols", variables[i].cols);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/* file:read(i) returns the matrix or the strings of item i of the list. */
static int file_read(lua_State *L) {
    handle *file = check_handle(L);
    size_t index = luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < file->input.variables.size / sizeof(cs_variable), 2, "no such variable");
    const cs_variable *variable = (const cs_variable *)file->input.variables.data + index;
    cs_status status = file->container->read(&file->input, variable);
    if (status != CS_OK) return push_failure(L, &file->input, status);
    if (cs_is_matrix(variable)) return 1;
    push_labels(L, &file->input.labels[CS_ROWS]);
    if (lua_isnil(L, -1)) lua_newtable(L);
    return 1;
}

/* The options are at index 2, and keep their strings alive. */

static char character_field(lua_State *L, const char *name) {
    char character = (char)(lua_getfield(L, 2, name) == LUA_TSTRING ? *lua_tostring(L, -1) : 0);
    lua_pop(L, 1);
    return character;
}

static cs_choice choice_field(lua_State *L, const char *name) {
    cs_choice choice = lua_getfield(L, 2, name) == LUA_TNIL ? CS_INFER
                       : lua_toboolean(L, -1)               ? CS_YES
                                                            : CS_NO;
    lua_pop(L, 1);
    return choice;
}

static cs_column_name pop_column(lua_State *L) {
    cs_column_name column = {};
    if (lua_type(L, -1) == LUA_TSTRING) column.name.data = lua_tolstring(L, -1, &column.name.size);
    if (lua_type(L, -1) == LUA_TNUMBER) column.number = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return column;
}

/* Pushes a list, and gives room for its items. */
static void *push_list(lua_State *L, cs_arena *arena, const char *name, size_t item_size, int *count) {
    *count = lua_getfield(L, 2, name) == LUA_TTABLE ? (int)lua_rawlen(L, -1) : 0;
    void *items = *count > 0 ? cs_arena_take(arena, *count, item_size) : nullptr;
    if (arena->exhausted) cs_check_status(L, "matrix.load", CS_ENOMEM);
    return items;
}

static void read_lists(lua_State *L, cs_table_options *options) {
    cs_arena *arena = cs_push_arena(L);
    long *skip = push_list(L, arena, "skip", sizeof *skip, &options->skip_count);
    options->skip_first = (long)lua_tointeger(L, -1);
    for (int i = 0; i < options->skip_count; i++) skip[i] = (lua_rawgeti(L, -1, i + 1), pop_column(L).number);
    cs_bytes *missing = push_list(L, arena, "missing", sizeof *missing, &options->missing_count);
    for (int i = 0; i < options->missing_count; i++)
        missing[i] = (lua_rawgeti(L, -1, i + 1), pop_column(L).name);
    cs_column_name *columns = push_list(L, arena, "columns", sizeof *columns, &options->column_count);
    for (int i = 0; i < options->column_count; i++) columns[i] = (lua_rawgeti(L, -1, i + 1), pop_column(L));
    options->skip = skip;
    options->missing = missing;
    options->columns = columns;
}

/* file:table(options) returns the matrix, its row and column labels, and a warning or "". */
static int file_table(lua_State *L) {
    handle *file = check_handle(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    cs_table_options options = {
        .delimiter = character_field(L, "delimiter"),
        .decimal = character_field(L, "decimal"),
        .comment = character_field(L, "comment"),
        .comment_is_default = choice_field(L, "comment") == CS_INFER,
        .header = choice_field(L, "header"),
        .row_labels = choice_field(L, "row_labels"),
        .keep_totals = choice_field(L, "totals"),
        .keep_blank_rows = choice_field(L, "blank_rows"),
    };
    if (options.comment_is_default) options.comment = '#';
    lua_getfield(L, 2, "row_labels");
    options.label_column = pop_column(L);
    read_lists(L, &options);
    cs_status status = cs_read_table(&file->input, &options);
    if (status != CS_OK) return push_failure(L, &file->input, status);
    push_labels(L, &file->input.labels[CS_ROWS]);
    push_labels(L, &file->input.labels[CS_COLUMNS]);
    lua_pushstring(L, file->input.warning);
    return 4;
}

int luaopen_costate_native_load(lua_State *L) {
    static const luaL_Reg functions[] = {{"open", load_open}, {nullptr, nullptr}};
    static const luaL_Reg methods[] = {{"list", file_list},   {"read", file_read},     {"table", file_table},
                                       {"limit", file_limit}, {"__close", file_close}, {"__gc", file_close},
                                       {nullptr, nullptr}};
    luaL_newmetatable(L, handle_name);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    luaL_newlib(L, functions);
    return 1;
}
