/* The steps of cs_read_table that come before the matrix is filled. */
#pragma once

#include "io/records.h"

enum { CS_UNUSED = -1 };

/* Counts over one column. */
typedef struct {
    int numbers, missing, texts;
    int whole, quoted;          /* of the numbers */
    int near_numbers, numbered; /* of the texts; a numbered one holds a digit */
    int target;                 /* its column in the matrix, or CS_UNUSED */
    unsigned last_text;         /* a hash */
    bool repeats;               /* some text is the same as the one above it */
    unsigned char marks;        /* CS_POINT, CS_COMMA and the like */
} cs_column;

/* The decimal marks that were seen. An unsure one could stand between thousands. */
enum { CS_POINT = 1, CS_COMMA = 2, CS_UNSURE_POINT = 4, CS_UNSURE_COMMA = 8 };

typedef struct {
    cs_input *input;
    const cs_table_options *options;
    cs_records records;

    /* From cs_find_table. */
    int width, used_width; /* the cells of a usual row, and how many of them are ever used */
    cs_place top;          /* the header or the first row */
    cs_place comment;      /* the last one above that, which may name the columns */
    long units_line;
    bool top_is_words;

    /* From the survey of the rows below the top one, which joins them if it is no header. */
    cs_column *columns; /* `width` of them */
    int64_t rows;
    bool first_column_counts; /* 0, 1, 2 … or 1, 2, 3 … */
    bool bare_values;         /* some are not in quotes, so quotes mean text */
    long shortest_line, totals_line, blank_line, marked_line;
    int shortest;

    /* From cs_judge_top. */
    enum { CS_TOP_IS_ROW, CS_TOP_IS_HEADER, CS_TOP_IS_TITLE } top_role;
    int unnamed; /* 1 if the header has no cell above the row labels */

    /* From cs_choose_columns. */
    int label_column, cols;
    char decimal; /* 0 if the file does not tell */
} cs_table;

/* Finds the delimiter and the start of the table, from the first lines. */
cs_status cs_find_table(cs_table *table);

/* Both look at the top record, which must be the current one. `names` has `width` cells, or is null. */
cs_status cs_judge_top(cs_table *table);
cs_status cs_choose_columns(cs_table *table, const cs_cell *names);

static inline int cs_filled(const cs_column *column) {
    return column->numbers + column->missing + column->texts;
}

/* The first column that holds anything. */
static inline int cs_first_column(const cs_table *table) {
    for (int j = 0; j < table->width; j++)
        if (cs_filled(&table->columns[j])) return j;
    return 0;
}

static inline bool cs_holds_text(const cs_table *table, const cs_column *column) {
    if (column == table->columns && table->bare_values && column->quoted > 0)
        return column->quoted == column->numbers;
    return column->texts > 0 && column->numbers == 0;
}
