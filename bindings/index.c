/* A.rows, A.T, A:method(), A(i, j), v(i) and A[i][j]. */
#include "bindings/error.h"
#include "bindings/matrix.h"
#include "linalg/dense.h"

/* What A[i] gives: a reference to one row. Its user value keeps the matrix alive. */
typedef struct {
    const void *tag;
    cs_matrix *matrix;
    int row;
} row_reference;

static const char row_tag;

static cs_matrix *check_self(lua_State *L) {
    cs_matrix *matrix = cs_to_matrix(L, 1);
    if (!matrix) cs_raise_mismatch(L, 1, "indexing", "self", "a matrix");
    return matrix;
}

/* The zero-based form of a one-based position along `axis`. */
static int check_position(lua_State *L, int index, const cs_matrix *matrix, const char *axis, int extent) {
    int is_whole = 0;
    lua_Integer position = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
    if (!is_whole) cs_raise_mismatch(L, index, "indexing", axis, "a whole number");
    if (position < 1 || position > extent)
        cs_raise(L, "indexing: %s %lld is outside a %dx%d matrix, whose indices start at 1", axis, position,
                 matrix->rows, matrix->cols);
    return (int)position - 1;
}

static double *vector_entry(lua_State *L, cs_matrix *vector) {
    if (vector->rows != 1 && vector->cols != 1)
        cs_raise(L, "indexing: a %dx%d matrix needs a row and a column", vector->rows, vector->cols);
    return &vector->data[check_position(L, 2, vector, "entry", vector->rows * vector->cols)];
}

static int index_call(lua_State *L) {
    cs_matrix *a = check_self(L);
    if (lua_gettop(L) > 3) cs_raise(L, "indexing: a matrix takes at most two indices");
    if (lua_gettop(L) < 3)
        lua_pushnumber(L, *vector_entry(L, a));
    else {
        int i = check_position(L, 2, a, "row", a->rows), j = check_position(L, 3, a, "column", a->cols);
        lua_pushnumber(L, a->data[i + j * a->rows]);
    }
    return 1;
}

/* Upvalue 1 is the table of methods. */
static int index_get(lua_State *L) {
    cs_matrix *a = check_self(L);
    if (lua_type(L, 2) != LUA_TSTRING) {
        int row = check_position(L, 2, a, "row", a->rows);
        *(row_reference *)lua_newuserdatauv(L, sizeof(row_reference), 1) = (row_reference){&row_tag, a, row};
        lua_pushvalue(L, 1);
        lua_setiuservalue(L, -2, 1);
        lua_rawgetp(L, LUA_REGISTRYINDEX, &row_tag);
        lua_setmetatable(L, -2);
        return 1;
    }
    const char *key = lua_tostring(L, 2);
    if (key[0] == 'T' && key[1] == '\0')
        cs_transpose(a->rows, a->cols, a->data, cs_push_matrix(L, a->cols, a->rows)->data);
    else if (key[0] == 'r' && strcmp(key, "rows") == 0)
        lua_pushinteger(L, a->rows);
    else if (key[0] == 'c' && strcmp(key, "cols") == 0)
        lua_pushinteger(L, a->cols);
    else
        lua_gettable(L, lua_upvalueindex(1));
    return 1;
}

static int index_set(lua_State *L) {
    cs_matrix *a = check_self(L);
    if (lua_type(L, 2) == LUA_TSTRING)
        cs_raise(L, "indexing: a matrix has no field '%s' to set", lua_tostring(L, 2));
    double *entry = vector_entry(L, a);
    *entry = cs_check_number(L, 3, "indexing", "an entry");
    return 0;
}

static int index_length(lua_State *L) {
    const cs_matrix *a = check_self(L);
    lua_pushinteger(L, a->rows == 1 ? a->cols : a->rows);
    return 1;
}

static const row_reference *check_row(lua_State *L) {
    const row_reference *row = lua_touserdata(L, 1);
    if (!row || lua_rawlen(L, 1) != sizeof *row || row->tag != &row_tag)
        cs_raise_mismatch(L, 1, "indexing", "self", "a row reference");
    return row;
}

static double *row_entry(lua_State *L) {
    const row_reference *row = check_row(L);
    cs_matrix *a = row->matrix;
    return &a->data[row->row + check_position(L, 2, a, "column", a->cols) * a->rows];
}

static int row_get(lua_State *L) {
    lua_pushnumber(L, *row_entry(L));
    return 1;
}

static int row_set(lua_State *L) {
    double *entry = row_entry(L);
    *entry = cs_check_number(L, 3, "indexing", "an entry");
    return 0;
}

static int row_length(lua_State *L) {
    lua_pushinteger(L, check_row(L)->matrix->cols);
    return 1;
}

static int row_tostring(lua_State *L) {
    const row_reference *row = check_row(L);
    lua_pushfstring(L, "row %d of a %dx%d matrix (an entry is A[i][j], A(i, j) or v(i))", row->row + 1,
                    row->matrix->rows, row->matrix->cols);
    return 1;
}

/* metamethods(methods) */
static int index_metamethods(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__index", index_get},
                                           {"__newindex", index_set},
                                           {"__call", index_call},
                                           {"__len", index_length},
                                           {NULL, NULL}};
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_newlibtable(L, metamethods);
    lua_pushvalue(L, 1);
    luaL_setfuncs(L, metamethods, 1);
    return 1;
}

int luaopen_costate_native_index(lua_State *L) {
    static const luaL_Reg row_metamethods[] = {{"__index", row_get},
                                               {"__newindex", row_set},
                                               {"__len", row_length},
                                               {"__tostring", row_tostring},
                                               {NULL, NULL}};
    luaL_newmetatable(L, "matrix row");
    luaL_setfuncs(L, row_metamethods, 0);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &row_tag);
    static const luaL_Reg functions[] = {{"metamethods", index_metamethods}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
