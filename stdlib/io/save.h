/* Writes matrices and their labels. The same input gives the same bytes. A failed write is CS_ESYSTEM, with
 * errno set, or shows in ferror. */
#pragma once

#include <stdio.h>

#include "core/bytes.h"
#include "core/status.h"

/* A matrix, or if `data` is null, a list of rows · cols UTF-8 strings. */
typedef struct {
    const char *name;
    int rows, cols;
    const double *data;
    const cs_bytes *strings;
} cs_saved;

/* Either list of labels may be null. Labels are in quotes, and never start as a formula does. */
cs_status cs_write_table(FILE *stream, const cs_saved *matrix, const cs_bytes *row_labels,
                         const cs_bytes *col_labels, char delimiter, char decimal);

/* Writes text as one cell, into 2 · size + 3 bytes. Returns the length. */
size_t cs_quote_cell(cs_bytes text, char *cell);

cs_status cs_write_npy(FILE *stream, const cs_saved *matrix);
cs_status cs_write_npz(FILE *stream, const cs_saved *variables, int count, bool compress);

/* Version 5. A variable past its limit of 2 GB is CS_EOVERFLOW. */
cs_status cs_write_mat(FILE *stream, const cs_saved *variables, int count);
