/* What the targets share: each gives its bytes to cs_open_bytes, and reads all that they hold. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "io/open.h"
#include "io/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline double *replace_matrix(void *context, int rows, int cols) {
    double **matrix = context;
    free(*matrix);
    return *matrix = malloc((size_t)rows * cols * sizeof(double));
}

/* `path` names the same bytes, or is NULL. */
static inline void read_everything(cs_bytes bytes, const char *path, const cs_table_options *options) {
    double *matrix = NULL;
    cs_input input = {.path = path, .allocate = replace_matrix, .context = &matrix};
    const cs_container *container;
    if (cs_open_bytes(&input, bytes, NULL, &container) == CS_OK) {
        input.most_bytes = 1 << 20;
        if (!container) cs_read_table(&input, options);
        size_t count =
            container && container->list(&input) == CS_OK ? input.variables.size / sizeof(cs_variable) : 0;
        for (const cs_variable *variable = (cs_variable *)input.variables.data; count-- > 0; variable++)
            if (cs_is_matrix(variable) || strcmp(variable->kind, CS_STRINGS_KIND) == 0)
                container->read(&input, variable);
    }
    cs_input_close(&input);
    free(matrix);
}
