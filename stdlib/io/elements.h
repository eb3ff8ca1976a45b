/* Binary numbers as doubles. */
#pragma once

#include <stddef.h>

typedef struct {
    unsigned kind; /* NumPy's letter: 'f', 'i', 'u' or 'b' */
    int size;
    bool swapped; /* not in this machine's byte order */
} cs_element;

bool cs_is_real_element(cs_element element);

/* `raw` is aligned, and is put into this machine's byte order. It does not overlap `values`. */
void cs_convert_elements(cs_element element, void *raw, size_t count, double *values);
