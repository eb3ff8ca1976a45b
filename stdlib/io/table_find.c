/* The delimiter of a table, and where it starts below any titles and notes. */
#include <string.h>

#include "io/table_layout.h"

enum { MOST_SAMPLED = 1000, FEWEST_SAMPLED = 8, ENOUGH_BYTES = 1 << 15 };

/* How the first lines look when they are split at one delimiter. */
typedef struct {
    char delimiter;
    int rows;                 /* that hold values */
    double texts, text_bytes; /* in such a row, on average */
    int width, used_width;
} trial;

static bool holds_values(cs_census census) {
    return census.numbers > 0 || (census.missing > 0 && census.missing >= census.texts - 1);
}

static void count_text(const cs_records *records, trial *result) {
    for (const cs_cell *cell = records->cells; cell < records->cells + records->count; cell++) {
        if (cell->kind != CS_TEXT) continue;
        result->texts++;
        result->text_bytes += (double)cell->text.size;
        for (size_t i = 0; result->delimiter == ' ' && !cell->quoted && i < cell->text.size; i++)
            result->texts += strchr(",;|", cell->text.data[i]) != nullptr;
    }
}

static bool is_split(const cs_table *table) {
    const cs_records *records = &table->records;
    if (records->delimiter == ' ' || table->options->delimiter) return true;
    if (records->delimiter != ',' || table->options->decimal != ',') return records->count > 1;
    for (int j = 0; j < records->count; j++) /* decimal commas between commas need quotes */
        if (records->cells[j].quoted) return records->count > 1;
    return false;
}

static cs_status try_delimiter(cs_table *table, cs_place start, char delimiter, trial *result) {
    cs_records *records = &table->records;
    int widths[MOST_SAMPLED], used[MOST_SAMPLED], most_votes = 0;
    *result = (trial){.delimiter = records->delimiter = delimiter};
    CS_TRY(cs_records_seek(records, start));
    cs_status status = CS_OK;
    for (int i = 0; i < MOST_SAMPLED && (status = cs_next_record(records)) == CS_OK && records->count; i++) {
        if (i == 0) start = records->place;
        if (i >= FEWEST_SAMPLED && records->place.offset - start.offset > ENOUGH_BYTES) break;
        if (!is_split(table) || !holds_values(cs_count_cells(records->cells, records->count))) continue;
        count_text(records, result);
        widths[result->rows] = records->count;
        used[result->rows++] = records->used;
    }
    for (int i = 0; i < result->rows && most_votes < result->rows - i; i++) {
        int votes = 0, widest = 0;
        for (int k = i; k < result->rows; k++) {
            votes += widths[k] == widths[i];
            if (widths[k] == widths[i] && used[k] > widest) widest = used[k];
        }
        if (votes <= most_votes) continue;
        most_votes = votes;
        result->width = widths[i];
        result->used_width = widest;
    }
    if (result->rows == 0) return status;
    result->texts /= result->rows;
    result->text_bytes /= result->rows;
    return status == CS_EFORMAT ? CS_OK : status; /* the survey will meet that fault again */
}

/* The right delimiter finds values in most lines, and leaves the least text. Spaces also stand inside labels,
 * so they must leave fewer cells of text, not merely shorter ones. */
static bool is_better(const trial *next, const trial *old) {
    if (next->rows == 0 || 2 * next->rows < old->rows) return false;
    if (2 * old->rows < next->rows) return true;
    if (next->delimiter != ' ') return next->text_bytes < old->text_bytes;
    if (next->texts == old->texts) return next->rows > old->rows && next->width >= old->width;
    return next->texts < old->texts && next->rows >= old->rows;
}

/* Excel takes a first line such as sep=; for the delimiter. */
static cs_status read_announcement(cs_table *table, cs_place *start, char *delimiter) {
    cs_bytes line;
    CS_TRY(cs_records_seek(&table->records, *start));
    CS_TRY(cs_next_line(&table->records.lines, &line));
    size_t quoted = line.size > 0 && *line.data == '"';
    if (line.size < 5 + quoted || strncasecmp(line.data + quoted, "sep=", 4) != 0) return CS_OK;
    /* Excel pads the line with empty cells. Anything else makes it a row, with such a label. */
    cs_bytes rest = {line.data + 5 + quoted, line.size - 5 - quoted};
    if (strspn(rest.data, "\",;|\t ") < rest.size || line.data[4 + quoted] == '"') return CS_OK;
    if (!*delimiter) *delimiter = line.data[4 + quoted];
    *start = (cs_place){cs_lines_tell(&table->records.lines), 2};
    return CS_OK;
}

static cs_status find_delimiter(cs_table *table, cs_place *start) {
    char known[2] = {table->options->delimiter};
    CS_TRY(read_announcement(table, start, known));
    trial best = {}, next;
    cs_status fault = CS_OK;
    for (const char *delimiter = *known ? known : "\t;|, "; *delimiter; delimiter++) {
        cs_status status = try_delimiter(table, *start, *delimiter, &next);
        if (status == CS_EFORMAT)
            fault = status;
        else
            CS_TRY(status);
        if (is_better(&next, &best)) best = next;
    }
    if (best.rows == 0 && fault != CS_OK) return fault;
    if (best.rows == 0)
        return cs_refuse(table->input, 0, "no rows of numbers are found in its first %ld line%s%s",
                         table->records.lines.number, table->records.lines.number == 1 ? "" : "s",
                         table->records.count ? "; if they start later, use the option skip" : "");
    table->records.delimiter = (char)(best.width == 1 ? CS_ONE_COLUMN : best.delimiter);
    table->width = best.width;
    table->used_width = best.used_width;
    return CS_OK;
}

/* How well a row of words would serve as the header, or 0. A row of groups repeats its names. */
static int header_score(const cs_table *table) {
    const cs_records *records = &table->records;
    if (records->used < table->used_width - 1 && records->count < table->width - 1) return 0;
    if (records->delimiter == ' ' && records->used > table->width) return 0;
    int names = 0;
    for (const cs_cell *cell = records->cells; cell < records->cells + records->used; cell++)
        names +=
            cell->kind != CS_EMPTY && (cell == records->cells || cell[-1].text.size != cell->text.size ||
                                       memcmp(cell[-1].text.data, cell->text.data, cell->text.size) != 0);
    if (records->used < table->used_width - 1 && names < 2) return 0;
    if (records->used > table->width) return 1;
    return 2 * names + (records->used >= table->used_width);
}

/* Such as (kg) and [m], with - for no unit. Dashes in every cell may be missing values. */
static bool is_bracketed(const cs_records *records) {
    int dashes = 0;
    for (const cs_cell *cell = records->cells; cell < records->cells + records->used; cell++) {
        if (cell->kind != CS_TEXT || strchr("([", *cell->text.data)) continue;
        if (cell->text.size > 1 || *cell->text.data != '-') return false;
        dashes++;
    }
    return dashes < records->count;
}

/* Such as "Trials: 12". */
static bool is_note(const cs_table *table, cs_census census) {
    const cs_records *records = &table->records;
    int filled = census.numbers + census.missing + census.texts;
    return records->cells[census.first].kind == CS_TEXT &&
           (records->count < table->used_width || records->used > table->width ||
            (filled <= 2 && filled < table->used_width - census.first));
}

/* A row of words above the first row of values. */
typedef struct {
    cs_place place;
    int score;
    long next_line; /* that of the record below, if it could hold units */
    bool next_is_bracketed, is_last;
} header_candidate;

static void consider_header(const cs_table *table, cs_census census, bool after_notes,
                            header_candidate *best) {
    const cs_records *records = &table->records;
    int score = header_score(table);
    bool bracketed = is_bracketed(records), is_apart = records->after_blank && !after_notes;
    if (best->is_last && best->score > 0 && !is_apart && (score <= best->score || bracketed) &&
        (bracketed || census.first > 0)) {
        best->next_line = records->place.line;
        best->next_is_bracketed = bracketed;
    } else if (score > best->score || (score > 0 && score == best->score && is_apart)) {
        *best = (header_candidate){records->place, score, .is_last = true};
        return;
    }
    best->is_last = false;
}

cs_status cs_find_table(cs_table *table) {
    cs_records *records = &table->records;
    cs_place start = {0, 1}, note = {};
    CS_TRY(find_delimiter(table, &start));
    CS_TRY(cs_records_seek(records, start));
    records->keep_comments = true;
    header_candidate header = {};
    bool note_is_full = false, labelled = true;
    for (;;) {
        CS_TRY(cs_next_record(records));
        if (records->count == 0) break;
        cs_census census = cs_count_cells(records->cells, records->count);
        if (records->is_comment) {
            if (!header.score) table->comment = records->place;
            bool is_row = census.numbers > 0 && records->count == table->width && !records->comment_is_spaced;
            if (is_row && records->cells[0].kind != CS_EMPTY) table->marked_line = records->place.line;
            continue;
        }
        if (records->after_blank && !header.score) note.line = 0;
        if (!holds_values(census) && census.near_numbers == 0) {
            if (table->options->header != CS_NO) consider_header(table, census, note.line > 0, &header);
        } else if (is_note(table, census)) {
            if (!note.line) note = records->place;
            note_is_full = records->count >= table->used_width;
            header.is_last = false;
        } else {
            labelled = records->cells[census.first].kind == CS_TEXT;
            break;
        }
    }
    /* With no header below them, notes that could be rows are rows. */
    table->top_is_words = header.score > 0;
    table->top = header.score                              ? header.place
                 : note.line && (labelled || note_is_full) ? note
                                                           : records->place;
    if (header.next_is_bracketed || labelled) table->units_line = header.next_line;
    return CS_OK;
}
