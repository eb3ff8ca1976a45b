#include "io/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum { LARGEST_POWER = 342, FRACTION_BITS = 52, EXPONENT_BIAS = 1023, SAFE_DIGITS = 19 };

/* 10^k = digits · 2^(exponent − 127), with the top bit of digits set, and too small by under 2^-113. */
typedef struct {
    wide digits;
    int exponent;
} power;

static power powers[2 * LARGEST_POWER + 1];

static power normalized(wide digits, int exponent) {
    int shift = __builtin_clzll((uint64_t)(digits >> 64));
    return (power){digits << shift, exponent - shift};
}

static const power *power_of_ten(int k) {
    power *one = powers + LARGEST_POWER;
    if (!one->digits) {
        *one = (power){(wide)1 << 127, 0};
        for (int i = 0; i < LARGEST_POWER; i++) {
            one[i + 1] = normalized((one[i].digits >> 3) * 5, one[i].exponent + 4);
            one[-i - 1] = normalized(one[-i].digits / 5, one[-i].exponent - 1);
        }
    }
    return one + k;
}

/* The top 128 bits of a 192-bit product. */
static wide multiply(uint64_t a, wide b) { return a * (b >> 64) + ((wide)a * (uint64_t)b >> 64); }

/* digits · 10^k, unless it is subnormal, overflows, or is too near halfway between two doubles to tell. */
static bool to_double(uint64_t digits, long k, double *value) {
    enum { SPARE_BITS = 128 - FRACTION_BITS - 1, ERROR = 1 << 18 };
    if (digits == 0) *value = 0;
    if (digits == 0 || labs(k) > LARGEST_POWER) return digits == 0;
    const power *ten = power_of_ten((int)k);
    int shift = __builtin_clzll(digits);
    power product = normalized(multiply(digits << shift, ten->digits), ten->exponent + 64 - shift);
    wide half = (wide)1 << (SPARE_BITS - 1), rest = product.digits & (2 * half - 1);
    if (half - rest <= ERROR || product.exponent <= -EXPONENT_BIAS || product.exponent >= EXPONENT_BIAS)
        return false;
    /* The leading bit, and any carry from rounding, add to the exponent. */
    uint64_t bits = ((uint64_t)(product.exponent + EXPONENT_BIAS - 1) << FRACTION_BITS) +
                    (uint64_t)(product.digits >> SPARE_BITS) + (rest > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

/* Appends a run of digits to *digits, which may wrap around. */
static inline const char *scan_digits(const char *at, const char *end, uint64_t *digits) {
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t sum = *digits, eight;
    for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - at >= 8; at += 8) {
        memcpy(&eight, at, 8);
        eight ^= '0' * each_byte;
        if ((eight | (eight + 6 * each_byte)) & 0xF0 * each_byte) break;
        eight = (eight * 10 + (eight >> 8)) & 0x00FF00FF00FF00FF;
        eight = (eight * 100 + (eight >> 16)) & 0x0000FFFF0000FFFF;
        sum = sum * 100000000 + (uint32_t)(eight * 10000 + (eight >> 32));
    }
    for (; at < end && is_digit(*at); at++) sum = sum * 10 + (*at - '0');
    *digits = sum;
    return at;
}

static const char *scan_exponent(const char *start, const char *end, long *exponent) {
    enum { PAST_ANY_DOUBLE = 100000 };
    if (end - start < 2 || ((*start | ' ') != 'e' && (*start | ' ') != 'd')) return start;
    const char *at = start + 1 + (start[1] == '-' || start[1] == '+');
    /* Fortran always writes the sign; 3d2 is more likely a name. */
    if (at == end || !is_digit(*at) || ((*start | ' ') == 'd' && at == start + 1)) return start;
    for (; at < end && is_digit(*at); at++)
        if (*exponent < PAST_ANY_DOUBLE) *exponent = *exponent * 10 + (*at - '0');
    if (start[1] == '-') *exponent = -*exponent;
    return at;
}

static double convert_slowly(const char *text, size_t size) {
    char copy[CS_LONGEST_NUMBER + 1];
    for (size_t i = 0; i < size; i++) copy[i] = (char)(text[i] == ',' ? '.' : text[i] > '9' ? 'e' : text[i]);
    copy[size] = '\0';
    return strtod(copy, nullptr);
}

size_t cs_scan_decimal(const char *text, size_t size, char other_mark, cs_number_form *form, double *value) {
    if (size == 0) return 0;
    const char *end = text + size, *start = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *at = start;
    for (; at < end && is_digit(*at); at++) digits = digits * 10 + (*at - '0');
    long before = at - start, after = 0, exponent = 0;
    char mark = 0;
    if (at < end && (*at == '.' || (*at == other_mark && end - at > 1 && is_digit(at[1])))) {
        mark = *at++;
        after = scan_digits(at, end, &digits) - at;
        at += after;
    }
    const char *last = scan_exponent(at, end, &exponent);
    if (before + after == 0 || last - text > CS_LONGEST_NUMBER) return 0;
    *form = (cs_number_form){mark, !mark && last == at,
                             after == 3 && before >= 1 && before <= 3 && *start != '0' && last == at};
    if (!value) return last - text;

    long significant = before + after;
    for (const char *c = start; significant > SAFE_DIGITS && (*c == '0' || *c == mark); c++)
        significant -= *c == '0';
    if (significant > SAFE_DIGITS || !to_double(digits, exponent - after, value))
        *value = convert_slowly(start, last - start);
    *value = copysign(*value, *text == '-' ? -1 : 1);
    return last - text;
}

/* The shortest digits · 10^k that lies safely among the numbers that round to the positive `value`. */
static uint64_t shortest_digits(double value, int *k) {
    const wide error = 1 << 14;
    uint64_t bits, hidden = (uint64_t)1 << FRACTION_BITS;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> FRACTION_BITS), twos = (biased ? biased : 1) - EXPONENT_BIAS - FRACTION_BITS;
    uint64_t whole = (bits & (hidden - 1)) | (biased ? hidden : 0);

    /* In units of 10^k, with 64 bits after the point, the gap between doubles is from 10 to 100. */
    *k = (int)floor(twos * (M_LN2 / M_LN10)) - 1;
    const power *ten = power_of_ten(-*k);
    int shift = twos + ten->exponent + 1;
    wide center = multiply(whole << shift, ten->digits), half_gap = ten->digits >> (65 - shift);
    wide gap_below = whole == hidden && biased > 1 ? half_gap / 2 : half_gap;
    uint64_t below = (uint64_t)((center - gap_below + error) >> 64);
    uint64_t highest = (uint64_t)((center + half_gap - error) >> 64);

    uint64_t nearest = (uint64_t)(center >> 64);
    bool round_up = (uint64_t)center >> 63;
    for (; below / 10 < highest / 10; below /= 10, highest /= 10, nearest /= 10, ++*k)
        round_up = nearest % 10 >= 5;
    nearest += round_up;
    return nearest <= below ? below + 1 : nearest > highest ? highest : nearest;
}

/* Writes digits that end at `end`, and returns their start. */
static char *spell(uint64_t number, char *end) {
    for (; number >= 100; number /= 100) {
        unsigned pair = number % 100;
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + number % 10);
    if (number >= 10) *--end = (char)('0' + number / 10);
    return end;
}

size_t cs_format_decimal(double value, char *text) {
    enum { MOST_ZEROS = 3, MOST_WHOLE_DIGITS = 16 };
    char *at = text, room[CS_DECIMAL_SIZE], *end = room + sizeof room;
    if (signbit(value) && !isnan(value)) *at++ = '-';
    if (value == 0 || !isfinite(value))
        return (char *)mempcpy(at, value == 0 ? "0.0" : isnan(value) ? "NaN" : "Inf", 3) - text;
    int k;
    const char *digits = spell(shortest_digits(fabs(value), &k), end);
    int count = (int)(end - digits), point = count + k;
    if (point < -MOST_ZEROS || point > MOST_WHOLE_DIGITS) {
        *at++ = *digits;
        if (count > 1) at = mempcpy(mempcpy(at, ".", 1), digits + 1, count - 1);
        at = mempcpy(at, point > 0 ? "e+0" : "e-0", abs(point - 1) < 10 ? 3 : 2);
        digits = spell(abs(point - 1), end);
        at = mempcpy(at, digits, end - digits);
    } else if (point <= 0) {
        at = mempcpy(mempcpy(at, "0.000", 2 - point), digits, count);
    } else if (k >= 0) {
        at = mempcpy(mempcpy(mempcpy(at, digits, count), "000000000000000", k), ".0", 2);
    } else {
        at = mempcpy(mempcpy(mempcpy(at, digits, point), ".", 1), digits + point, -k);
    }
    return at - text;
}
