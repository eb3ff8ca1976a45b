#include "io/input.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include "core/arena.h"

void cs_input_close(cs_input *input) {
    if (input->stream) fclose(input->stream);
    input->stream = nullptr;
    cs_buffer_free(&input->labels[CS_ROWS]);
    cs_buffer_free(&input->labels[CS_COLUMNS]);
    cs_buffer_free(&input->variables);
    cs_buffer_free(&input->copy);
}

void cs_explain(cs_input *input, long line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(input->cause, sizeof input->cause, format, arguments);
    va_end(arguments);
    input->line = line;
}

int cs_excerpt_length(cs_bytes text) {
    enum { LONGEST = 40 };
    if (text.size <= LONGEST) return (int)text.size;
    int length = LONGEST;
    while (length > 0 && (text.data[length] & 0xC0) == 0x80) length--;
    return length;
}

cs_status cs_check_extent(cs_input *input, double rows, double cols) {
    double bytes = rows * cols * sizeof(double);
    if (rows < 0 || cols < 0 || rows > INT_MAX || cols > INT_MAX || rows * cols > INT_MAX)
        return cs_refuse(input, 0, "a %.0fx%.0f matrix is past the limit of %d entries", rows, cols, INT_MAX);
    if (!cs_fits_in_memory(bytes))
        return cs_refuse(input, 0, "a %.0fx%.0f matrix needs %.3g GB, more memory than this machine has",
                         rows, cols, bytes / 1e9);
    if (bytes > input->most_bytes)
        return cs_refuse(input, 0,
                         "a %.0fx%.0f matrix takes %.3g bytes, past the limit of %.3g for this file; if you "
                         "trust it, raise max_bytes",
                         rows, cols, bytes, input->most_bytes);
    return CS_OK;
}

/* Page faults are most of the time that a large binary file takes. */
static void prefer_huge_pages(char *data, size_t size) {
    const size_t huge_page = 2 << 20, lead = -(uintptr_t)data % huge_page;
    if (size >= lead + huge_page) madvise(data + lead, (size - lead) / huge_page * huge_page, MADV_HUGEPAGE);
}

cs_status cs_new_matrix(cs_input *input, int64_t rows, int64_t cols, double **data) {
    CS_TRY(cs_check_extent(input, (double)rows, (double)cols));
    if (!(*data = input->allocate(input->context, (int)rows, (int)cols))) return CS_ENOMEM;
    prefer_huge_pages((char *)*data, rows * cols * sizeof **data);
    return CS_OK;
}

static bool is_ascii(cs_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] & 0x80) return false;
    return true;
}

cs_status cs_add_label(cs_input *input, cs_axis axis, cs_bytes text, const char *encoding, long line) {
    cs_buffer *labels = &input->labels[axis];
    size_t start = labels->size;
    cs_status status = strcmp(encoding, "UTF-8") == 0 && is_ascii(text)
                           ? cs_buffer_append(labels, text.data, text.size)
                           : cs_buffer_recode(labels, text, encoding, "UTF-8");
    if (status == CS_EFORMAT)
        return cs_refuse(input, line, "a label is not %s text%s", encoding,
                         line ? "; name the file's encoding, such as encoding = \"windows-1252\"" : "");
    CS_TRY(status);
    labels->size = start + strnlen(labels->data + start, labels->size - start);
    return cs_buffer_append(labels, "", 1);
}

cs_status cs_add_variable(cs_input *input, const cs_variable *variable, cs_bytes name) {
    if (input->variables.size / sizeof *variable >= CS_MOST_VARIABLES)
        return cs_refuse(input, 0, "it has more than the limit of %d variables", CS_MOST_VARIABLES);
    if (name.size >= CS_NAME_SIZE)
        return cs_refuse(input, variable->line, "the name '%.*s...' is past the limit of %d bytes",
                         CS_EXCERPT(name), CS_NAME_SIZE - 1);
    cs_variable named = *variable;
    *(char *)mempcpy(named.name, name.data, name.size) = '\0';
    return cs_buffer_append(&input->variables, &named, sizeof named);
}

void cs_describe_array(cs_variable *variable, int rank, const int64_t *extents) {
    variable->rows = rank > 0 ? extents[0] : 1;
    variable->cols = rank > 1 ? extents[1] : 1;
    if (rank > 2)
        snprintf(variable->kind, sizeof variable->kind, "%d-D array", rank);
    else
        cs_set_kind(variable, CS_MATRIX_KIND);
}

void cs_set_kind(cs_variable *variable, const char *kind) {
    snprintf(variable->kind, sizeof variable->kind, "%.*s", CS_KIND_SIZE - 1, kind);
}

bool cs_is_matrix(const cs_variable *variable) { return strcmp(variable->kind, CS_MATRIX_KIND) == 0; }
