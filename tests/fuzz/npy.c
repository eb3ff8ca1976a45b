/* npy files. Each input is read as it stands, and again with the header's length mended, so that a mutation
 * which inserts or deletes text gets as far as the data. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { MAGIC_SIZE = 6 };
    const char *bytes = (const char *)data, *header = memchr(data, '{', size);
    if (size < MAGIC_SIZE) return 0;
    read_joined((cs_bytes){"\x93NUMPY", MAGIC_SIZE}, (cs_bytes){bytes + MAGIC_SIZE, size - MAGIC_SIZE});
    const char *end = header ? memchr(header, '\n', bytes + size - header) : nullptr;
    if (!end) return 0;
    size_t length = end + 1 - header;
    const char lead[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)length, (char)(length >> 8)};
    read_joined((cs_bytes){lead, sizeof lead}, (cs_bytes){header, bytes + size - header});
    return 0;
}
