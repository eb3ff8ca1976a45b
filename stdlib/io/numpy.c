#include "io/numpy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/cancel.h"
#include "io/elements.h"
#include "io/zip.h"

enum { LONGEST_HEADER = 1 << 20, MOST_DIMENSIONS = 64, TILE_BYTES = 1 << 19 };

typedef struct {
    cs_input *input;
    FILE *stream;
    uint64_t left; /* bytes */
    cs_variable variable;
    cs_element element;
    bool big_endian, fortran_order;
} array;

static cs_status take(array *source, void *data, size_t size) {
    if (size > source->left || fread(data, 1, size, source->stream) != size)
        return cs_refuse(source->input, 0, "the file is cut short");
    source->left -= size;
    return cs_poll_cancel();
}

/* The header is a Python dictionary. Gives the start of a key's value, or "". */
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at) return "";
    at += strlen(key);
    return at + strspn(at + (*at != '\0'), " :") + (*at != '\0');
}

static bool parse_shape(const char *at, cs_variable *variable) {
    int64_t extents[MOST_DIMENSIONS];
    int rank = 0;
    if (*at++ != '(') return false;
    for (char *end; at += strspn(at, " "), isdigit((unsigned char)*at) && rank < MOST_DIMENSIONS;) {
        extents[rank++] = strtoll(at, &end, 10);
        at = end + strspn(end, "L ,");
    }
    cs_describe_array(variable, rank, extents);
    return *at == ')';
}

static bool parse_type(const char *at, array *source) {
    cs_variable *variable = &source->variable;
    if (*at == '[') {
        cs_set_kind(variable, "structured array");
        return true;
    }
    if (!*at || !strchr("'\"", *at) || !at[1] || !strchr("<>|=", at[1]) || !at[2]) return false;
    const bool big_machine = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    long size = strtol(at + 3, nullptr, 10);
    if (size < 0 || size > LONGEST_HEADER) return false;
    source->big_endian = at[1] == '>' || (at[1] != '<' && big_machine);
    source->element = (cs_element){(unsigned char)at[2], (int)size * (at[2] == 'U' ? 4 : 1),
                                   source->big_endian != big_machine};
    if (cs_is_real_element(source->element)) return true;
    bool is_list = cs_is_matrix(variable) && (variable->rows == 1 || variable->cols == 1) && size > 0;
    cs_set_kind(variable, strchr("US", at[2])   ? (is_list ? CS_STRINGS_KIND : "text array")
                          : at[2] == 'c'        ? "complex array"
                          : at[2] == 'O'        ? "pickled object"
                          : strchr("mM", at[2]) ? "datetime array"
                                                : "raw array");
    return true;
}

static cs_status read_header(array *source) {
    unsigned char start[12] = {};
    CS_TRY(take(source, start, 10));
    if (memcmp(start, "\x93NUMPY", 6) != 0) return cs_refuse(source->input, 0, "it is not an .npy file");
    if (start[6] < 1 || start[6] > 3)
        return cs_refuse(source->input, 0, "version %d of the .npy format is unknown", start[6]);
    if (start[6] > 1) CS_TRY(take(source, start + 10, 2));
    size_t size = start[8] | start[9] << 8 | start[10] << 16 | (size_t)start[11] << 24;
    if (size > LONGEST_HEADER) return cs_refuse(source->input, 0, "its header is past the limit of 1 MB");
    CS_BUFFER(header);
    CS_TRY(cs_buffer_reserve(&header, size + 1));
    CS_TRY(take(source, header.data, size));
    header.data[size] = '\0';
    /* The fields of a structured type may have any name, so the later keys are sought after them. */
    const char *type = find_value(header.data, "descr"), *fields_end = strrchr(header.data, ']');
    const char *rest = fields_end ? fields_end : header.data, *order = find_value(rest, "fortran_order");
    source->fortran_order = strncmp(order, "True", 4) == 0;
    if ((source->fortran_order || strncmp(order, "False", 5) == 0) &&
        parse_shape(find_value(rest, "shape"), &source->variable) && parse_type(type, source))
        return CS_OK;
    return cs_refuse(source->input, 0, "its .npy header is malformed");
}

static cs_status read_strings(array *source) {
    const char *encoding = source->element.kind == 'S' ? "UTF-8" : source->big_endian ? "UCS-4BE" : "UCS-4LE";
    size_t size = source->element.size;
    if ((double)source->left > source->input->most_bytes)
        return cs_refuse(source->input, 0, "its labels are past the limit of max_bytes");
    CS_BUFFER(text);
    CS_TRY(cs_buffer_reserve(&text, size));
    while (source->left > 0) {
        CS_TRY(take(source, text.data, size));
        CS_TRY(cs_add_label(source->input, CS_ROWS, (cs_bytes){text.data, size}, encoding, 0));
    }
    return CS_OK;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Reads tiles of whole rows, or of part of a long one, so that the transposition stays in the cache. */
static cs_status read_numbers(array *source, double *data) {
    size_t rows = source->variable.rows, cols = source->variable.cols, size = source->element.size;
    if (source->fortran_order || rows == 1 || cols == 1) rows *= cols, cols = 1;
    if (rows == 0 || cols == 0) return CS_OK;
    size_t tile_cols = least(cols, TILE_BYTES / sizeof(double));
    size_t tile_rows = least(rows, TILE_BYTES / sizeof(double) / tile_cols);
    bool is_native = source->element.kind == 'f' && size == sizeof(double) && !source->element.swapped;
    CS_BUFFER(raw);
    CS_BUFFER(tile);
    if (!is_native) CS_TRY(cs_buffer_reserve(&raw, tile_rows * tile_cols * size));
    if (cols > 1) CS_TRY(cs_buffer_reserve(&tile, tile_rows * tile_cols * sizeof(double)));
    for (size_t i = 0; i < rows; i += tile_rows)
        for (size_t j = 0; j < cols; j += tile_cols) {
            size_t height = least(tile_rows, rows - i), width = least(tile_cols, cols - j);
            double *values = cols > 1 ? (double *)tile.data : data + i;
            CS_TRY(take(source, is_native ? (void *)values : raw.data, height * width * size));
            if (!is_native) cs_convert_elements(source->element, raw.data, height * width, values);
            for (size_t c = 0; c < width && cols > 1; c++)
                for (size_t r = 0; r < height; r++) data[i + r + (j + c) * rows] = values[r * width + c];
        }
    return CS_OK;
}

static cs_status read_array(array *source) {
    const cs_variable *variable = &source->variable;
    CS_TRY(read_header(source));
    bool is_strings = strcmp(variable->kind, CS_STRINGS_KIND) == 0;
    if (!is_strings && !cs_is_matrix(variable)) return cs_refuse(source->input, 0, "it holds no matrix");
    double bytes = (double)variable->rows * (double)variable->cols * source->element.size;
    if (bytes != (double)source->left)
        return cs_refuse(
            source->input, 0, "its header promises a %lldx%lld array of %.0f bytes, but %llu follow",
            (long long)variable->rows, (long long)variable->cols, bytes, (unsigned long long)source->left);
    if (is_strings) return read_strings(source);
    double *data;
    CS_TRY(cs_new_matrix(source->input, variable->rows, variable->cols, &data));
    return read_numbers(source, data);
}

static cs_status visit_file(cs_input *input, cs_status (*visit)(array *), array *source) {
    *source = (array){.input = input, .stream = input->stream, .left = input->size};
    return fseeko(input->stream, 0, SEEK_SET) == 0 ? visit(source) : CS_ESYSTEM;
}

static cs_status list_npy(cs_input *input) {
    array source;
    CS_TRY(visit_file(input, read_header, &source));
    return cs_add_variable(input, &source.variable, (cs_bytes){"", 0});
}

static cs_status read_npy(cs_input *input, const cs_variable *) {
    return visit_file(input, read_array, &(array){});
}

const cs_container cs_npy = {list_npy, read_npy};

static cs_status visit_entry(cs_zip *zip, int index, cs_status (*visit)(array *), array *source) {
    cs_zip_entry entry = cs_zip_entry_at(zip, index);
    if (!(source->stream = cs_zip_stream(zip, index))) return CS_EFORMAT;
    source->left = entry.size;
    cs_status status = visit(source);
    fclose(source->stream);
    return status;
}

static cs_status list_entries(cs_input *input, cs_zip *zip) {
    for (int i = 0; i < zip->count; i++) {
        const char *name = cs_zip_entry_at(zip, i).name, *extension = strrchr(name, '.');
        if (!extension || strcmp(extension, ".npy") != 0 || strncmp(name, "__MACOSX/", 9) == 0) continue;
        array source = {.input = input, .variable.position = i};
        CS_TRY(visit_entry(zip, i, read_header, &source));
        CS_TRY(cs_add_variable(input, &source.variable, (cs_bytes){name, extension - name}));
    }
    if (input->variables.size > 0) return CS_OK;
    return cs_refuse(input, 0,
                     "it is a zip archive with no NumPy arrays; if it is a spreadsheet, save it as CSV");
}

/* Reads the variable, or with null lists them all. Only what is read is unpacked, within its own limit. */
static cs_status visit_npz(cs_input *input, const cs_variable *variable) {
    cs_zip zip;
    cs_status status = cs_zip_open(&zip, input->stream, UINT64_MAX);
    if (status == CS_OK)
        status = variable ? visit_entry(&zip, (int)variable->position, read_array, &(array){.input = input})
                          : list_entries(input, &zip);
    if (status == CS_EFORMAT && *zip.cause)
        cs_explain(input, 0, "the zip archive cannot be read: %s", zip.cause);
    cs_zip_close(&zip);
    return status;
}

static cs_status list_npz(cs_input *input) { return visit_npz(input, nullptr); }

const cs_container cs_npz = {list_npz, visit_npz};
