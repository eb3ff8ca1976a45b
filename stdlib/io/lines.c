#include "io/lines.h"

#include <string.h>

#include "core/cancel.h"

static cs_status refill(cs_lines *lines) {
    enum { STEP = 1 << 16 };
    cs_buffer *buffer = &lines->buffer;
    CS_TRY(cs_poll_cancel());
    buffer->size -= lines->next;
    if (buffer->size > CS_LONGEST_LINE)
        return cs_refuse(lines->input, lines->number + 1, "the line is past the limit of 256 MB");
    if (lines->next > 0) memmove(buffer->data, buffer->data + lines->next, buffer->size);
    lines->offset += (int64_t)lines->next;
    lines->next = 0;
    CS_TRY(cs_buffer_reserve(buffer, STEP + 1));
    size_t count = fread(buffer->data + buffer->size, 1, STEP, lines->input->stream);
    buffer->data[buffer->size += count] = '\0';
    lines->drained = count < STEP;
    return ferror(lines->input->stream) ? CS_ESYSTEM : CS_OK;
}

cs_status cs_lines_seek(cs_lines *lines, int64_t offset, long number) {
    lines->number = number - 1;
    if (lines->buffer.data && offset >= lines->offset &&
        offset <= lines->offset + (int64_t)lines->buffer.size) {
        lines->next = offset - lines->offset;
        return CS_OK;
    }
    if (fseeko(lines->input->stream, offset, SEEK_SET) != 0) return CS_ESYSTEM;
    lines->offset = offset;
    lines->next = lines->buffer.size = 0;
    return refill(lines);
}

cs_status cs_next_line(cs_lines *lines, cs_bytes *line) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t length = 0, left;
    const char *start;
    for (;;) {
        start = lines->buffer.data + lines->next;
        left = lines->buffer.size - lines->next;
        length += strcspn(start + length, "\r\n");
        if (length < left && start[length] == '\0')
            return cs_refuse(lines->input, lines->number + 1,
                             "it holds a NUL byte, so it is not text, or needs encoding = \"UTF-16LE\"");
        if (lines->drained || length + 1 < left) break; /* the byte after a CR may be its LF */
        CS_TRY(refill(lines));
    }
    *line = (cs_bytes){left > 0 ? start : nullptr, length};
    if (left == 0) return CS_OK;
    lines->number++;
    lines->next += length + (length < left) + (start[length] == '\r' && start[length + 1] == '\n');
    if (*start == *byte_order_mark && strncmp(start, byte_order_mark, 3) == 0)
        *line = (cs_bytes){start + 3, length - 3};
    return CS_OK;
}
