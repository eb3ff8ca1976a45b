#include "io/buffer.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/arena.h"

void cs_buffer_free(cs_buffer *buffer) {
    free(buffer->data);
    *buffer = (cs_buffer){};
}

cs_status cs_buffer_reserve(cs_buffer *buffer, size_t more) {
    enum { LEAST_ROOM = 256 };
    if (buffer->data && more <= buffer->room - buffer->size) return CS_OK;
    if (!cs_fits_in_memory((double)buffer->size + (double)more)) return CS_ENOMEM;
    size_t room = buffer->size + buffer->size / 2 + more + LEAST_ROOM;
    char *data = realloc(buffer->data, room);
    if (!data) return CS_ENOMEM;
    buffer->data = data;
    buffer->room = room;
    return CS_OK;
}

cs_status cs_buffer_append(cs_buffer *buffer, const void *data, size_t size) {
    CS_TRY(cs_buffer_reserve(buffer, size));
    if (size > 0) memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return CS_OK;
}

cs_status cs_buffer_recode(cs_buffer *buffer, cs_bytes text, const char *from, const char *to) {
    enum { LONGEST_CHARACTER = 16 };
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) return CS_EDOMAIN;
    cs_status status;
    while ((status = cs_buffer_reserve(buffer, text.size + LONGEST_CHARACTER)) == CS_OK && text.size > 0) {
        char *end = buffer->data + buffer->size;
        size_t room = buffer->room - buffer->size;
        bool stopped = iconv(converter, (char **)&text.data, &text.size, &end, &room) == (size_t)-1;
        buffer->size = end - buffer->data;
        if (stopped && errno != E2BIG) {
            status = CS_EFORMAT;
            break;
        }
    }
    iconv_close(converter);
    return status;
}
