/* Opens a file, and tells its format from its first bytes, whatever its name. */
#pragma once

#include "io/input.h"

/* Both take a zeroed input, which needs cs_input_close whatever the status. `encoding` is that of a text
 * file, or null for the Unicode that its byte-order mark names, else UTF-8. *container is null for a table.
 */
cs_status cs_open_file(cs_input *input, const char *path, const char *encoding,
                       const cs_container **container);
cs_status cs_open_bytes(cs_input *input, cs_bytes bytes, const char *encoding,
                        const cs_container **container);
