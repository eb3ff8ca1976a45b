#include "bindings/selection.h"

#include <math.h>
#include <stdlib.h>

#include "bindings/row.h"
#include "linalg/dense.h"
#include "linalg/elementwise.h"

static const char where[] = "indexing";
static const char *const singular[] = {"row", "column", "entry"}, *const plural[] = {"rows", "columns",
                                                                                     "entries"};

int cs_resolve_position(lua_State *L, double position, const cs_matrix *a, cs_axis axis) {
    int extent = cs_extent(a, axis);
    if (position != 0 && fabs(position) <= extent && position == (int)position)
        return position > 0 ? (int)position - 1 : extent + (int)position;
    if (position != floor(position)) {
        lua_pushnumber(L, position);
        cs_raise_mismatch(L, -1, where, singular[axis], "a whole number");
    }
    cs_raise(L, "%s: %s %.15g is outside a %dx%d matrix, whose indices start at 1", where, singular[axis],
             position, a->rows, a->cols);
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " "); }

/* Reads one end of a range, if it is there: 3, -2, end or end-1. */
static const char *read_end(const char *text, int extent, double *position) {
    text = skip_spaces(text);
    bool from_end = strncmp(text, "end", 3) == 0;
    if (from_end) {
        *position = extent;
        text = skip_spaces(text + 3);
        if (*text != '-') return text;
    }
    const char *digits = *text == '-' ? skip_spaces(text + 1) : text;
    if (*digits < '0' || *digits > '9') return text;
    char *after;
    double number = (double)strtoll(digits, &after, 10);
    if (*after == '.') after += 1 + strspn(after + 1, "0"); /* Lua writes n / 2 as "2.0" */
    *position = from_end ? extent - number : *text == '-' && number > 0 ? extent + 1 - number : number;
    return skip_spaces(after);
}

static cs_selection parse_range(lua_State *L, int index, const cs_matrix *a, cs_axis axis) {
    const char *text = lua_tostring(L, index);
    int extent = cs_extent(a, axis);
    double first = 1, last = extent;
    const char *colon = read_end(text, extent, &first);
    const char *end = *colon == ':' ? read_end(colon + 1, extent, &last) : nullptr;
    if (end && *end == ':')
        cs_raise(L,
                 "%s: \"%.40s\" has a step, which NumPy and MATLAB write in different orders; use "
                 "matrix.range(first, last, step)",
                 where, text);
    if (end != text + lua_rawlen(L, index))
        cs_raise_mismatch(L, index, where, plural[axis],
                          "a range such as \":\", \"2:5\" or \"2:-1\" (the last is -1)");
    if (first < 1 || last > extent || first > extent + 1.0 || last < 0)
        cs_raise(L, "%s: %s \"%.40s\" reach outside a %dx%d matrix, whose indices start at 1", where,
                 plural[axis], text, a->rows, a->cols);
    if (last < first - 1)
        cs_raise(L, "%s: %s \"%.40s\" run backwards; use matrix.range(first, last, -1) or flip", where,
                 plural[axis], text);
    return (cs_selection){(int)(last - first + 1), (int)first - 1, nullptr};
}

/* Replaces the list of booleans at `index` by a mask. */
static void convert_booleans(lua_State *L, int index) {
    cs_matrix *mask = cs_mark_mask(cs_push_sized(L, (double)lua_rawlen(L, index), 1), true);
    for (int i = 0; i < mask->rows; i++) {
        if (lua_rawgeti(L, index, i + 1) != LUA_TBOOLEAN)
            cs_raise_mismatch(L, -1, where, "every item of a mask", "true or false");
        mask->data[i] = lua_toboolean(L, -1);
        lua_pop(L, 1);
    }
    lua_replace(L, index);
}

static cs_selection select_masked(lua_State *L, const cs_matrix *mask, const cs_matrix *a, cs_axis axis) {
    int size = mask->rows * mask->cols, count = 0;
    bool fits = axis == CS_ENTRIES && !cs_is_vector(a) ? mask->rows == a->rows && mask->cols == a->cols
                                                       : cs_is_vector(mask) && size == cs_extent(a, axis);
    if (!fits)
        cs_raise(L, "%s: a %dx%d mask does not fit the %s of a %dx%d matrix", where, mask->rows, mask->cols,
                 plural[axis], a->rows, a->cols);
    int *list = lua_newuserdatauv(L, size * sizeof *list, 0);
    for (int i = 0; i < size; i++) {
        list[count] = i;
        count += mask->data[i] != 0;
    }
    return (cs_selection){count, 0, list};
}

static cs_selection select_listed(lua_State *L, const cs_matrix *positions, const cs_matrix *a,
                                  cs_axis axis) {
    int count = positions->rows * positions->cols;
    int *list = lua_newuserdatauv(L, count * sizeof *list, 0);
    bool consecutive = count > 0;
    for (int i = 0; i < count; i++) {
        if (positions->data[i] == 0)
            cs_raise(L,
                     "%s: the list of %s holds 0, but indices start at 1; for zeros and ones as a mask, use "
                     "M:ne(0)",
                     where, plural[axis]);
        list[i] = cs_resolve_position(L, positions->data[i], a, axis);
        consecutive &= list[i] - i == list[0];
    }
    return consecutive ? (cs_selection){count, list[0], nullptr} : (cs_selection){count, 0, list};
}

cs_selection cs_check_selection(lua_State *L, int index, const cs_matrix *a, cs_axis axis) {
    int type = lua_type(L, index);
    if (type == LUA_TNUMBER) return (cs_selection){1, cs_check_position(L, index, a, axis), nullptr};
    if (type == LUA_TSTRING) return parse_range(L, index, a, axis);
    if (type == LUA_TTABLE) {
        if (lua_rawgeti(L, index, 1) == LUA_TBOOLEAN) convert_booleans(L, index);
        lua_pop(L, 1);
    } else if (type != LUA_TUSERDATA) {
        cs_raise_mismatch(L, index, where, plural[axis],
                          "a position, a range such as \":\", a list or a mask");
    }
    const cs_matrix *chosen = cs_check_matrix(L, index, where, plural[axis]);
    if (cs_is_mask(chosen)) return select_masked(L, chosen, a, axis);
    if (!cs_is_vector(chosen) && cs_matrix_size(chosen) > 0)
        cs_raise_mismatch(L, index, where, plural[axis], "a vector of positions or a mask");
    return select_listed(L, chosen, a, axis);
}

static size_t selected(cs_selection selection, int i) {
    return selection.list ? selection.list[i] : selection.first + i;
}

void cs_push_block(lua_State *L, const cs_matrix *a, cs_block block) {
    int rows = block.rows.count, cols = block.cols.count;
    double *out = cs_push_like(L, a, rows, cols)->data;
    if (rows == 0 || cols == 0) return;
    if (!block.rows.list && !block.cols.list) {
        cs_copy_block(rows, cols, a->data + block.rows.first + block.cols.first * block.height, block.height,
                      out, rows);
        return;
    }
    for (int j = 0; j < cols; j++, out += rows) {
        const double *column = a->data + selected(block.cols, j) * block.height;
        if (block.rows.list)
            for (int i = 0; i < rows; i++) out[i] = column[block.rows.list[i]];
        else
            cs_copy(rows, column + block.rows.first, out);
    }
}

static cs_operand check_source(lua_State *L, int index, const cs_matrix *a, int rows, int cols,
                               double *number) {
    if (cs_to_entry(L, index, a, number)) return (cs_operand){1, 1, number};
    if (cs_is_mask(a) && !(cs_to_matrix(L, index) && cs_is_mask(cs_to_matrix(L, index))))
        cs_raise_mismatch(L, index, where, "what is put in a mask", "true, false or a mask");
    const cs_matrix *value = cs_check_matrix(L, index, where, "the value");
    if (value == a) value = cs_push_copy(L, a->rows, a->cols, a->data);
    /* One row or column takes a vector that lies either way. */
    if ((rows == 1 || cols == 1) && value->rows == cols && value->cols == rows)
        return (cs_operand){rows, cols, value->data};
    if (cs_matrix_size(value) == 0 && (rows == 0 || cols == 0)) return (cs_operand){rows, cols, value->data};
    if ((value->rows != rows && value->rows != 1) || (value->cols != cols && value->cols != 1))
        cs_raise(L, "%s: cannot put a %dx%d matrix in %dx%d entries", where, value->rows, value->cols, rows,
                 cols);
    return (cs_operand){value->rows, value->cols, value->data};
}

void cs_assign_block(lua_State *L, cs_matrix *a, cs_block block, int index) {
    int rows = block.rows.count, cols = block.cols.count;
    double number;
    cs_operand source = check_source(L, index, a, rows, cols, &number);
    if (rows == 0 || cols == 0) return;
    if (!block.rows.list && !block.cols.list && source.rows == rows && source.cols == cols) {
        cs_copy_block(rows, cols, source.data, rows,
                      a->data + block.rows.first + block.cols.first * block.height, block.height);
        return;
    }
    for (int j = 0; j < cols; j++) {
        double *column = a->data + selected(block.cols, j) * block.height;
        const double *from = source.data + (source.cols == 1 ? 0 : (size_t)j * source.rows);
        if (block.rows.list || rows < 8)
            for (int i = 0; i < rows; i++) column[selected(block.rows, i)] = from[source.rows == 1 ? 0 : i];
        else if (source.rows == 1)
            cs_fill(rows, *from, column + block.rows.first);
        else
            cs_copy(rows, from, column + block.rows.first);
    }
}
