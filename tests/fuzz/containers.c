/* npz and MAT files. These reach matio, in its slow worker, only if FUZZ_MATIO is set. */
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size) abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_everything((cs_bytes){(const char *)data, size}, getenv("FUZZ_MATIO") ? path : nullptr,
                    &(cs_table_options){});
    close(file);
    return 0;
}
