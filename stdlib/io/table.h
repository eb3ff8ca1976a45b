/* CSV, TSV and whitespace tables. docs/files.md gives the rules by which their layout is found. */
#pragma once

#include "io/input.h"

typedef enum { CS_INFER, CS_NO, CS_YES } cs_choice;

/* A column of the file: by number from 1, or if that is 0, by its name in the header. */
typedef struct {
    int number;
    cs_bytes name;
} cs_column_name;

/* Zeroed, it infers everything and knows no comments. */
typedef struct {
    char delimiter, decimal; /* ' ' is any run of spaces and tabs */
    char comment;
    bool comment_is_default; /* so that a comment which could be a row is refused */
    cs_choice header, row_labels, keep_totals, keep_blank_rows;
    cs_column_name label_column; /* with row_labels = CS_YES; zeroed for the first */
    long skip_first;             /* lines */
    const long *skip;            /* other lines, in rising order */
    const cs_bytes *missing;     /* more ways to write a missing value */
    const cs_column_name *columns;
    int skip_count, missing_count, column_count;
} cs_table_options;

/* Reads the file twice, to learn its size and then to fill the matrix, so it needs little other memory. */
cs_status cs_read_table(cs_input *input, const cs_table_options *options);
