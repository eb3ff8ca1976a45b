/* A file that is being read, and what the readers of all formats share. A reader returns CS_EFORMAT for a
 * file that is malformed, ambiguous or past a limit, and leaves the reason here. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "io/buffer.h"

enum { CS_NAME_SIZE = 256, CS_KIND_SIZE = 32, CS_CAUSE_SIZE = 512, CS_MOST_VARIABLES = 65535 };

typedef enum { CS_ROWS, CS_COLUMNS } cs_axis;

typedef struct {
    FILE *stream;     /* seekable */
    const char *path; /* of the same bytes, for matio, which takes no stream */
    uint64_t size;
    double most_bytes; /* that one matrix or list of labels may take */

    /* Gives a reader the room for its matrix, or null. */
    double *(*allocate)(void *context, int rows, int cols);
    void *context;

    cs_buffer labels[2]; /* by axis: UTF-8 strings, each ended by NUL */
    cs_buffer variables; /* of cs_variable */
    cs_buffer copy;      /* the stream's bytes, if they came from a pipe or in another encoding */
    long line;           /* of the fault, or 0 */
    char cause[CS_CAUSE_SIZE], warning[CS_CAUSE_SIZE];
} cs_input;

typedef struct {
    char name[CS_NAME_SIZE];
    char kind[CS_KIND_SIZE]; /* "matrix", "list of strings", or what it is instead, such as "struct" */
    int64_t rows, cols;
    int64_t position; /* the format's own way to find it again */
    long line;
} cs_variable;

#define CS_MATRIX_KIND "matrix"
#define CS_STRINGS_KIND "list of strings"

/* A format whose files hold named variables. */
typedef struct {
    cs_status (*list)(cs_input *input);
    /* A matrix goes to input->allocate, and a list of strings to input->labels[CS_ROWS]. */
    cs_status (*read)(cs_input *input, const cs_variable *variable);
} cs_container;

/* Closes the stream and frees the buffers. */
void cs_input_close(cs_input *input);

[[gnu::format(printf, 3, 4)]] void cs_explain(cs_input *input, long line, const char *format, ...);

/* cs_refuse(input, line, format, ...) is CS_EFORMAT, with that reason. */
#define cs_refuse(...) (cs_explain(__VA_ARGS__), CS_EFORMAT)

/* The arguments of "%.*s" for the start of some text. */
#define CS_EXCERPT(bytes) cs_excerpt_length(bytes), (bytes).data
int cs_excerpt_length(cs_bytes text);

/* Refuses a size that is past the limits. */
cs_status cs_check_extent(cs_input *input, double rows, double cols);

/* The same, and then allocates. The entries are uninitialized. */
cs_status cs_new_matrix(cs_input *input, int64_t rows, int64_t cols, double **data);

/* NULs at the end of the text are padding. `line` is for the message about text that is not in `encoding`. */
cs_status cs_add_label(cs_input *input, cs_axis axis, cs_bytes text, const char *encoding, long line);

cs_status cs_add_variable(cs_input *input, const cs_variable *variable, cs_bytes name);

/* Sets the size and the kind of a real array. One dimension makes a column. */
void cs_describe_array(cs_variable *variable, int rank, const int64_t *extents);
void cs_set_kind(cs_variable *variable, const char *kind);
bool cs_is_matrix(const cs_variable *variable);
