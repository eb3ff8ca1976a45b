#include "io/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 1 << 20 };

static cs_status grow_cells(cs_records *records) {
    if (records->count >= CS_MOST_COLUMNS)
        return cs_refuse(records->lines.input, records->place.line,
                         "it has more than the limit of %d columns", CS_MOST_COLUMNS);
    records->cell_room.size = records->count * sizeof(cs_cell);
    CS_TRY(cs_buffer_reserve(&records->cell_room, sizeof(cs_cell)));
    records->cells = (cs_cell *)records->cell_room.data;
    return CS_OK;
}

static inline cs_status reserve_cell(cs_records *records) {
    bool fits = (records->count + 1) * sizeof(cs_cell) <= records->cell_room.room;
    return fits && records->count < CS_MOST_COLUMNS ? CS_OK : grow_cells(records);
}

static void classify(const cs_records *records, cs_cell *cell) {
    cs_classify_cell(cell, records->delimiter == ';');
}

static inline bool is_padding(char c, char delimiter) { return c == ' ' || (c == '\t' && delimiter != '\t'); }

static inline const char *skip_padding(const char *at, const char *end, char delimiter) {
    while (at < end && is_padding(*at, delimiter)) at++;
    return at;
}

static inline bool starts_remark(const cs_records *records, const char *at, const char *end) {
    return records->options->comment && *at == records->options->comment &&
           !cs_is_spreadsheet_error((cs_bytes){at, end - at});
}

static const char *find_delimiter(const char *at, const char *end, char delimiter) {
    if (delimiter != ' ') {
        const char *found = memchr(at, delimiter, end - at);
        return found ? found : end;
    }
    while (at < end && !is_padding(*at, delimiter)) at++;
    return at;
}

/* Reads a cell that is not a bare number. Returns where the next thing starts, or null for quotes that hold a
 * quote or a line end. */
static const char *take_cell(const cs_records *records, const char *at, const char *end, bool with_quotes,
                             cs_cell *cell) {
    char delimiter = records->delimiter;
    const char *after;
    if ((cell->quoted = with_quotes && at < end && *at == '"')) {
        const char *closing = memchr(at + 1, '"', end - at - 1);
        if (!closing) return nullptr;
        cell->text = (cs_bytes){at + 1, closing - at - 1};
        after = skip_padding(closing + 1, end, delimiter);
        if (after < end && (delimiter == ' ' ? after == closing + 1 : *after != delimiter)) return nullptr;
        size_t size = cs_scan_decimal(at + 1, cell->text.size, ',', &cell->form, &cell->value);
        cell->kind = CS_NUMBER;
        if (size > 0 && size == cell->text.size) return after;
    } else {
        after = find_delimiter(at, end, delimiter);
        cell->text = cs_trim((cs_bytes){at, after - at});
    }
    classify(records, cell);
    return after;
}

/* Splits a line in place, and reads its numbers on the way. *done is false if it needs libcsv. */
static cs_status split(cs_records *records, cs_bytes line, bool with_quotes, bool *done) {
    const char delimiter = records->delimiter, other_mark = delimiter == ',' ? '.' : ',';
    const char *at = line.data, *end = at + line.size;
    *done = true;
    for (records->count = 0;; at += delimiter != ' ') {
        at = skip_padding(at, end, delimiter);
        if (delimiter == ' ' && at == end) return CS_OK;
        CS_TRY(reserve_cell(records));
        cs_cell *cell = &records->cells[records->count++];
        size_t size =
            cs_scan_decimal(at, end - at, other_mark, &cell->form, records->convert ? &cell->value : nullptr);
        const char *after = skip_padding(at + size, end, delimiter);
        bool padded = after > at + size;
        if (size > 0 && padded && after < end && starts_remark(records, after, end) &&
            (delimiter == ' ' || !memchr(after, delimiter, end - after) || after[1] == ' '))
            after = end;
        if (size > 0 && (after == end || *after == delimiter || (padded && delimiter == ' '))) {
            cell->text = (cs_bytes){at, size};
            cell->kind = CS_NUMBER;
            cell->quoted = false;
        } else if (!(after = take_cell(records, at, end, with_quotes, cell))) {
            *done = false;
            return CS_OK;
        }
        if ((at = after) == end) return CS_OK;
    }
}

static void on_cell(void *text, size_t size, void *context) {
    cs_records *records = context;
    if (records->parser_status != CS_OK || (!text && records->delimiter == ' ')) return;
    if ((records->parser_status = reserve_cell(records)) != CS_OK) return;
    records->cells[records->count++] = (cs_cell){.text.size = size, .quoted = records->parser.quoted};
    records->parser_status = cs_buffer_append(&records->unquoted, text, size);
}

static void on_record(int, void *context) { ((cs_records *)context)->parser_ended = true; }

static bool feed(cs_records *records, cs_bytes text) {
    return csv_parse(&records->parser, text.data, text.size, on_cell, on_record, records) == text.size;
}

/* A record with doubled quotes, or with line ends inside quotes. */
static cs_status split_quoted(cs_records *records, cs_bytes line) {
    csv_free(&records->parser);
    csv_init(&records->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_delim(&records->parser, records->delimiter == CS_ONE_COLUMN ? '\0' : records->delimiter);
    csv_set_blk_size(&records->parser, 1 << 12);
    records->count = 0;
    records->unquoted.size = 0;
    records->parser_ended = false;
    records->parser_status = CS_OK;
    for (size_t later_bytes = 0; line.data && later_bytes <= LONGEST_QUOTE; later_bytes += line.size + 1) {
        bool valid = feed(records, line) && feed(records, (cs_bytes){"\n", 1}), done;
        CS_TRY(records->parser_status);
        /* Stray quotes, as in a title, are only text. */
        if (!valid && records->lines.number == records->place.line) return split(records, line, false, &done);
        if (!valid || records->parser_ended) break;
        CS_TRY(cs_next_line(&records->lines, &line));
    }
    if (!records->parser_ended)
        return cs_refuse(records->lines.input, records->place.line, "a quote opens here and is not closed");
    const char *text = records->unquoted.data;
    for (int i = 0; i < records->count; text += records->cells[i++].text.size) {
        records->cells[i].text.data = text;
        classify(records, &records->cells[i]);
    }
    return CS_OK;
}

static int compare_lines(const void *a, const void *b) {
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static bool is_skipped(const cs_table_options *options, long number, cs_bytes line) {
    return number <= options->skip_first || (line.size >= 3 && memcmp(line.data, "```", 3) == 0) ||
           (options->skip_count > 0 &&
            bsearch(&number, options->skip, options->skip_count, sizeof number, compare_lines));
}

static void mark_missing(cs_records *records) {
    for (int k = 0; k < records->options->missing_count; k++) {
        cs_bytes word = records->options->missing[k];
        for (cs_cell *cell = records->cells; cell < records->cells + records->count; cell++)
            if (cell->text.size == word.size && memcmp(cell->text.data, word.data, word.size) == 0)
                *cell = (cs_cell){cell->text, NAN, .kind = CS_MISSING, .quoted = cell->quoted};
    }
}

/* Takes the mark off a comment. MATLAB's % is one only between spaces, since it also starts names. */
static bool take_comment_mark(cs_records *records, cs_bytes *line) {
    const char *end = line->data + line->size, *at = skip_padding(line->data, end, records->delimiter);
    if (at == end) return false;
    bool is_matlab = records->delimiter == ' ' && *at == '%' && records->options->comment_is_default;
    if (!is_matlab && !starts_remark(records, at, end)) return false;
    records->comment_is_spaced = at + 1 == end || at[1] == ' ' || at[1] == *at;
    *line = (cs_bytes){at + 1, end - at - 1};
    return true;
}

static cs_status split_record(cs_records *records, cs_bytes line) {
    bool done;
    CS_TRY(split(records, line, true, &done));
    if (!done) CS_TRY(records->is_comment ? split(records, line, false, &done) : split_quoted(records, line));
    mark_missing(records);
    records->used = records->count;
    while (records->used > 0 && records->cells[records->used - 1].kind == CS_EMPTY) records->used--;
    /* This is how a table of one column writes a missing value. */
    if (records->count == 1 && records->used == 0 && records->cells[0].quoted)
        records->cells[records->used++].kind = CS_MISSING;
    return CS_OK;
}

cs_status cs_next_record(cs_records *records) {
    records->after_blank = false;
    records->blank_line = 0;
    for (;;) {
        cs_bytes line;
        records->place = (cs_place){cs_lines_tell(&records->lines), records->lines.number + 1};
        records->count = records->used = 0;
        CS_TRY(cs_next_line(&records->lines, &line));
        if (!line.data) return CS_OK;
        if (is_skipped(records->options, records->place.line, line)) continue;
        records->is_comment = take_comment_mark(records, &line);
        if (records->is_comment && !records->keep_comments) continue;
        CS_TRY(split_record(records, line));
        if (records->used > 0) return CS_OK;
        if (records->is_comment) continue;
        records->after_blank = true;
        if (records->count < 2 && records->delimiter != CS_ONE_COLUMN) continue;
        if (records->keep_blank) return CS_OK;
        records->blank_line = records->place.line;
    }
}

cs_status cs_records_seek(cs_records *records, cs_place place) {
    return cs_lines_seek(&records->lines, place.offset, place.line);
}

void cs_records_free(cs_records *records) {
    cs_buffer_free(&records->lines.buffer);
    cs_buffer_free(&records->cell_room);
    cs_buffer_free(&records->unquoted);
    csv_free(&records->parser);
}

cs_census cs_count_cells(const cs_cell *cells, int count) {
    cs_census census = {};
    while (census.first < count - 1 && cells[census.first].kind == CS_EMPTY) census.first++;
    for (const cs_cell *cell = cells; cell < cells + count; cell++) {
        census.numbers += cell->kind == CS_NUMBER;
        census.missing += cell->kind == CS_MISSING;
        census.texts += cell->kind == CS_TEXT;
        census.near_numbers += cell->kind == CS_TEXT && cs_resembles_number(cell->text);
    }
    return census;
}
