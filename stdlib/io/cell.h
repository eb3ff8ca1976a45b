/* What one cell of a text table holds. */
#pragma once

#include "core/bytes.h"
#include "io/decimal.h"

typedef enum { CS_EMPTY, CS_MISSING, CS_NUMBER, CS_TEXT } cs_cell_kind;

typedef struct {
    cs_bytes text; /* without its quotes, or the spaces around them */
    double value;  /* if form.mark is the decimal mark; NaN for an empty or missing cell */
    cs_number_form form;
    unsigned char kind;
    bool quoted;
} cs_cell;

/* Sets the kind, the form and the value from the text. A plain space may separate thousands if `spaced`. */
void cs_classify_cell(cs_cell *cell, bool spaced);

/* True for text that stands where a number was meant, such as $12, (3.5), 7 kg or #DIV/0!. */
bool cs_resembles_number(cs_bytes text);

bool cs_is_spreadsheet_error(cs_bytes text);
bool cs_has_digit(cs_bytes text);

/* `words` are in lower case and end with null; the text may be in any case. */
bool cs_is_one_of(cs_bytes text, const char *const *words);

/* Takes off spaces, tabs and no-break spaces. */
cs_bytes cs_trim(cs_bytes text);
