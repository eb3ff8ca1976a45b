#include "io/octave.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/cell.h"
#include "io/lines.h"

enum { MOST_DIMENSIONS = 64 };

typedef struct {
    cs_lines lines;
    cs_bytes line; /* what is left of the current one */
    int64_t line_offset;
    char type[CS_KIND_SIZE];
    int64_t extents[MOST_DIMENSIONS], nonzeros;
    int rank;
    bool by_columns; /* the order of the entries, or of a permutation */
} reader;

static void close_reader(reader *file) { cs_buffer_free(&file->lines.buffer); }

static cs_status advance(reader *file) {
    file->line_offset = cs_lines_tell(&file->lines);
    return cs_next_line(&file->lines, &file->line);
}

/* If the line is "# key: value", leaves the value of it. */
static bool take_key(reader *file, const char *key) {
    cs_bytes line = file->line;
    size_t size = strlen(key);
    if (!line.data || line.size < size + 3 || memcmp(line.data, "# ", 2) != 0 ||
        memcmp(line.data + 2, key, size) != 0 || line.data[size + 2] != ':')
        return false;
    file->line = cs_trim((cs_bytes){line.data + size + 3, line.size - size - 3});
    return true;
}

static cs_status next_number(reader *file, double *value) {
    cs_input *input = file->lines.input;
    while (file->line.data && (file->line = cs_trim(file->line)).size == 0) CS_TRY(advance(file));
    if (!file->line.data || *file->line.data == '#')
        return cs_refuse(input, file->lines.number, "the variable ends before all its numbers are given");
    const char *space = memchr(file->line.data, ' ', file->line.size);
    cs_cell cell = {.text = {file->line.data, space ? (size_t)(space - file->line.data) : file->line.size}};
    if (cs_scan_decimal(cell.text.data, cell.text.size, '.', &cell.form, &cell.value) != cell.text.size)
        cs_classify_cell(&cell, false);
    if (cell.kind == CS_TEXT || cell.form.mark == ',')
        return cs_refuse(input, file->lines.number, "'%.*s' is not a number", CS_EXCERPT(cell.text));
    file->line = (cs_bytes){file->line.data + cell.text.size, file->line.size - cell.text.size};
    *value = cell.value;
    return CS_OK;
}

static cs_status next_whole(reader *file, int64_t least, int64_t most, int64_t *whole) {
    double value;
    CS_TRY(next_number(file, &value));
    if (!(value >= (double)least && value <= (double)most && value == floor(value)))
        return cs_refuse(file->lines.input, file->lines.number, "%g is out of range for a size or an index",
                         value);
    *whole = (int64_t)value;
    return CS_OK;
}

static cs_status next_size(reader *file, int64_t *size) {
    return next_whole(file, 0, (int64_t)1 << 53, size);
}

static bool type_has(const reader *file, const char *word) { return strstr(file->type, word) != nullptr; }

/* Reads the lines from "# type:" up to the data. */
static cs_status read_heading(reader *file) {
    CS_TRY(advance(file));
    if (!take_key(file, "type"))
        return cs_refuse(file->lines.input, file->lines.number, "'# type:' must follow '# name:'");
    size_t lead = strncmp(file->line.data, "global ", 7) == 0 && file->line.size > 7 ? 7 : 0;
    snprintf(file->type, sizeof file->type, "%.*s", (int)(file->line.size - lead), file->line.data + lead);
    file->rank = 2;
    file->extents[0] = file->extents[1] = 1;
    file->nonzeros = 0;
    file->by_columns = false;
    for (;;) {
        CS_TRY(advance(file));
        if (take_key(file, "rows")) {
            CS_TRY(next_size(file, &file->extents[0]));
        } else if (take_key(file, "columns")) {
            CS_TRY(next_size(file, &file->extents[1]));
        } else if (take_key(file, "size")) {
            CS_TRY(next_size(file, &file->extents[0]));
            file->extents[1] = file->extents[0];
        } else if (take_key(file, "nnz")) {
            CS_TRY(next_size(file, &file->nonzeros));
        } else if (take_key(file, "orient")) {
            file->by_columns = *file->line.data == 'c';
        } else if (take_key(file, "ndims")) {
            int64_t rank;
            CS_TRY(next_whole(file, 2, MOST_DIMENSIONS, &rank));
            for (file->rank = 0; file->rank < rank;) CS_TRY(next_size(file, &file->extents[file->rank++]));
            file->by_columns = true;
        } else if (file->line.size < 6 || memcmp(file->line.data, "# base", 6) != 0) {
            return CS_OK;
        }
    }
}

/* Reads base, limit and increment, and sets the length. As in Octave, rounding does not lose the last entry.
 */
static cs_status read_range(reader *file, double range[3]) {
    for (int i = 0; i < 3; i++) CS_TRY(next_number(file, &range[i]));
    /* With no increment, the limit is the length. */
    double steps = range[2] == 0 ? range[1] - 1 : (range[1] - range[0]) / range[2], nearest = round(steps);
    double reached = range[0] + nearest * range[2];
    bool hits_limit = fabs(reached - range[1]) <= 3 * DBL_EPSILON * fmax(fabs(reached), fabs(range[1])) ||
                      fabs(steps - nearest) <= 3 * DBL_EPSILON * (nearest + 1);
    file->extents[1] = (int64_t)fmin(fmax((hits_limit ? nearest : floor(steps)) + 1, 0), 0x1p53);
    return CS_OK;
}

static bool is_real(const reader *file) {
    return !type_has(file, "complex") && !type_has(file, "struct") &&
           (type_has(file, "matrix") || type_has(file, "scalar") || type_has(file, "range") ||
            type_has(file, "bool"));
}

static double entry_count(const reader *file) {
    double count = 1;
    for (int i = 0; i < file->rank; i++) count *= (double)file->extents[i];
    return count;
}

/* Text may hold anything, so it is passed over by its length. */
static cs_status skip_text(reader *file, double size) {
    int64_t start = cs_lines_tell(&file->lines);
    while (file->line.data && (double)(cs_lines_tell(&file->lines) - start) <= size) CS_TRY(advance(file));
    return advance(file);
}

/* Goes to the next "# name:". Cells, structs and functions hold variables of their own, which add to *inner.
 */
static cs_status skip_value(reader *file, double *inner) {
    if (strcmp(file->type, "cell") == 0) *inner += entry_count(file);
    while (file->line.data && strncmp(file->line.data, "# name:", 7) != 0) {
        int64_t length = 0;
        bool has_length = take_key(file, "length");
        if (has_length) CS_TRY(next_size(file, &length));
        if (has_length && type_has(file, "string")) {
            CS_TRY(skip_text(file, (double)length));
        } else {
            *inner += (double)length;
            CS_TRY(advance(file));
        }
    }
    return CS_OK;
}

static cs_status list_octave(cs_input *input) {
    [[gnu::cleanup(close_reader)]] reader file = {.lines.input = input};
    double inner = 0, range[3];
    CS_TRY(cs_lines_seek(&file.lines, 0, 1));
    do {
        CS_TRY(advance(&file));
    } while (file.line.data && strncmp(file.line.data, "# name:", 7) != 0);
    while (take_key(&file, "name")) {
        CS_BUFFER(name);
        CS_TRY(cs_buffer_append(&name, file.line.data, file.line.size));
        cs_variable variable = {.position = file.line_offset, .line = file.lines.number};
        CS_TRY(read_heading(&file));
        if (type_has(&file, "range")) CS_TRY(read_range(&file, range));
        cs_describe_array(&variable, file.rank, file.extents);
        if (!is_real(&file)) cs_set_kind(&variable, type_has(&file, "string") ? "string" : file.type);
        if (inner > 0)
            inner--;
        else
            CS_TRY(cs_add_variable(input, &variable, cs_buffer_bytes(&name)));
        CS_TRY(skip_value(&file, &inner));
    }
    return CS_OK;
}

/* The kinds of matrix that list only the entries which are not zero. */
static cs_status read_scattered(reader *file, int64_t rows, int64_t cols, double *data) {
    bool is_sparse = type_has(file, "sparse"), is_permutation = type_has(file, "permutation");
    memset(data, 0, rows * cols * sizeof *data);
    for (int64_t k = 1; k <= (is_sparse ? file->nonzeros : rows < cols ? rows : cols); k++) {
        int64_t i = k, j = k;
        double value = 1;
        if (is_sparse || (is_permutation && file->by_columns)) CS_TRY(next_whole(file, 1, rows, &i));
        if (is_sparse || (is_permutation && !file->by_columns)) CS_TRY(next_whole(file, 1, cols, &j));
        if (!is_permutation) CS_TRY(next_number(file, &value));
        data[i - 1 + (j - 1) * rows] = value;
    }
    return CS_OK;
}

static bool is_scattered(const reader *file) {
    return type_has(file, "sparse") || type_has(file, "diagonal") || type_has(file, "permutation");
}

static cs_status read_entries(reader *file, int64_t rows, int64_t cols, double *data) {
    if (is_scattered(file)) return read_scattered(file, rows, cols, data);
    if (file->by_columns) rows *= cols, cols = 1;
    for (int64_t i = 0; i < rows && cols > 0; i++)
        for (int64_t j = 0; j < cols; j++) CS_TRY(next_number(file, &data[i + j * rows]));
    return CS_OK;
}

static cs_status read_octave(cs_input *input, const cs_variable *variable) {
    [[gnu::cleanup(close_reader)]] reader file = {.lines.input = input};
    double *data, range[3];
    CS_TRY(cs_lines_seek(&file.lines, variable->position, variable->line));
    CS_TRY(advance(&file));
    CS_TRY(read_heading(&file));
    bool is_range = type_has(&file, "range");
    if (is_range) CS_TRY(read_range(&file, range));
    int64_t rows = file.extents[0], cols = file.extents[1];
    if (!is_range && !is_scattered(&file) && entry_count(&file) > (double)input->size)
        return cs_refuse(input, variable->line, "the file is too short for a %lldx%lld matrix",
                         (long long)rows, (long long)cols);
    CS_TRY(cs_new_matrix(input, rows, cols, &data));
    if (!is_range) CS_TRY(read_entries(&file, rows, cols, data));
    for (int64_t k = 0; k < rows * cols; k++) {
        if (is_range) data[k] = range[0] + (double)k * range[2];
        if (is_range && (data[k] - range[1]) * range[2] > 0) data[k] = range[1];
        if (*file.type == 'f') data[k] = (float)data[k];
    }
    while (file.line.data && (file.line = cs_trim(file.line)).size == 0) CS_TRY(advance(&file));
    if (!file.line.data || *file.line.data == '#') return CS_OK;
    return cs_refuse(input, file.lines.number, "the variable has more numbers than its size allows");
}

const cs_container cs_octave = {list_octave, read_octave};
