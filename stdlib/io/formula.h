/* A spreadsheet runs a cell that starts with =, +, - or @, unless an apostrophe stands before it. */
#pragma once

#include <string.h>

#include "core/bytes.h"

/* Looks past apostrophes too, so that a reader can always take off the one that a writer has added. */
static inline bool cs_needs_apostrophe(cs_bytes text) {
    size_t i = 0;
    while (i < text.size && (text.data[i] == '\'' || text.data[i] == ' ')) i++;
    return i < text.size && text.data[i] && strchr("=+-@\t\r\n", text.data[i]);
}
