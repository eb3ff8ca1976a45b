/* Joining, reshaping and other ways to rearrange entries. */
#include <math.h>

#include "bindings/row.h"
#include "bindings/selection.h"
#include "linalg/dense.h"
#include "linalg/elementwise.h"

/* The parts are the arguments, or the items of one list that holds matrices. Leaves a list of matrices on
 * top. */
static int push_parts(lua_State *L, const char *where) {
    int given = lua_gettop(L);
    bool listed = given == 1 && lua_istable(L, 1);
    lua_Integer count = listed ? (lua_Integer)lua_rawlen(L, 1) : given;
    lua_createtable(L, (int)count, 0);
    for (int k = 1; k <= count; k++) {
        if (listed)
            lua_rawgeti(L, 1, k);
        else
            lua_pushvalue(L, k);
        if (!cs_to_matrix(L, -1)) {
            cs_check_matrix(L, given + 2, where, lua_pushfstring(L, "part %d", k));
            lua_pop(L, 1);
        }
        lua_rawseti(L, given + 1, k);
    }
    return (int)count;
}

static const cs_matrix *part(lua_State *L, int list, int k) {
    lua_rawgeti(L, list, k);
    const cs_matrix *matrix = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return matrix;
}

/* Each part starts below the one before, to its right, or both. A 0 × 0 part fits anywhere. */
static int push_joined(lua_State *L, const char *where, bool down, bool right) {
    int count = push_parts(L, where), list = lua_gettop(L), model = 0;
    double rows = 0, cols = 0;
    bool masks = count > 0;
    for (int k = 1; k <= count; k++) {
        const cs_matrix *a = part(L, list, k);
        if (a->rows == 0 && a->cols == 0) continue;
        if (model && ((!down && a->rows != rows) || (!right && a->cols != cols)))
            cs_raise(L, "%s: the parts need the same number of %s, but part %d is %dx%d and part %d is %dx%d",
                     where, down ? "columns" : "rows", model, part(L, list, model)->rows,
                     part(L, list, model)->cols, k, a->rows, a->cols);
        if (!model) model = k;
        rows = down ? rows + a->rows : a->rows;
        cols = right ? cols + a->cols : a->cols;
        masks &= cs_is_mask(a);
    }
    cs_matrix *out = cs_mark_mask(cs_push_sized(L, rows, cols), masks);
    if (down && right) cs_zero(cs_matrix_size(out), out->data);
    size_t start = 0;
    for (int k = 1; k <= count; k++) {
        const cs_matrix *a = part(L, list, k);
        if (cs_matrix_size(a) > 0)
            cs_copy_block(a->rows, a->cols, a->data, a->rows, out->data + start, out->rows);
        start += (down ? a->rows : 0) + (right ? (size_t)a->cols * out->rows : 0);
    }
    return 1;
}

static int shape_hcat(lua_State *L) { return push_joined(L, "matrix.hcat", false, true); }
static int shape_vcat(lua_State *L) { return push_joined(L, "matrix.vcat", true, false); }
static int shape_blockdiag(lua_State *L) { return push_joined(L, "matrix.blockdiag", true, true); }

/* reshape(A, rows, cols), in which one size may be −1 for whatever fits. */
static int shape_reshape(lua_State *L) {
    const char *where = "reshape";
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    lua_Integer size = (lua_Integer)cs_matrix_size(a);
    lua_Integer rows = cs_check_whole(L, 2, where, "rows"), cols = cs_check_whole(L, 3, where, "cols");
    if (rows == -1 && cols > 0 && size % cols == 0) rows = size / cols;
    if (cols == -1 && rows > 0 && size % rows == 0) cols = size / rows;
    if (rows < 0 || cols < 0 || (double)rows * (double)cols != (double)size)
        cs_raise(L, "%s: the %lld entries of a %dx%d matrix do not make %lldx%lld", where, size, a->rows,
                 a->cols, rows, cols);
    cs_copy(size, a->data, cs_mark_mask(cs_push_sized(L, (double)rows, (double)cols), cs_is_mask(a))->data);
    return 1;
}

static int shape_kron(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "kron", "A"), *b = cs_check_matrix(L, 2, "kron", "B");
    cs_matrix *out = cs_push_sized(L, (double)a->rows * b->rows, (double)a->cols * b->cols);
    /* Each column of the result is the outer product of one of B's and one of A's. */
    for (size_t j = 0; out->rows > 0 && j < (size_t)out->cols; j++)
        cs_gemm(CS_NN, b->rows, a->rows, 1, 1, b->data + j % b->cols * b->rows,
                a->data + j / b->cols * a->rows, 0, out->data + j * out->rows);
    cs_check_defined(L, "kron", cs_matrix_size(out), out->data, a, b);
    return 1;
}

static int shape_tile(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "tile", "A");
    int down = cs_check_size(L, 2, "tile", "down"), across = cs_check_size(L, 3, "tile", "across");
    cs_matrix *out =
        cs_mark_mask(cs_push_sized(L, (double)a->rows * down, (double)a->cols * across), cs_is_mask(a));
    if (cs_matrix_size(out) == 0) return 1;
    for (size_t j = 0; j < (size_t)a->cols; j++)
        cs_expand((cs_operand){a->rows, 1, a->data + j * a->rows}, a->rows, down, out->data + j * out->rows);
    size_t strip = (size_t)out->rows * a->cols;
    if (across > 1)
        cs_expand((cs_operand){(int)strip, 1, out->data}, (int)strip, across - 1, out->data + strip);
    return 1;
}

static double check_offset(lua_State *L, const char *where) {
    return lua_isnoneornil(L, 2) ? 0 : (double)cs_check_whole(L, 2, where, "offset");
}

static int push_diagonal(lua_State *L, const cs_matrix *a, double offset) {
    double row = fmax(0, -offset), col = fmax(0, offset);
    cs_matrix *column = cs_push_like(L, a, (int)fmax(0, fmin(a->rows - row, a->cols - col)), 1);
    for (int i = 0; i < column->rows; i++) column->data[i] = a->data[(int)row + i + ((int)col + i) * a->rows];
    return 1;
}

static int shape_diagonal(lua_State *L) {
    return push_diagonal(L, cs_check_matrix(L, 1, "diagonal", "A"), check_offset(L, "diagonal"));
}

static int shape_diag(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "matrix.diag", "the argument");
    double offset = check_offset(L, "matrix.diag");
    if (!cs_is_vector(a)) return push_diagonal(L, a, offset);
    int count = a->rows * a->cols;
    cs_matrix *square =
        cs_mark_mask(cs_push_sized(L, count + fabs(offset), count + fabs(offset)), cs_is_mask(a));
    size_t n = square->rows, start = (size_t)(offset < 0 ? -offset : offset * square->rows);
    cs_zero(n * n, square->data);
    for (int i = 0; i < count; i++) square->data[start + i * (n + 1)] = a->data[i];
    return 1;
}

static int push_triangle(lua_State *L, const char *where, bool upper) {
    const cs_matrix *a = cs_check_matrix(L, 1, where, "A");
    double offset = check_offset(L, where);
    cs_matrix *out = cs_mark_mask(cs_push_copy(L, a->rows, a->cols, a->data), cs_is_mask(a));
    for (int j = 0; j < a->cols; j++) {
        double edge = j - offset + upper, *column = out->data + (size_t)j * a->rows;
        int above = edge < 0 ? 0 : edge > a->rows ? a->rows : (int)edge;
        cs_zero(upper ? a->rows - above : above, upper ? column + above : column);
    }
    return 1;
}

static int shape_triu(lua_State *L) { return push_triangle(L, "triu", true); }
static int shape_tril(lua_State *L) { return push_triangle(L, "tril", false); }

static int shape_find(lua_State *L) {
    const cs_matrix *a = cs_check_matrix(L, 1, "find", "A");
    cs_check_present(L, a, "find", "A", "");
    int count = 0, size = a->rows * a->cols;
    for (int i = 0; i < size; i++) count += a->data[i] != 0;
    int height = cs_is_vector(a) ? size : a->rows;
    double *rows = cs_push_matrix(L, count, 1)->data;
    double *cols = cs_is_vector(a) ? nullptr : cs_push_matrix(L, count, 1)->data;
    for (int j = 0, found = 0; found < count; j++)
        for (int i = 0; i < height && found < count; i++) {
            rows[found] = i + 1;
            if (cols) cols[found] = j + 1;
            found += a->data[i + j * height] != 0;
        }
    return cols ? 2 : 1;
}

int luaopen_costate_native_shape(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"hcat", shape_hcat},       {"vcat", shape_vcat},         {"blockdiag", shape_blockdiag},
        {"reshape", shape_reshape}, {"kron", shape_kron},         {"tile", shape_tile},
        {"diag", shape_diag},       {"diagonal", shape_diagonal}, {"triu", shape_triu},
        {"tril", shape_tril},       {"find", shape_find},         {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
