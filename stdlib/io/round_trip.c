#include "io/round_trip.h"

#include <stdlib.h>
#include <string.h>

#include "io/open.h"
#include "io/table.h"

typedef struct {
    const cs_bytes *labels[2]; /* by axis */
    char delimiter, decimal;
    int rows, cols; /* of the top left corner that is tried */
    cs_buffer entries;
    bool has_same_size;
} sample;

static double *take_entries(void *context, int rows, int cols) {
    sample *table = context;
    table->has_same_size = rows == table->rows && cols == table->cols;
    if (cs_buffer_reserve(&table->entries, (size_t)rows * cols * sizeof(double)) != CS_OK) return nullptr;
    return (double *)table->entries.data;
}

static bool are_same(const cs_buffer *loaded, const cs_bytes *saved, int count) {
    size_t at = 0;
    for (int i = 0; saved && i < count; at += saved[i++].size + 1)
        if (at >= loaded->size || strcmp(loaded->data + at, saved[i].data) != 0) return false;
    return at == loaded->size;
}

static cs_status load(sample *table, cs_bytes text, const cs_table_options *options, bool *same) {
    [[gnu::cleanup(cs_input_close)]] cs_input input = {.allocate = take_entries, .context = table};
    const cs_container *container;
    *same = false;
    CS_TRY(cs_open_bytes(&input, text, nullptr, &container));
    if (container) return CS_OK;
    CS_TRY(cs_read_table(&input, options));
    *same = table->has_same_size && are_same(&input.labels[CS_ROWS], table->labels[CS_ROWS], table->rows) &&
            are_same(&input.labels[CS_COLUMNS], table->labels[CS_COLUMNS], table->cols);
    return CS_OK;
}

static cs_status write_corner(sample *table, const cs_saved *matrix, cs_buffer *text) {
    size_t height = table->rows * sizeof(double);
    CS_BUFFER(entries);
    for (size_t j = 0; j < (size_t)table->cols; j++)
        CS_TRY(cs_buffer_append(&entries, matrix->data + j * matrix->rows, height));
    FILE *stream = open_memstream(&text->data, &text->size);
    if (!stream) return CS_ENOMEM;
    cs_saved corner = {.rows = table->rows, .cols = table->cols, .data = (const double *)entries.data};
    cs_status status = cs_write_table(stream, &corner, table->labels[CS_ROWS], table->labels[CS_COLUMNS],
                                      table->delimiter, table->decimal);
    return fclose(stream) == 0 ? status : CS_ENOMEM;
}

static cs_status check_corner(sample table, const cs_saved *matrix, int rows, int cols) {
    table.rows = rows < matrix->rows ? rows : matrix->rows;
    table.cols = cols < matrix->cols ? cols : matrix->cols;
    CS_BUFFER(text);
    CS_TRY(write_corner(&table, matrix, &text));
    bool same;
    cs_table_options options = {.comment = '#', .comment_is_default = true};
    cs_status status = load(&table, cs_buffer_bytes(&text), &options, &same);
    if (status == CS_EFORMAT) {
        options.delimiter = table.delimiter;
        options.decimal = table.decimal;
        options.header = table.labels[CS_COLUMNS] ? CS_YES : CS_NO;
        options.row_labels = table.labels[CS_ROWS] ? CS_YES : CS_NO;
        status = load(&table, cs_buffer_bytes(&text), &options, &same);
    }
    cs_buffer_free(&table.entries);
    return status == CS_OK && !same ? CS_EFORMAT : status;
}

cs_status cs_check_round_trip(const cs_saved *matrix, const cs_bytes *row_labels, const cs_bytes *col_labels,
                              char delimiter, char decimal) {
    /* Two strips hold every label, and enough numbers to show the layout, at a small cost beside the whole.
     */
    enum { TOP_ROWS = 8, LEFT_COLUMNS = 3 };
    if (!row_labels && !col_labels) return CS_OK;
    const sample table = {{row_labels, col_labels}, delimiter, decimal, .has_same_size = false};
    CS_TRY(check_corner(table, matrix, TOP_ROWS, matrix->cols));
    return row_labels && matrix->rows > TOP_ROWS ? check_corner(table, matrix, matrix->rows, LEFT_COLUMNS)
                                                 : CS_OK;
}
