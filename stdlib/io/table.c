#include "io/table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/formula.h"
#include "io/table_layout.h"

/* The next row of the table's body. A comment that could be a labelled row is noted on the way. */
static cs_status next_row(cs_table *table) {
    cs_records *records = &table->records;
    for (;;) {
        CS_TRY(cs_next_record(records));
        if (records->count == 0) return CS_OK;
        if (!records->is_comment && records->place.line != table->units_line) return CS_OK;
        if (records->is_comment && !records->comment_is_spaced && records->count == table->width &&
            cs_count_cells(records->cells, records->count).numbers > 0)
            table->marked_line = records->place.line;
    }
}

static cs_status refuse_width(cs_table *table, long line, int count, int width) {
    bool may_be_decimal = table->records.delimiter == ',' && count + width == 3 &&
                          table->columns->texts == 0 && table->columns->whole == table->columns->numbers;
    return cs_refuse(table->input, line,
                     "it has %d cell%s, but the other rows have %d; %spass skip = {%ld} to leave it out",
                     count, count == 1 ? "" : "s", width,
                     may_be_decimal ? "pass decimal = \",\" for one column with decimal commas, or " : "",
                     line);
}

static inline void tally(cs_table *table, cs_column *column, const cs_cell *cell) {
    if (cell->kind == CS_NUMBER) {
        column->numbers++;
        column->whole += cell->form.is_whole;
        column->quoted += cell->quoted && cell->form.mark != ',';
        unsigned mark = cell->form.mark == '.' ? CS_POINT : cell->form.mark == ',' ? CS_COMMA : 0;
        column->marks |= cell->form.may_be_group ? mark * CS_UNSURE_POINT : mark;
    } else if (cell->kind == CS_TEXT) {
        column->texts++;
        column->near_numbers +=
            cs_resembles_number(cell->text) && (!cell->quoted || column != table->columns);
        column->numbered += cs_has_digit(cell->text);
        unsigned hash = 1;
        for (size_t i = 0; i < cell->text.size; i++) hash = hash * 131 + (unsigned char)cell->text.data[i];
        column->repeats |= hash == column->last_text;
        column->last_text = hash;
        return;
    } else {
        column->missing += cell->kind == CS_MISSING;
    }
    table->bare_values |= !cell->quoted && cell->kind != CS_EMPTY;
}

static cs_status survey_row(cs_table *table) {
    const cs_records *records = &table->records;
    if (records->used > table->width)
        return refuse_width(table, records->place.line, records->used, table->width);
    if (records->used > table->used_width) table->used_width = records->used;
    if (records->count < table->shortest) {
        table->shortest = records->count;
        table->shortest_line = records->place.line;
    }
    for (int j = 0; j < records->used; j++) tally(table, &table->columns[j], &records->cells[j]);
    return ++table->rows < INT_MAX ? CS_OK : cs_check_extent(table->input, INT_MAX + 1.0, table->width);
}

static bool is_totals(const cs_table *table) {
    static const char *const words[] = {"total", "totals", "total:", "grand total", "sum", nullptr};
    const cs_cell *cell = table->records.cells, *end = cell + table->records.used;
    while (cell < end && cell->kind == CS_EMPTY) cell++;
    return cell < end && cell->kind == CS_TEXT && cs_is_one_of(cell->text, words) &&
           (!cell->quoted || end[-1].quoted || table->options->keep_totals != CS_INFER);
}

static cs_status go_to(cs_table *table, cs_place place) {
    CS_TRY(cs_records_seek(&table->records, place));
    return cs_next_record(&table->records);
}

static cs_status survey(cs_table *table) {
    cs_records *records = &table->records;
    CS_TRY(go_to(table, table->top));
    table->shortest = table->width;
    table->first_column_counts = true;
    records->keep_blank = table->options->keep_blank_rows == CS_YES;
    for (long start = 0;;) {
        CS_TRY(next_row(table));
        if (records->count == 0) return CS_OK;
        if (table->first_column_counts) {
            cs_cell cell = records->cells[0];
            cs_classify_cell(&cell, false);
            if (table->rows == 0) start = cell.value == 1;
            table->first_column_counts = cell.form.is_whole && cell.value == (double)(start + table->rows);
        }
        if (records->blank_line) table->blank_line = records->blank_line;
        table->totals_line = is_totals(table) ? records->place.line : 0;
        if (table->totals_line && table->options->keep_totals == CS_NO) continue;
        CS_TRY(survey_row(table));
    }
}

static cs_status add_label(cs_table *table, cs_axis axis, cs_bytes text) {
    if (text.size > 0 && *text.data == '\'' && cs_needs_apostrophe(text))
        text = (cs_bytes){text.data + 1, text.size - 1};
    return cs_add_label(table->input, axis, text, "UTF-8", table->records.place.line);
}

/* Chooses the columns, with the current record for their names. */
static cs_status name_columns(cs_table *table) {
    const cs_records *records = &table->records;
    CS_BUFFER(room);
    CS_TRY(cs_buffer_reserve(&room, table->width * (sizeof(cs_cell) + sizeof(int))));
    cs_cell *names = (cs_cell *)room.data;
    int *sources = (int *)(names + table->width);
    for (int j = 0, k = -table->unnamed; j < table->width; j++, k++)
        names[j] = k >= 0 && k < records->count ? records->cells[k] : (cs_cell){.text = {"", 0}};
    CS_TRY(cs_choose_columns(table, names));
    for (int j = 0; j < table->width; j++)
        if (table->columns[j].target != CS_UNUSED) sources[table->columns[j].target] = j;
    for (int k = 0; k < table->cols; k++) CS_TRY(add_label(table, CS_COLUMNS, names[sources[k]].text));
    return CS_OK;
}

static cs_status settle_columns(cs_table *table) {
    cs_records *records = &table->records;
    records->convert = true;
    CS_TRY(go_to(table, table->top));
    CS_TRY(cs_judge_top(table));
    if (table->top_role == CS_TOP_IS_HEADER) return name_columns(table);
    if (table->top_role == CS_TOP_IS_ROW) CS_TRY(survey_row(table));
    /* numpy.savetxt writes its header as a comment. */
    if (table->comment.line && table->options->header != CS_NO) {
        CS_TRY(go_to(table, table->comment));
        cs_census census = cs_count_cells(records->cells, records->count);
        if (records->used == table->used_width && census.numbers == 0 &&
            !memchr(records->cells->text.data, ':', records->cells->text.size))
            return name_columns(table);
    }
    return cs_choose_columns(table, nullptr);
}

/* What the survey met that is wrong or ambiguous, now that the columns are known. */
static cs_status check_rows(cs_table *table) {
    const cs_table_options *options = table->options;
    int needed = table->used_width;
    for (int j = needed; j < table->width; j++)
        if (table->columns[j].target != CS_UNUSED || j == table->label_column) needed = j + 1;
    if (table->rows == 0)
        return cs_refuse(table->input, table->top.line, "no rows of numbers follow the header");
    if (table->shortest < needed) return refuse_width(table, table->shortest_line, table->shortest, needed);
    if (table->totals_line && options->keep_totals == CS_INFER)
        return cs_refuse(table->input, table->totals_line,
                         "the last row seems to hold totals; pass totals = \"skip\" or totals = \"keep\"");
    if (table->marked_line && table->label_column == 0 && options->comment_is_default)
        return cs_refuse(table->input, table->marked_line,
                         "it could be a comment, or a row whose label starts with #; pass comment = \"#\" or "
                         "comment = false");
    if (table->blank_line && table->label_column == CS_UNUSED && options->keep_blank_rows == CS_INFER &&
        !*table->input->warning)
        snprintf(table->input->warning, sizeof table->input->warning,
                 "line %ld is blank and is left out; blank_rows = \"keep\" reads such rows as missing values",
                 table->blank_line);
    return CS_OK;
}

/* A cell that is not simply a number with the file's decimal mark. */
static cs_status read_odd_cell(cs_table *table, int j, double *value) {
    const cs_cell *cell = &table->records.cells[j];
    long line = table->records.place.line;
    if (cell->kind == CS_TEXT) {
        bool is_first = j == cs_first_column(table) && table->label_column == CS_UNUSED;
        return cs_refuse(
            table->input, line,
            "column %d holds '%.*s', which is not a number; correct it, or see the options %sskip, "
            "columns and missing",
            j + 1, CS_EXCERPT(cell->text), is_first ? "row_labels, " : "");
    }
    if (!cell->form.may_be_group && !table->options->decimal) return CS_OK;
    if (!table->decimal)
        return cs_refuse(
            table->input, line,
            "the '%c' of '%.*s' in column %d could mark decimals or thousands; pass decimal = \".\" "
            "or decimal = \",\"",
            cell->form.mark, CS_EXCERPT(cell->text), j + 1);
    if (!cell->form.may_be_group)
        return cs_refuse(table->input, line, "column %d holds '%.*s', but the option decimal is '%c'", j + 1,
                         CS_EXCERPT(cell->text), table->decimal);
    *value = round(1000 * cell->value);
    return CS_OK;
}

static cs_status fill(cs_table *table, double *data) {
    cs_records *records = &table->records;
    if (table->top_role == CS_TOP_IS_ROW)
        CS_TRY(cs_records_seek(records, table->top));
    else
        CS_TRY(go_to(table, table->top));
    for (int64_t i = 0; i < table->rows; i++) {
        do {
            CS_TRY(next_row(table));
        } while (table->options->keep_totals == CS_NO && is_totals(table) &&
                 records->place.line != table->top.line);
        if (records->count < table->shortest)
            return cs_refuse(table->input, records->place.line, "the file changed while it was read");
        for (int j = 0; j < table->shortest; j++) {
            const cs_cell *cell = &records->cells[j];
            if (table->columns[j].target == CS_UNUSED) continue;
            double *entry = &data[i + table->columns[j].target * table->rows];
            *entry = cell->value;
            if (cell->kind == CS_TEXT || (cell->form.mark && cell->form.mark != table->decimal))
                CS_TRY(read_odd_cell(table, j, entry));
        }
        if (table->label_column != CS_UNUSED)
            CS_TRY(add_label(table, CS_ROWS, records->cells[table->label_column].text));
    }
    return CS_OK;
}

static cs_status read_table(cs_table *table) {
    double *data;
    CS_TRY(cs_find_table(table));
    if (!(table->columns = calloc(table->width, sizeof *table->columns))) return CS_ENOMEM;
    CS_TRY(survey(table));
    CS_TRY(settle_columns(table));
    CS_TRY(check_rows(table));
    CS_TRY(cs_new_matrix(table->input, table->rows, table->cols, &data));
    return fill(table, data);
}

cs_status cs_read_table(cs_input *input, const cs_table_options *options) {
    cs_table table = {input, options, .records = {.lines.input = input, .options = options}};
    cs_status status = read_table(&table);
    cs_records_free(&table.records);
    free(table.columns);
    return status;
}
