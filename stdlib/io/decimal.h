/* Doubles to and from decimal text, exactly. strtod and printf would take most of a large table's time, so
 * 128-bit arithmetic settles each number that it provably can, and leaves the others to strtod. */
#pragma once

#include <stddef.h>

enum { CS_DECIMAL_SIZE = 32, CS_LONGEST_NUMBER = 1100 /* any double, written out in full */ };

/* How a number is written. */
typedef struct {
    char mark;         /* '.', ',' or 0 */
    bool is_whole;     /* digits alone, after any sign */
    bool may_be_group; /* the mark could stand between thousands, as in 1,234 */
} cs_number_form;

/* Reads [sign] digits [mark digits] [exponent]. The mark is a point or `other_mark`, and the exponent follows
 * e or Fortran's d. Returns the bytes used, or 0. `value` may be null, which saves the conversion. */
size_t cs_scan_decimal(const char *text, size_t size, char other_mark, cs_number_form *form, double *value);

/* Writes the fewest digits that are sure to read back as `value`, such as 0.1, 2.0, 1e-07, NaN or -Inf.
 * `text` holds CS_DECIMAL_SIZE bytes. Returns the length; no NUL follows. */
size_t cs_format_decimal(double value, char *text);
