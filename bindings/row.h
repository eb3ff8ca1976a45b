/* What A[i] gives: a reference to one row, so that A[i][j] = x reaches the matrix. It behaves as a row of
 * nested tables does, and the row v[i] of a column also stands for the number that it held when it was read.
 */
#pragma once

#include "bindings/matrix.h"

typedef struct {
    const void *tag;
    cs_matrix *matrix; /* the user value keeps it alive */
    int row;
    double number; /* of a column */
} cs_row;

/* null if the value is no row. */
cs_row *cs_to_row(lua_State *L, int index);

/* Pushes row `row`, from 0, of the matrix at stack index 1. */
void cs_push_row(lua_State *L, cs_matrix *a, int row);

cs_matrix *cs_push_row_copy(lua_State *L, const cs_row *row);

/* Call before A[i] = …: a reference to that row keeps the old entries, so that A[i], A[j] = A[j], A[i] swaps.
 */
void cs_detach_row(lua_State *L, cs_matrix *a, int row);

/* Whether the value is a number, or v[i] of a column. */
bool cs_to_number(lua_State *L, int index, double *number);

/* Whether the value can be one entry of a: a number, or for a mask true or false. */
bool cs_to_entry(lua_State *L, int index, const cs_matrix *a, double *entry);

/* Whether the running metamethod was called by C, as ipairs and table.unpack do, and not by A[i] in a script.
 */
bool cs_is_read_as_list(lua_State *L);
