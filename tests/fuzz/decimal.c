/* Decimals agree with strtod, and every double reads back from its text. */
#include <math.h>

#include "io/decimal.h"
#include "tests/fuzz/fuzz.h"

static void compare(const char *text, size_t size, const double *expected) {
    char copy[CS_LONGEST_NUMBER + 1];
    cs_number_form form;
    double value;
    size = cs_scan_decimal(text, size, '.', &form, &value);
    for (size_t i = 0; i < size; i++) copy[i] = text[i] > '9' ? 'e' : text[i];
    copy[size] = '\0';
    if (size > 0 && strtod(copy, nullptr) != value) abort();
    if (expected && (size == 0 || value != *expected || !signbit(value) != !signbit(*expected))) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    compare((const char *)data, size, nullptr);
    for (double value; size >= sizeof value; data += sizeof value, size -= sizeof value) {
        char text[CS_DECIMAL_SIZE];
        memcpy(&value, data, sizeof value);
        if (isfinite(value)) compare(text, cs_format_decimal(value, text), &value);
    }
    return 0;
}
