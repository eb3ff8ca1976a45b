/* A.rows, A.T, A:method(), A(i, j), v(i), A[i], slices, and assignment to them. */
#include "bindings/row.h"
#include "bindings/selection.h"
#include "linalg/dense.h"

static cs_matrix *check_self(lua_State *L) {
    cs_matrix *matrix = cs_to_matrix(L, 1);
    if (!matrix) cs_raise_mismatch(L, 1, "indexing", "self", "a matrix");
    return matrix;
}

static cs_selection everything(int extent) { return (cs_selection){extent, 0, nullptr}; }

static bool is_mask_of_entries(lua_State *L, const cs_matrix *a) {
    const cs_matrix *mask = cs_to_matrix(L, 2);
    return mask && cs_is_mask(mask) && !(cs_is_vector(mask) && mask->rows * mask->cols == a->rows);
}

/* Argument 2 alone selects entries: of a vector in any way, and of another matrix by a mask. */
static cs_block check_entries(lua_State *L, const cs_matrix *a) {
    if (!cs_is_vector(a) && !is_mask_of_entries(L, a))
        cs_raise(L, "indexing: a %dx%d matrix needs a row and a column, as in A(i, j) or A(rows, \":\")",
                 a->rows, a->cols);
    cs_selection entries = cs_check_selection(L, 2, a, CS_ENTRIES);
    if (a->rows == 1 && a->cols != 1) return (cs_block){everything(1), entries, 1};
    return (cs_block){entries, everything(1), 0};
}

/* Arguments 2 and 3 select rows and columns. */
static cs_block check_block(lua_State *L, const cs_matrix *a) {
    cs_selection rows = cs_check_selection(L, 2, a, CS_ROWS);
    return (cs_block){rows, cs_check_selection(L, 3, a, CS_COLUMNS), a->rows};
}

/* Replaces a position that was read as v[i] by its number. */
static bool is_position(lua_State *L, int index) {
    int type = lua_type(L, index);
    double number;
    if (type != LUA_TUSERDATA || !cs_to_number(L, index, &number)) return type == LUA_TNUMBER;
    lua_pushnumber(L, number);
    lua_replace(L, index);
    return true;
}

static int index_call(lua_State *L) {
    const cs_matrix *a = check_self(L);
    int indices = lua_gettop(L) - 1;
    if (indices < 1 || indices > 2)
        cs_raise(L, "indexing: a matrix takes one or two indices, but got %d", indices);
    bool single = is_position(L, 2);
    if (indices == 1 && single && cs_is_vector(a)) {
        cs_push_entry(L, a, a->data[cs_check_position(L, 2, a, CS_ENTRIES)]);
    } else if (indices == 2 && single && is_position(L, 3)) {
        int i = cs_check_position(L, 2, a, CS_ROWS), j = cs_check_position(L, 3, a, CS_COLUMNS);
        cs_push_entry(L, a, a->data[i + j * a->rows]);
    } else {
        cs_push_block(L, a, indices == 1 ? check_entries(L, a) : check_block(L, a));
    }
    return 1;
}

static int length(const cs_matrix *a) { return a->rows == 1 ? a->cols : a->rows; }

static int get_numbered(lua_State *L, cs_matrix *a) {
    lua_Unsigned row = (lua_Unsigned)lua_tointegerx(L, 2, nullptr) - 1;
    if (cs_is_vector(a) || row >= (lua_Unsigned)a->rows) {
        if (cs_is_read_as_list(L)) {
            if (row >= (lua_Unsigned)length(a)) return 0;
            cs_push_entry(L, a, a->data[row]);
            return 1;
        }
        if (cs_is_mask(a) && a->cols == 1)
            cs_raise(L, "indexing: mask[i] is a row, which is always true; read mask(i)");
        if (a->rows == 1 && row > 0 && row < (lua_Unsigned)a->cols)
            cs_raise(L, "indexing: row %d is outside a 1x%d matrix; an entry of a row vector is v(i)",
                     (int)row + 1, a->cols);
        row = cs_check_position(L, 2, a, CS_ROWS);
    }
    cs_push_row(L, a, (int)row);
    return 1;
}

/* Upvalue 1 is the table of methods. */
static int index_get(lua_State *L) {
    if (lua_type(L, 2) != LUA_TSTRING) {
        cs_matrix *a = check_self(L);
        if (is_position(L, 2)) return get_numbered(L, a);
        cs_push_block(L, a, check_entries(L, a));
        return 1;
    }
    const char *key = lua_tostring(L, 2);
    if (key[0] == 'T' && key[1] == '\0') {
        const cs_matrix *a = check_self(L);
        cs_transpose(a->rows, a->cols, a->data, cs_push_like(L, a, a->cols, a->rows)->data);
    } else if (key[0] == 'r' && strcmp(key, "rows") == 0) {
        lua_pushinteger(L, check_self(L)->rows);
    } else if (key[0] == 'c' && strcmp(key, "cols") == 0) {
        lua_pushinteger(L, check_self(L)->cols);
    } else if (strchr(key, ':')) {
        const cs_matrix *a = check_self(L);
        cs_push_block(L, a, check_entries(L, a));
    } else {
        lua_gettable(L, lua_upvalueindex(1));
    }
    return 1;
}

static void assign_rows(lua_State *L, cs_matrix *a) {
    cs_selection rows = cs_check_selection(L, 2, a, CS_ROWS);
    if (lua_type(L, 2) == LUA_TNUMBER) cs_detach_row(L, a, rows.first);
    cs_assign_block(L, a, (cs_block){rows, everything(a->cols), a->rows}, 3);
}

static int index_assign(lua_State *L) {
    cs_matrix *a = check_self(L);
    double entry;
    bool single = is_position(L, 2);
    if (lua_type(L, 2) == LUA_TSTRING && !strchr(lua_tostring(L, 2), ':'))
        cs_raise(L, "indexing: a matrix has no field '%s' to set", lua_tostring(L, 2));
    if (single && cs_is_vector(a) && cs_to_entry(L, 3, a, &entry))
        a->data[cs_check_position(L, 2, a, CS_ENTRIES)] = entry;
    else if (single || !(cs_is_vector(a) || is_mask_of_entries(L, a)))
        assign_rows(L, a);
    else
        cs_assign_block(L, a, check_entries(L, a), 3);
    return 0;
}

static int index_set(lua_State *L) {
    const cs_row *row = cs_to_row(L, 1);
    if (row) cs_raise(L, "set: A[%d] is a row; write A:set(%d, cols, value)", row->row + 1, row->row + 1);
    cs_matrix *a = check_self(L);
    int last = lua_gettop(L);
    if (last != 3 && last != 4) cs_raise(L, "set: expected rows, cols and a value, or entries and a value");
    cs_assign_block(L, a, last == 3 ? check_entries(L, a) : check_block(L, a), last);
    lua_settop(L, 1);
    return 1;
}

static int index_row(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "row", "A");
    cs_push_block(L, a, (cs_block){cs_check_selection(L, 2, a, CS_ROWS), everything(a->cols), a->rows});
    return 1;
}

static int index_col(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "col", "A");
    cs_push_block(L, a, (cs_block){everything(a->rows), cs_check_selection(L, 2, a, CS_COLUMNS), a->rows});
    return 1;
}

static int index_length(lua_State *L) {
    lua_pushinteger(L, length(check_self(L)));
    return 1;
}

/* metamethods(methods) */
static int index_metamethods(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__index", index_get},
                                           {"__newindex", index_assign},
                                           {"__call", index_call},
                                           {"__len", index_length},
                                           {nullptr, nullptr}};
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_newlibtable(L, metamethods);
    lua_pushvalue(L, 1);
    luaL_setfuncs(L, metamethods, 1);
    return 1;
}

int luaopen_costate_native_index(lua_State *L) {
    static const luaL_Reg functions[] = {{"metamethods", index_metamethods},
                                         {"set", index_set},
                                         {"row", index_row},
                                         {"col", index_col},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
