/* Writing matrices. stdlib/lua/costate/files checks the paths and the options. */
#include <errno.h>
#include <string.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "io/atomic.h"
#include "io/round_trip.h"
#include "io/save.h"

/* The item on top of the stack is {name =, value =, axis =}, whose value is a matrix or the labels of an
 * axis. */
static cs_saved pop_variable(lua_State *L, cs_arena *arena) {
    int item = lua_gettop(L), axis = cs_size_field(L, item, "axis", 0);
    lua_getfield(L, item, "name");
    lua_getfield(L, item, "value");
    cs_saved variable = {.name = luaL_checkstring(L, -2), .rows = 1, .cols = 1};
    if (axis == 0) {
        const cs_matrix *matrix = cs_to_matrix(L, -1);
        luaL_argcheck(L, matrix, 3, "matrices expected");
        variable = (cs_saved){variable.name, matrix->rows, matrix->cols, matrix->data, nullptr};
    } else {
        int count = *(axis == 1 ? &variable.rows : &variable.cols) = (int)lua_rawlen(L, -1);
        cs_bytes *strings = cs_arena_take(arena, count + 1, sizeof *strings);
        if (!strings) cs_check_status(L, "save", CS_ENOMEM);
        for (int i = 0; i < count; i++, lua_pop(L, 1)) {
            luaL_argcheck(L, lua_rawgeti(L, -1, i + 1) == LUA_TSTRING, 3, "strings expected");
            strings[i].data = lua_tolstring(L, -1, &strings[i].size);
        }
        variable.strings = strings;
    }
    lua_settop(L, item - 1);
    return variable;
}

static const char *explain(cs_status status) {
    switch (status) {
    case CS_ESYSTEM: return strerror(errno);
    case CS_EOVERFLOW: return "a variable of a MAT file takes at most 2 GB; use .npz";
    case CS_EFORMAT:
        return "the table would not load back with these labels; look for one that is blank, reads as a "
               "number or missing value, or holds a carriage return, or use .npz";
    default: return cs_status_text(status);
    }
}

/* write(path, format, variables, options) returns true, or nil and the cause. A table is one matrix, followed
 * by its row labels if options.row_labels is set, and by its column labels if options.col_labels is. */
static int save_write(lua_State *L) {
    enum { TABLE, NPY, NPZ, MAT };
    static const char *const formats[] = {"table", "npy", "npz", "mat", nullptr};
    const char *path = luaL_checkstring(L, 1);
    int format = luaL_checkoption(L, 2, nullptr, formats), count = (int)luaL_len(L, 3);
    bool compress = cs_boolean_field(L, 4, "compress", false);
    bool has_rows = cs_boolean_field(L, 4, "row_labels", false),
         has_cols = cs_boolean_field(L, 4, "col_labels", false);
    luaL_argcheck(L, format == TABLE ? count == 1 + has_rows + has_cols : count > 0, 3, "wrong count");
    lua_getfield(L, 4, "delimiter");
    lua_getfield(L, 4, "decimal");
    char delimiter = *luaL_optstring(L, -2, ","), decimal = *luaL_optstring(L, -1, ".");
    cs_arena *arena = cs_push_arena(L);
    cs_saved *variables = cs_arena_take(arena, count, sizeof *variables);
    if (!variables) cs_check_status(L, "save", CS_ENOMEM);
    for (int i = 0; i < count; i++) variables[i] = (lua_rawgeti(L, 3, i + 1), pop_variable(L, arena));

    const cs_bytes *rows = format == TABLE && has_rows ? variables[1].strings : nullptr;
    const cs_bytes *cols = format == TABLE && has_cols ? variables[count - 1].strings : nullptr;
    cs_atomic_file file;
    cs_status status = cs_check_round_trip(variables, rows, cols, delimiter, decimal);
    if (status == CS_OK) status = cs_atomic_open(&file, path);
    if (status == CS_OK) {
        status = format == NPY   ? cs_write_npy(file.stream, variables)
                 : format == NPZ ? cs_write_npz(file.stream, variables, count, compress)
                 : format == MAT ? cs_write_mat(file.stream, variables, count)
                                 : cs_write_table(file.stream, variables, rows, cols, delimiter, decimal);
        status = cs_atomic_close(&file, status);
    }
    lua_pushboolean(L, status == CS_OK);
    lua_pushstring(L, explain(status));
    return 2;
}

int luaopen_costate_native_save(lua_State *L) {
    static const luaL_Reg functions[] = {{"write", save_write}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
