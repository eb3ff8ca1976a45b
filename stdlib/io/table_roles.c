/* Whether the top row of a table is its header, and which columns hold its labels and its numbers. */
#include <string.h>

#include "io/table_layout.h"

/* The top row, over the columns that hold numbers below it. */
typedef struct {
    int numbers, texts, quoted;
    bool whole, monotone, counts_from_zero, counts_from_one, years;
    bool text_follows_number;
    double body_numbers, body_whole;
} top_row;

static top_row describe_top(const cs_table *table) {
    const cs_records *records = &table->records;
    top_row top = {.whole = true, .counts_from_zero = true, .counts_from_one = true, .years = true};
    bool rising = true, falling = true;
    double last = 0;
    for (int j = 0; j < records->used && j < table->width; j++) {
        const cs_cell *cell = &records->cells[j];
        if (cs_holds_text(table, &table->columns[j]) || cell->kind == CS_EMPTY) continue;
        top.quoted += cell->quoted && cell->form.mark != ',';
        if (cell->kind == CS_TEXT && (table->rows > 0 || j > 0)) {
            top.texts++;
            top.text_follows_number |= top.numbers > 0;
        }
        if (cell->kind != CS_NUMBER) continue;
        top.whole &= cell->form.is_whole;
        top.counts_from_zero &= cell->form.is_whole && cell->value == top.numbers;
        top.counts_from_one &= cell->form.is_whole && cell->value == top.numbers + 1;
        top.years &= cell->form.is_whole && cell->value >= 1900 && cell->value <= 2100;
        rising &= top.numbers == 0 || cell->value > last;
        falling &= top.numbers == 0 || cell->value < last;
        last = cell->value;
        top.numbers++;
        top.body_numbers += table->columns[j].numbers;
        top.body_whole += table->columns[j].whole;
    }
    top.monotone = top.numbers >= 2 && (rising || falling);
    return top;
}

/* Whether a top row that holds numbers is the header. CS_INFER means that it could be either. */
static cs_choice judge_numbers(const cs_table *table) {
    enum { ENOUGH_EVIDENCE = 12 };
    int first = cs_first_column(table);
    const cs_column *column = &table->columns[first];
    const cs_cell *corner = &table->records.cells[first < table->records.count ? first : 0];
    top_row top = describe_top(table);
    bool labelled = cs_holds_text(table, column);
    bool unlike_body = top.whole && top.body_numbers > 0 && top.body_whole == 0;
    bool surely_names = unlike_body && top.numbers >= 3 && top.body_numbers >= ENOUGH_EVIDENCE;

    if (table->rows == 0) return CS_NO;
    if (table->bare_values && top.quoted > 0 && top.quoted >= top.numbers + top.texts) return CS_YES;
    if (top.texts > top.numbers) return CS_YES;
    if (top.texts > 0)
        return top.monotone && !top.text_follows_number && (top.years || surely_names) ? CS_YES : CS_INFER;
    if (top.numbers == 0) return CS_NO;
    if (corner->kind == CS_EMPTY) {
        if (labelled || (table->first_column_counts && table->rows > 1)) return CS_YES;
        if (top.counts_from_zero || top.counts_from_one) return top.numbers > 1 ? CS_YES : CS_INFER;
        bool column_has_gaps = cs_filled(column) < table->rows;
        return !column_has_gaps && (top.monotone || unlike_body) ? CS_INFER : CS_NO;
    }
    if (corner->quoted && table->bare_values) return CS_NO;
    if (labelled) {
        bool odd_corner = column->numbered == column->texts && !cs_has_digit(corner->text) && table->rows > 1;
        bool could_be_names = top.monotone && (unlike_body || top.years || odd_corner);
        return !could_be_names ? CS_NO : surely_names ? CS_YES : CS_INFER;
    }
    /* pandas names columns 0, 1, 2 … by default, and writes a point in every real number. */
    if (!top.counts_from_zero || table->records.delimiter == ' ') return CS_NO;
    return surely_names ? CS_YES : unlike_body || top.numbers >= 3 ? CS_INFER : CS_NO;
}

static cs_status refuse_header(cs_table *table, int names, int cells) {
    return cs_refuse(table->input, table->top.line,
                     "the header has %d names, but the rows have %d cells; if it is a title, pass skip = %ld",
                     names, cells, table->top.line);
}

/* R leaves out the name above its row labels; otherwise a short row of words is a title, or a fault. */
static cs_status judge_short_header(cs_table *table) {
    const cs_records *records = &table->records;
    const cs_table_options *options = table->options;
    const cs_column *columns = table->columns;
    bool one_short = records->count == table->used_width - 1;
    if (one_short && options->row_labels != CS_NO &&
        (options->row_labels == CS_YES || cs_holds_text(table, columns) ||
         (table->first_column_counts && table->rows > 1 && records->count > 1))) {
        table->unnamed = 1;
        return CS_OK;
    }
    if (one_short && table->width == 2 && records->delimiter == ',' && !options->delimiter &&
        columns[0].whole == columns[0].numbers && columns[1].whole == columns[1].numbers)
        return cs_refuse(table->input, table->top.line,
                         "one name stands above pairs such as 1,5; pass decimal = \",\" for one column, or "
                         "delimiter = \",\" for two");
    if (options->header != CS_YES && (records->delimiter == ' ' || records->count == 1)) {
        table->top_role = CS_TOP_IS_TITLE;
        return CS_OK;
    }
    return refuse_header(table, records->count, table->used_width);
}

cs_status cs_judge_top(cs_table *table) {
    const cs_records *records = &table->records;
    cs_choice header = table->options->header;
    if (header == CS_INFER) header = table->top_is_words ? CS_YES : judge_numbers(table);
    /* A short row of numbers is refused as a row. */
    if (header == CS_INFER && records->count < table->used_width) header = CS_NO;
    if (header == CS_INFER) {
        cs_census census = cs_count_cells(records->cells, records->count);
        const cs_cell *odd = &records->cells[census.first];
        for (int j = records->used < table->width ? records->used : table->width; j-- > 0;)
            if (records->cells[j].kind == CS_TEXT && !cs_holds_text(table, &table->columns[j]))
                odd = &records->cells[j];
        return cs_refuse(
            table->input, table->top.line,
            "the row with '%.*s' could be the header or the first row of data; pass header = true "
            "or header = false",
            CS_EXCERPT(odd->text));
    }
    table->top_role = header == CS_YES ? CS_TOP_IS_HEADER : CS_TOP_IS_ROW;
    if (header == CS_NO) return CS_OK;
    if (records->used > table->width) return refuse_header(table, records->used, table->width);
    return records->count < table->used_width ? judge_short_header(table) : CS_OK;
}

static cs_status find_column(cs_table *table, const cs_cell *names, cs_column_name wanted, int *found) {
    *found = wanted.number - 1;
    if (wanted.number > table->width)
        return cs_refuse(table->input, 0, "it has no column %d, only %d", wanted.number, table->width);
    if (wanted.number > 0) return CS_OK;
    for (int j = 0; names && j < table->width; j++) {
        cs_bytes name = names[j].text;
        if (name.size != wanted.name.size || memcmp(name.data, wanted.name.data, name.size) != 0) continue;
        if (*found >= 0)
            return cs_refuse(table->input, table->top.line, "two columns are named '%.*s'", CS_EXCERPT(name));
        *found = j;
    }
    if (*found >= 0) return CS_OK;
    return cs_refuse(table->input, table->top.line, "no column is named '%.*s'%s", CS_EXCERPT(wanted.name),
                     names ? "" : ", since there is no header");
}

static bool holds_words(const cs_table *table, const cs_column *column) {
    return cs_holds_text(table, column) &&
           (column->near_numbers < column->texts || (column == table->columns && column->quoted > 0));
}

static cs_status choose_labels(cs_table *table, const cs_cell *names) {
    const cs_table_options *options = table->options;
    int first = cs_first_column(table);
    table->label_column = CS_UNUSED;
    if (options->row_labels == CS_NO) return CS_OK;
    if (options->label_column.number || options->label_column.name.data)
        return find_column(table, names, options->label_column, &table->label_column);
    /* pandas gives this name to an index that it has once read as a column. */
    static const char *const index_names[] = {"unnamed: 0", nullptr};
    bool is_index = names && table->used_width > first + 1 &&
                    (names[first].kind == CS_EMPTY || cs_is_one_of(names[first].text, index_names));
    if (options->row_labels == CS_YES || is_index) table->label_column = first;
    for (int j = first; j < table->width && table->label_column == CS_UNUSED; j++)
        if (holds_words(table, &table->columns[j]) &&
            (j == first || (table->rows > 1 && !table->columns[j].repeats)))
            table->label_column = j;
    return CS_OK;
}

static void warn_of_text(cs_table *table, const cs_cell *names, int j) {
    char *warning = table->input->warning;
    size_t length = strlen(warning), room = sizeof table->input->warning / 2;
    if (length >= room) return;
    const char *lead = length ? ", " : "text is left out (the option columns chooses what to load): column ";
    if (names)
        snprintf(warning + length, room, "%s'%.*s'", lead, CS_EXCERPT(names[j].text));
    else
        snprintf(warning + length, room, "%s%d", lead, j + 1);
}

static cs_status choose_numbers(cs_table *table, const cs_cell *names) {
    const cs_table_options *options = table->options;
    for (int j = 0; j < table->width; j++) table->columns[j].target = CS_UNUSED;
    for (int j; table->cols < options->column_count; table->cols++) {
        CS_TRY(find_column(table, names, options->columns[table->cols], &j));
        if (table->columns[j].target != CS_UNUSED)
            return cs_refuse(table->input, 0, "the option columns names column %d twice", j + 1);
        table->columns[j].target = table->cols;
    }
    if (options->column_count > 0) return CS_OK;
    for (int j = 0, first = cs_first_column(table); j < table->width; j++) {
        cs_column *column = &table->columns[j];
        bool is_margin = names ? names[j].kind == CS_EMPTY : j < first || j >= table->used_width;
        if (j == table->label_column || (is_margin && !cs_filled(column))) continue;
        if (holds_words(table, column) && column->texts > 0)
            warn_of_text(table, names, j);
        else
            column->target = table->cols++;
    }
    return table->cols > 0 ? CS_OK : cs_refuse(table->input, table->top.line, "no column holds only numbers");
}

static char choose_decimal(const cs_table *table) {
    unsigned marks = 0;
    for (const cs_column *column = table->columns; column < table->columns + table->width; column++)
        if (column->target != CS_UNUSED) marks |= column->marks;
    if (marks & CS_POINT) return marks & CS_COMMA ? 0 : '.';
    if (marks & CS_COMMA) return ',';
    return marks & CS_UNSURE_COMMA || table->records.delimiter == ';' ? 0 : '.';
}

cs_status cs_choose_columns(cs_table *table, const cs_cell *names) {
    CS_TRY(choose_labels(table, names));
    CS_TRY(choose_numbers(table, names));
    table->decimal = (char)(table->options->decimal ? table->options->decimal : choose_decimal(table));
    return CS_OK;
}
