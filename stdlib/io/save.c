#include "io/save.h"

#include <csv.h>
#include <stdint.h>
#include <string.h>

#include "core/cancel.h"
#include "io/buffer.h"
#include "io/decimal.h"
#include "io/formula.h"
#include "io/zip.h"

enum { STEP = 1 << 18 };

constexpr bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

static cs_status put(FILE *stream, const void *data, size_t size) {
    for (size_t done = 0; done < size; done += 16 * (size_t)STEP) {
        size_t step = size - done < 16 * (size_t)STEP ? size - done : 16 * (size_t)STEP;
        if (fwrite((const char *)data + done, 1, step, stream) != step) return CS_ESYSTEM;
        CS_TRY(cs_poll_cancel());
    }
    return CS_OK;
}

static size_t entry_count(const cs_saved *variable) { return (size_t)variable->rows * variable->cols; }

size_t cs_quote_cell(cs_bytes text, char *cell) {
    size_t guard = cs_needs_apostrophe(text),
           size = csv_write(cell + guard, 2 * text.size + 2, text.data, text.size);
    if (guard) cell[0] = '"', cell[1] = '\'';
    return size + guard;
}

static cs_status add_label(cs_buffer *text, cs_bytes label, char after) {
    CS_TRY(cs_buffer_reserve(text, 2 * label.size + 4));
    text->size += cs_quote_cell(label, text->data + text->size);
    text->data[text->size++] = after;
    return CS_OK;
}

cs_status cs_write_table(FILE *stream, const cs_saved *matrix, const cs_bytes *row_labels,
                         const cs_bytes *col_labels, char delimiter, char decimal) {
    CS_BUFFER(text);
    if (row_labels && col_labels) CS_TRY(add_label(&text, (cs_bytes){"", 0}, delimiter));
    for (int j = 0; col_labels && j < matrix->cols; j++)
        CS_TRY(add_label(&text, col_labels[j], (char)(j + 1 < matrix->cols ? delimiter : '\n')));
    for (size_t i = 0; i < (size_t)matrix->rows; i++) {
        if (row_labels) CS_TRY(add_label(&text, row_labels[i], delimiter));
        for (int j = 0; j < matrix->cols; j++) {
            if (text.room - text.size <= CS_DECIMAL_SIZE)
                CS_TRY(cs_buffer_reserve(&text, CS_DECIMAL_SIZE + 1));
            char *cell = text.data + text.size, *point;
            size_t size = cs_format_decimal(matrix->data[i + (size_t)j * matrix->rows], cell);
            if (decimal != '.' && (point = memchr(cell, '.', size))) *point = decimal;
            cell[size] = (char)(j + 1 < matrix->cols ? delimiter : '\n');
            if ((text.size += size + 1) < STEP) continue;
            CS_TRY(put(stream, text.data, text.size));
            text.size = 0;
        }
    }
    return put(stream, text.data, text.size);
}

static size_t count_characters(cs_bytes text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

/* The header of an .npy file, and for strings, its data too. */
static cs_status start_npy(const cs_saved *variable, cs_buffer *bytes) {
    enum { HEADER_SIZE = 128, LEAD = 10 };
    char header[HEADER_SIZE] = "\x93NUMPY\1\0\x76";
    size_t longest = 1, count = variable->data ? 0 : entry_count(variable);
    for (size_t i = 0; i < count; i++)
        if (count_characters(variable->strings[i]) > longest)
            longest = count_characters(variable->strings[i]);
    int length = variable->data ? snprintf(header + LEAD, HEADER_SIZE - LEAD,
                                           "{'descr': '%cf8', 'fortran_order': True, 'shape': (%d, %d), }",
                                           big_endian ? '>' : '<', variable->rows, variable->cols)
                                : snprintf(header + LEAD, HEADER_SIZE - LEAD,
                                           "{'descr': '<U%zu', 'fortran_order': False, 'shape': (%zu,), }",
                                           longest, count);
    memset(header + LEAD + length, ' ', HEADER_SIZE - LEAD - length);
    header[HEADER_SIZE - 1] = '\n';
    CS_TRY(cs_buffer_append(bytes, header, sizeof header));
    for (size_t i = 0; i < count; i++) {
        size_t end = bytes->size + 4 * longest;
        CS_TRY(cs_buffer_recode(bytes, variable->strings[i], "UTF-8", "UCS-4LE"));
        CS_TRY(cs_buffer_reserve(bytes, end - bytes->size));
        memset(bytes->data + bytes->size, 0, end - bytes->size);
        bytes->size = end;
    }
    return CS_OK;
}

static cs_bytes matrix_bytes(const cs_saved *variable) {
    return (cs_bytes){(const char *)variable->data,
                      variable->data ? entry_count(variable) * sizeof(double) : 0};
}

cs_status cs_write_npy(FILE *stream, const cs_saved *matrix) {
    CS_BUFFER(header);
    CS_TRY(start_npy(matrix, &header));
    CS_TRY(put(stream, header.data, header.size));
    return put(stream, matrix->data, matrix_bytes(matrix).size);
}

cs_status cs_write_npz(FILE *stream, const cs_saved *variables, int count, bool compress) {
    CS_BUFFER(room);
    CS_BUFFER(text); /* each member's name, then its prefix */
    CS_TRY(cs_buffer_reserve(&room, count * sizeof(cs_zip_member)));
    cs_zip_member *members = (cs_zip_member *)room.data;
    for (int i = 0; i < count; i++) {
        CS_TRY(cs_buffer_append(&text, variables[i].name, strlen(variables[i].name)));
        CS_TRY(cs_buffer_append(&text, ".npy", sizeof ".npy"));
        size_t start = text.size;
        CS_TRY(start_npy(&variables[i], &text));
        members[i] =
            (cs_zip_member){.content = matrix_bytes(&variables[i]), .prefix.size = text.size - start};
    }
    const char *at = text.data;
    for (int i = 0; i < count; at += members[i++].prefix.size) {
        members[i].name = at;
        members[i].prefix.data = at += strlen(at) + 1;
    }
    return cs_zip_write(stream, members, count, compress);
}

/* matio writes only to a path, stamps the time, and does not notice a full disk, so MAT files are written
 * here. A file is a header and then elements: a type, a length, and data that is padded to 8 bytes. */
enum { MI_INT8 = 1, MI_INT32 = 5, MI_UINT32 = 6, MI_DOUBLE = 9, MI_MATRIX = 14, MI_UTF8 = 16 };
enum { MX_CELL = 1, MX_CHAR = 4, MX_DOUBLE = 6, TAG_SIZE = 8 };

static size_t element_size(size_t data_size) { return TAG_SIZE + (data_size + 7) / 8 * 8; }

static cs_status put_element(FILE *stream, uint32_t type, cs_bytes data) {
    CS_TRY(put(stream, (uint32_t[]){type, data.size}, TAG_SIZE));
    CS_TRY(put(stream, data.data, data.size));
    return put(stream, (char[8]){}, -data.size % 8);
}

/* An array's flags, size and name come before its content. */
static size_t array_size(const char *name, size_t content_size) {
    return 2 * element_size(8) + element_size(strlen(name)) + content_size;
}

static cs_status start_array(FILE *stream, uint32_t class, const char *name, size_t rows, size_t cols,
                             size_t content_size) {
    size_t size = array_size(name, content_size);
    if (size > INT32_MAX) return CS_EOVERFLOW;
    const uint32_t words[] = {MI_MATRIX, size, MI_UINT32, 8, class, 0, MI_INT32, 8, rows, cols};
    CS_TRY(put(stream, words, sizeof words));
    return put_element(stream, MI_INT8, (cs_bytes){name, strlen(name)});
}

static cs_status put_strings(FILE *stream, const cs_saved *list) {
    size_t size = 0;
    for (size_t i = 0; i < entry_count(list); i++)
        size += TAG_SIZE + array_size("", element_size(list->strings[i].size));
    CS_TRY(start_array(stream, MX_CELL, list->name, list->rows, list->cols, size));
    for (size_t i = 0; i < entry_count(list); i++) {
        cs_bytes text = list->strings[i];
        CS_TRY(
            start_array(stream, MX_CHAR, "", text.size > 0, count_characters(text), element_size(text.size)));
        CS_TRY(put_element(stream, MI_UTF8, text));
    }
    return CS_OK;
}

cs_status cs_write_mat(FILE *stream, const cs_saved *variables, int count) {
    fprintf(stream, "%-124s", "MATLAB 5.0 MAT-file, written by costate");
    CS_TRY(put(stream, (uint16_t[]){0x0100, 'M' << 8 | 'I'}, 4));
    for (const cs_saved *variable = variables; variable < variables + count; variable++) {
        cs_bytes data = matrix_bytes(variable);
        if (!variable->data) {
            CS_TRY(put_strings(stream, variable));
            continue;
        }
        CS_TRY(start_array(stream, MX_DOUBLE, variable->name, variable->rows, variable->cols,
                           element_size(data.size)));
        CS_TRY(put_element(stream, MI_DOUBLE, data));
    }
    return CS_OK;
}
