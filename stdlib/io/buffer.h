/* Bytes on the heap that grow, and their conversion between encodings. A zeroed cs_buffer is empty. */
#pragma once

#include "core/bytes.h"
#include "core/status.h"

typedef struct {
    char *data;
    size_t size, room;
} cs_buffer;

void cs_buffer_free(cs_buffer *buffer);

/* Declares an empty buffer that is freed when its block ends. */
#define CS_BUFFER(name) [[gnu::cleanup(cs_buffer_free)]] cs_buffer name = {}

/* Makes room for `more` bytes past the size. The data may move. */
cs_status cs_buffer_reserve(cs_buffer *buffer, size_t more);

cs_status cs_buffer_append(cs_buffer *buffer, const void *data, size_t size);

/* Appends `text` in another encoding, by iconv's names. CS_EDOMAIN is an unknown name. CS_EFORMAT is invalid
 * text, of which the valid start is appended. */
cs_status cs_buffer_recode(cs_buffer *buffer, cs_bytes text, const char *from, const char *to);

static inline cs_bytes cs_buffer_bytes(const cs_buffer *buffer) {
    return (cs_bytes){buffer->data, buffer->size};
}
