/* Octave's text. A first variable makes sure that every input is taken for it. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char lead[] = "# name: first\n# type: scalar\n1\n";
    read_joined((cs_bytes){lead, sizeof lead - 1}, (cs_bytes){(const char *)data, size});
    return 0;
}
