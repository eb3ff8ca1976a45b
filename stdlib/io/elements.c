#include "io/elements.h"

#include <math.h>
#include <stdint.h>

bool cs_is_real_element(cs_element element) {
    int size = element.size;
    if (element.kind == 'f') return size == 2 || size == 4 || size == 8 || size == sizeof(long double);
    if (element.kind == 'b') return size == 1;
    return (element.kind == 'i' || element.kind == 'u') && (size == 1 || size == 2 || size == 4 || size == 8);
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static void reverse_bytes(char *raw, int size, size_t count) {
    for (; count > 0; count--, raw += size)
        for (char *low = raw, *high = raw + size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
}

void cs_convert_elements(cs_element element, void *raw, size_t count, double *values) {
    if (element.swapped) reverse_bytes(raw, element.size, count);
#define CONVERT(letter, type, conversion)                                                                    \
    if (element.kind == (letter) && element.size == sizeof(type)) {                                          \
        for (size_t i = 0; i < count; i++) values[i] = conversion(((const type *)raw)[i]);                   \
        return;                                                                                              \
    }
    CONVERT('f', double, (double))
    CONVERT('f', float, (double))
    CONVERT('f', long double, (double))
    CONVERT('f', uint16_t, from_half)
    CONVERT('b', uint8_t, !!)
    CONVERT('i', int8_t, (double))
    CONVERT('i', int16_t, (double))
    CONVERT('i', int32_t, (double))
    CONVERT('i', int64_t, (double))
    CONVERT('u', uint8_t, (double))
    CONVERT('u', uint16_t, (double))
    CONVERT('u', uint32_t, (double))
    CONVERT('u', uint64_t, (double))
#undef CONVERT
}
