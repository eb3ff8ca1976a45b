/* The lines of a text file, whether they end in LF, CRLF or CR, through a buffer of about one line. */
#pragma once

#include "io/input.h"

enum { CS_LONGEST_LINE = 1 << 28 };

/* Set `input`, zero the rest and call cs_lines_seek; free `buffer` at the end. */
typedef struct {
    cs_input *input;
    cs_buffer buffer;
    size_t next;    /* in the buffer */
    int64_t offset; /* of the buffer, in the file */
    long number;    /* of the last line given */
    bool drained;
} cs_lines;

/* The next line will be the one at `offset`, and have this number. */
cs_status cs_lines_seek(cs_lines *lines, int64_t offset, long number);

static inline int64_t cs_lines_tell(const cs_lines *lines) { return lines->offset + (int64_t)lines->next; }

/* The line lasts until the next call. Its end, or a NUL, follows it. Past the last line, its data is null. */
cs_status cs_next_line(cs_lines *lines, cs_bytes *line);
