#pragma once

#include "io/save.h"

/* Takes the arguments of cs_write_table, and gives CS_EFORMAT if the reader would take that table for
 * another, as it takes a first row with a blank label for a header. A table about which the reader asks
 * passes, if the options that answer give it back. */
cs_status cs_check_round_trip(const cs_saved *matrix, const cs_bytes *row_labels, const cs_bytes *col_labels,
                              char delimiter, char decimal);
