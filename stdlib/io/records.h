/* The rows of a text table, split into cells. Blank rows, comments and skipped lines are passed over. */
#pragma once

#include <csv.h>

#include "io/cell.h"
#include "io/lines.h"
#include "io/table.h"

enum { CS_MOST_COLUMNS = 1 << 24, CS_ONE_COLUMN = '\n' /* the delimiter that no line holds */ };

/* Where a record starts. Line 0 is nowhere. */
typedef struct {
    int64_t offset;
    long line;
} cs_place;

/* Set lines.input and `options`, zero the rest and call cs_records_seek. */
typedef struct {
    cs_lines lines;
    const cs_table_options *options;
    char delimiter;     /* ' ' for any run of spaces and tabs */
    bool convert;       /* false leaves the values of plain numbers unset, which is faster */
    bool keep_blank;    /* gives blank rows that could be rows of missing values */
    bool keep_comments; /* gives comments too, without their mark */

    /* The last record, which lasts until the next call. Past the last one, count is 0. */
    cs_cell *cells;
    int count, used; /* the cells after the first `used` are empty */
    cs_place place;
    bool is_comment, comment_is_spaced, after_blank;
    long blank_line; /* the last such blank row just above it, or 0 */

    cs_buffer cell_room, unquoted;
    struct csv_parser parser;
    cs_status parser_status;
    bool parser_ended;
} cs_records;

cs_status cs_records_seek(cs_records *records, cs_place place);
cs_status cs_next_record(cs_records *records);
void cs_records_free(cs_records *records);

typedef struct {
    int numbers, missing, texts;
    int near_numbers; /* of the texts */
    int first;        /* the first cell that is not empty */
} cs_census;

cs_census cs_count_cells(const cs_cell *cells, int count);
