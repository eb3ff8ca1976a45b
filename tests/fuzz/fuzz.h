/* What the targets share: each gives its bytes to cs_open_bytes, and reads all that they hold. Besides the
 * sanitizers' findings, it is a fault to refuse without a reason, or to leave an entry of a matrix unset. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "io/open.h"
#include "io/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    uint64_t *entries;
    size_t count;
} fuzzed_matrix;

constexpr uint64_t UNSET = 0x7FF4D1B7A3C9E865;

static inline double *replace_matrix(void *context, int rows, int cols) {
    fuzzed_matrix *matrix = context;
    free(matrix->entries);
    matrix->count = (size_t)rows * cols;
    matrix->entries = malloc(matrix->count * sizeof UNSET);
    for (size_t i = 0; i < matrix->count; i++) matrix->entries[i] = UNSET;
    return (double *)matrix->entries;
}

/* Returns whether the status is a success. */
static inline bool judge(cs_input *input, cs_bytes bytes, cs_status status) {
    fuzzed_matrix *matrix = input->context;
    if (status == CS_EFORMAT && !*input->cause) abort();
    for (size_t i = 0; status == CS_OK && i < matrix->count; i++) {
        /* The fuzzer learns constants from comparisons, and may put this one in a binary file. */
        if (matrix->entries[i] == UNSET && !memchr(bytes.data, (int)(UNSET & 0xFF), bytes.size)) abort();
    }
    matrix->count = 0;
    *input->cause = '\0';
    return status == CS_OK;
}

/* `path` names the same bytes, or is null. */
static inline void read_everything(cs_bytes bytes, const char *path, const cs_table_options *options) {
    fuzzed_matrix matrix = {};
    cs_input input = {.path = path, .allocate = replace_matrix, .context = &matrix};
    const cs_container *container;
    if (judge(&input, bytes, cs_open_bytes(&input, bytes, nullptr, &container))) {
        input.most_bytes = 1 << 16;
        if (!container) judge(&input, bytes, cs_read_table(&input, options));
        bool listed = container && judge(&input, bytes, container->list(&input));
        size_t count = listed ? input.variables.size / sizeof(cs_variable) : 0;
        for (const cs_variable *variable = (cs_variable *)input.variables.data; count-- > 0; variable++)
            if (cs_is_matrix(variable) || strcmp(variable->kind, CS_STRINGS_KIND) == 0)
                judge(&input, bytes, container->read(&input, variable));
    }
    cs_input_close(&input);
    free(matrix.entries);
}

/* The same, for the bytes of `lead` followed by those of `rest`. */
static inline void read_joined(cs_bytes lead, cs_bytes rest) {
    char *joined = malloc(lead.size + rest.size);
    memcpy(mempcpy(joined, lead.data, lead.size), rest.data, rest.size);
    read_everything((cs_bytes){joined, lead.size + rest.size}, nullptr, &(cs_table_options){});
    free(joined);
}
