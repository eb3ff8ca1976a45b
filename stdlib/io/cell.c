#include "io/cell.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, nullptr})

bool cs_is_one_of(cs_bytes text, const char *const *words) {
    for (; text.size > 0 && *words; words++)
        if ((**words | ' ') == (*text.data | ' ') && strlen(*words) == text.size &&
            strncasecmp(*words, text.data, text.size) == 0)
            return true;
    return false;
}

/* Takes one of the prefixes off the text. */
static bool take(cs_bytes *text, const char *const *prefixes) {
    for (; text->size > 0 && *prefixes; prefixes++) {
        if (**prefixes != *text->data) continue;
        size_t size = strlen(*prefixes);
        if (size > text->size || memcmp(*prefixes, text->data, size) != 0) continue;
        *text = (cs_bytes){text->data + size, text->size - size};
        return true;
    }
    return false;
}

cs_bytes cs_trim(cs_bytes text) {
    static const char *const spaces[] = {" ", "\t", "\u00a0", nullptr};
    while (take(&text, spaces)) continue;
    for (;;) {
        const char *end = text.data + text.size;
        if (text.size > 0 && (end[-1] == ' ' || end[-1] == '\t'))
            text.size--;
        else if (text.size > 1 && memcmp(end - 2, "\u00a0", 2) == 0)
            text.size -= 2;
        else
            return text;
    }
}

static size_t count_digits(cs_bytes text) {
    size_t count = 0;
    while (count < text.size && isdigit((unsigned char)text.data[count])) count++;
    return count;
}

static bool read_plain(cs_cell *cell, cs_bytes text) {
    return text.size > 0 &&
           cs_scan_decimal(text.data, text.size, ',', &cell->form, &cell->value) == text.size;
}

/* An unsigned number with marks between its thousands, which tell its decimal mark: 1,234.5 or 1.234.567. */
static bool read_grouped(cs_cell *cell, cs_bytes text, bool spaced) {
    static const char *const marks[] = {" ", ",", ".", "'", "\u00a0", "\u202f", "\u2009", "\u2019", nullptr};
    char plain[64], group = 0;
    size_t size = count_digits(text);
    if (size < 1 || size > 3 || *text.data == '0' || text.size > sizeof plain) return false;
    memcpy(plain, text.data, size);
    text = (cs_bytes){text.data + size, text.size - size};
    for (cs_bytes rest = text; take(&rest, marks + !spaced) && count_digits(rest) == 3; text = rest) {
        if (group && group != *text.data) break;
        group = *text.data;
        memcpy(plain + size, rest.data, 3);
        size += 3;
        rest = (cs_bytes){rest.data + 3, rest.size - 3};
    }
    if (!group || (text.size > 0 && *text.data == group)) return false;
    memcpy(plain + size, text.data, text.size);
    if (!read_plain(cell, (cs_bytes){plain, size + text.size})) return false;
    cell->form.may_be_group = false;
    if (group == ',' || group == '.') cell->form.mark = group == ',' ? '.' : ',';
    return true;
}

static bool read_number(cs_cell *cell, cs_bytes text, bool spaced) {
    bool is_true = cs_is_one_of(text, WORDS("true"));
    if (is_true || cs_is_one_of(text, WORDS("false"))) {
        cell->value = is_true;
        return true;
    }
    bool negative = take(&text, WORDS("-", "\u2212"));
    if (!negative) take(&text, WORDS("+"));
    if (cs_is_one_of(text, WORDS("inf", "infinity", "\u221e", "1.#inf")))
        cell->value = INFINITY;
    else if (text.size == 0 || *text.data == '-' || *text.data == '+' ||
             !(read_plain(cell, text) || read_grouped(cell, text, spaced)))
        return false;
    if (negative) cell->value = -cell->value;
    return true;
}

void cs_classify_cell(cs_cell *cell, bool spaced) {
    static const char *const missing[] = {"na",      "nan",     "n/a",       "#n/a", "<na>",
                                          "-nan",    "+nan",    "null",      "none", "missing",
                                          "-1.#ind", "1.#qnan", "-nan(ind)", nullptr};
    cs_bytes text = cs_trim(cell->text);
    cell->form = (cs_number_form){};
    cell->kind = text.size == 0                    ? CS_EMPTY
                 : read_number(cell, text, spaced) ? CS_NUMBER
                 : cs_is_one_of(text, missing)     ? CS_MISSING
                                                   : CS_TEXT;
    if (cell->kind == CS_NUMBER) return;
    cell->form = (cs_number_form){};
    cell->value = NAN;
}

bool cs_is_spreadsheet_error(cs_bytes text) {
    return take(&text, WORDS("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "Err:5"));
}

bool cs_resembles_number(cs_bytes text) {
    enum { LONGEST_UNIT = 8 };
    static const char *const prefixes[] = {"$", "€", "£", "¥", "(", "<",    ">",
                                           "~", "≈", "-", "+", " ", nullptr};
    if (cs_is_spreadsheet_error(text)) return true;
    size_t size = text.size, length = 0;
    while (take(&text, prefixes)) continue;
    cs_number_form form;
    for (size_t more;
         (more = cs_scan_decimal(text.data + length, text.size - length, ',', &form, nullptr));) {
        length += more;
        if (length == text.size || !strchr(".,", text.data[length])) break;
    }
    if (length == 0) return false;
    cs_bytes unit = {text.data + length, text.size - length};
    for (size_t i = 0; i < unit.size; i++)
        if (i >= LONGEST_UNIT || isdigit((unsigned char)unit.data[i])) return false;
    /* Such names as 1a, 2-propanol, 3_left and 1.2.3 are common. */
    if (unit.size == 0) return size > text.size;
    if (unit.size == 1) return !(form.is_whole && isalpha((unsigned char)*unit.data));
    return *unit.data != '-' && *unit.data != '_';
}

bool cs_has_digit(cs_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= '0' && text.data[i] <= '9') return true;
    return false;
}
