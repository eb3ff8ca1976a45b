#include "bindings/row.h"

#include "bindings/selection.h"
#include "linalg/dense.h"

/* Registry keys: the two metatables, and a weak table of the live rows by the address of their first entry.
 */
static const char row_tag, entry_key, live_key;

cs_row *cs_to_row(lua_State *L, int index) {
    cs_row *row = lua_touserdata(L, index);
    return row && lua_rawlen(L, index) == sizeof *row && row->tag == &row_tag ? row : nullptr;
}

static void push_new_row(lua_State *L, cs_matrix *a, int row) {
    *(cs_row *)lua_newuserdatauv(L, sizeof(cs_row), 1) =
        (cs_row){&row_tag, a, row, a->cols == 1 ? a->data[row] : 0};
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, cs_address_key(a->cols == 1 ? &entry_key : &row_tag));
    lua_setmetatable(L, -2);
}

void cs_push_row(lua_State *L, cs_matrix *a, int row) {
    if (a->cols <= 1) {
        push_new_row(L, a, row);
        return;
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, cs_address_key(&live_key));
    if (lua_rawgeti(L, -1, cs_address_key(a->data + row)) != LUA_TNIL) return;
    push_new_row(L, a, row);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -4, cs_address_key(a->data + row));
}

cs_matrix *cs_push_row_copy(lua_State *L, const cs_row *row) {
    const cs_matrix *a = row->matrix;
    cs_matrix *copy = cs_push_like(L, a, 1, a->cols);
    cs_copy_block(1, a->cols, a->cols == 1 ? &row->number : a->data + row->row, a->rows, copy->data, 1);
    return copy;
}

void cs_detach_row(lua_State *L, cs_matrix *a, int row) {
    if (a->cols <= 1) return;
    lua_rawgeti(L, LUA_REGISTRYINDEX, cs_address_key(&live_key));
    if (lua_rawgeti(L, -1, cs_address_key(a->data + row)) != LUA_TNIL) {
        cs_row *reference = lua_touserdata(L, -1);
        reference->matrix = cs_push_row_copy(L, reference);
        reference->row = 0;
        lua_setiuservalue(L, -2, 1);
        lua_pushnil(L);
        lua_rawseti(L, -3, cs_address_key(a->data + row));
    }
    lua_pop(L, 2);
}

bool cs_to_number(lua_State *L, int index, double *number) {
    if (lua_type(L, index) == LUA_TNUMBER) {
        *number = lua_tonumber(L, index);
        return true;
    }
    const cs_row *row = cs_to_row(L, index);
    if (!row || row->matrix->cols != 1) return false;
    *number = row->number;
    return true;
}

bool cs_to_entry(lua_State *L, int index, const cs_matrix *a, double *entry) {
    if (!cs_is_mask(a)) return cs_to_number(L, index, entry);
    if (!lua_isboolean(L, index)) return false;
    *entry = lua_toboolean(L, index);
    return true;
}

bool cs_is_read_as_list(lua_State *L) {
    lua_Debug caller;
    if (!lua_getstack(L, 1, &caller)) return false;
    lua_getinfo(L, "f", &caller);
    bool from_c = lua_iscfunction(L, -1);
    lua_pop(L, 1);
    return from_c;
}

static cs_row *check_row(lua_State *L) {
    cs_row *row = cs_to_row(L, 1);
    if (!row) cs_raise_mismatch(L, 1, "indexing", "self", "a row reference");
    return row;
}

static cs_block check_part(lua_State *L, const cs_row *row) {
    return (cs_block){
        {1, row->row, nullptr}, cs_check_selection(L, 2, row->matrix, CS_COLUMNS), row->matrix->rows};
}

static int row_get(lua_State *L) {
    const cs_row *row = check_row(L);
    const cs_matrix *a = row->matrix;
    int type = lua_type(L, 2);
    if (type == LUA_TNUMBER) {
        lua_Unsigned col = (lua_Unsigned)lua_tointegerx(L, 2, nullptr) - 1;
        if (col == (lua_Unsigned)a->cols && cs_is_read_as_list(L)) return 0;
        if (col >= (lua_Unsigned)a->cols) col = cs_check_position(L, 2, a, CS_COLUMNS);
        cs_push_entry(L, a, a->data[row->row + col * a->rows]);
    } else if (type == LUA_TSTRING && !strchr(lua_tostring(L, 2), ':')) {
        cs_push_row_copy(L, row); /* for its fields and methods */
        lua_getfield(L, -1, lua_tostring(L, 2));
    } else {
        cs_push_block(L, a, check_part(L, row));
    }
    return 1;
}

static int row_set(lua_State *L) {
    cs_row *row = check_row(L);
    cs_matrix *a = row->matrix;
    double entry;
    if (lua_type(L, 2) == LUA_TNUMBER && cs_to_entry(L, 3, a, &entry))
        a->data[row->row + cs_check_position(L, 2, a, CS_COLUMNS) * a->rows] = entry;
    else
        cs_assign_block(L, a, check_part(L, row), 3);
    if (a->cols == 1) row->number = a->data[row->row];
    return 0;
}

static int row_length(lua_State *L) {
    lua_pushinteger(L, check_row(L)->matrix->cols);
    return 1;
}

/* value(x) is the number or the matrix that a row stands for, and any other x itself. */
static int row_value(lua_State *L) {
    const cs_row *row = cs_to_row(L, 1);
    lua_settop(L, 1);
    if (row && row->matrix->cols == 1)
        cs_push_entry(L, row->matrix, row->number);
    else if (row)
        cs_push_row_copy(L, row);
    return 1;
}

static void append_metatable(lua_State *L, const char *name, const void *key) {
    static const luaL_Reg metamethods[] = {
        {"__index", row_get}, {"__newindex", row_set}, {"__len", row_length}, {nullptr, nullptr}};
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, metamethods, 0);
    lua_pushvalue(L, -1);
    lua_rawseti(L, LUA_REGISTRYINDEX, cs_address_key(key));
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

/* Also returns the metatables, to which stdlib/lua/costate/matrix adds the operators. */
int luaopen_costate_native_row(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawseti(L, LUA_REGISTRYINDEX, cs_address_key(&live_key));

    static const luaL_Reg functions[] = {{"value", row_value}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    lua_newtable(L);
    append_metatable(L, "matrix row", &row_tag);
    /* Lua puts this name in "number expected, got …". */
    append_metatable(L, "matrix row v[i]; the number is v(i)", &entry_key);
    lua_setfield(L, -2, "metatables");
    return 1;
}
