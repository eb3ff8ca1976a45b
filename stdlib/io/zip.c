#include "io/zip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#include "core/cancel.h"

typedef struct {
    FILE *stream;
    uint64_t size;
    int failure; /* the errno of the first call that failed */
} stream_source;

static zip_int64_t source_failure(stream_source *source) {
    if (!source->failure) source->failure = errno ? errno : EIO;
    return -1;
}

/* libzip opens and renames files itself, unless it is given a source such as this. */
static zip_int64_t serve_stream(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    stream_source *source = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_OPEN:
    case ZIP_SOURCE_BEGIN_WRITE: return fseeko(source->stream, 0, SEEK_SET) == 0 ? 0 : source_failure(source);
    case ZIP_SOURCE_READ: return (zip_int64_t)fread(data, 1, size, source->stream);
    case ZIP_SOURCE_WRITE:
        if (cs_poll_cancel() != CS_OK || fwrite(data, 1, size, source->stream) != size)
            return source_failure(source);
        return (zip_int64_t)size;
    case ZIP_SOURCE_SEEK:
    case ZIP_SOURCE_SEEK_WRITE: {
        const zip_source_args_seek_t *seek = data;
        return fseeko(source->stream, seek->offset, seek->whence) == 0 ? 0 : source_failure(source);
    }
    case ZIP_SOURCE_TELL:
    case ZIP_SOURCE_TELL_WRITE: return ftello(source->stream);
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE, .size = source->size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: {
        const int codes[2] = {ZIP_ER_READ, source->failure};
        memcpy(data, codes, sizeof codes);
        return sizeof codes;
    }
    default: return 0;
    }
}

static zip_int64_t serve_and_free(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    if (command != ZIP_SOURCE_FREE) return serve_stream(context, data, size, command);
    free(context);
    return 0;
}

static cs_status refuse(cs_zip *zip, const char *cause) {
    snprintf(zip->cause, sizeof zip->cause, "%s", cause);
    return CS_EFORMAT;
}

static cs_status check_sizes(cs_zip *zip, uint64_t most_bytes) {
    enum { BEST_DEFLATE_RATIO = 1032 };
    uint64_t unpacked = 0, packed = 0;
    for (int i = 0; i < zip->count; i++) {
        cs_zip_entry entry = cs_zip_entry_at(zip, i);
        if (!entry.name) return refuse(zip, "an entry is damaged");
        if (entry.packed_size > zip->size - packed || entry.size / BEST_DEFLATE_RATIO > entry.packed_size)
            return refuse(zip, "its entries claim more bytes than it can hold");
        if (entry.size > most_bytes - unpacked) {
            snprintf(zip->cause, sizeof zip->cause, "it unpacks to more than the limit of %.0f MB",
                     (double)most_bytes / (1 << 20));
            return CS_EFORMAT;
        }
        packed += entry.packed_size;
        unpacked += entry.size;
    }
    return CS_OK;
}

cs_status cs_zip_open(cs_zip *zip, FILE *stream, uint64_t most_bytes) {
    *zip = (cs_zip){};
    if (fseeko(stream, 0, SEEK_END) != 0) return CS_ESYSTEM;
    zip->size = (uint64_t)ftello(stream);
    stream_source *context = malloc(sizeof *context);
    if (!context) return CS_ENOMEM;
    *context = (stream_source){stream, zip->size, 0};
    zip_source_t *source = zip_source_function_create(serve_and_free, context, nullptr);
    if (!source) {
        free(context);
        return CS_ENOMEM;
    }
    zip_error_t error;
    zip_error_init(&error);
    if (!(zip->archive = zip_open_from_source(source, ZIP_RDONLY, &error))) {
        zip_source_free(source);
        refuse(zip, zip_error_code_zip(&error) == ZIP_ER_NOZIP ? "it is cut short, or is no zip archive"
                                                               : zip_error_strerror(&error));
    }
    zip_error_fini(&error);
    if (!zip->archive) return CS_EFORMAT;
    zip_int64_t count = zip_get_num_entries(zip->archive, 0);
    if (count > CS_ZIP_MOST_ENTRIES) return refuse(zip, "it has more than the limit of 65535 entries");
    zip->count = (int)count;
    return check_sizes(zip, most_bytes);
}

void cs_zip_close(cs_zip *zip) {
    if (zip->archive) zip_discard(zip->archive);
    zip->archive = nullptr;
}

cs_zip_entry cs_zip_entry_at(const cs_zip *zip, int index) {
    zip_stat_t found;
    if (zip_stat_index(zip->archive, index, 0, &found) != 0) return (cs_zip_entry){};
    return (cs_zip_entry){found.name, found.size, found.comp_size};
}

typedef struct {
    cs_zip *zip;
    zip_file_t *file;
    uint64_t left;
    char buffer[1 << 17];
} entry_stream;

static ssize_t read_entry(void *context, char *buffer, size_t size) {
    entry_stream *entry = context;
    if (size > entry->left) size = entry->left;
    zip_int64_t got = zip_fread(entry->file, buffer, size), extra = 0;
    if (got > 0) entry->left -= got;
    /* libzip compares the checksum when a read finds the end. */
    if (got >= 0 && entry->left == 0) extra = zip_fread(entry->file, &(char){0}, 1);
    if (got == (zip_int64_t)size && extra == 0) return got;
    refuse(entry->zip,
           got < 0 || extra < 0 ? zip_file_strerror(entry->file) : "an entry is not as long as it claims");
    return -1;
}

static int close_entry(void *context) {
    zip_fclose(((entry_stream *)context)->file);
    free(context);
    return 0;
}

FILE *cs_zip_stream(cs_zip *zip, int index) {
    zip_file_t *file = zip_fopen_index(zip->archive, index, 0);
    if (!file) {
        refuse(zip, zip_strerror(zip->archive));
        return nullptr;
    }
    entry_stream *entry = malloc(sizeof *entry);
    FILE *stream =
        entry ? fopencookie(entry, "r", (cookie_io_functions_t){.read = read_entry, .close = close_entry})
              : nullptr;
    if (stream) {
        entry->zip = zip, entry->file = file, entry->left = cs_zip_entry_at(zip, index).size;
        setvbuf(stream, entry->buffer, _IOFBF, sizeof entry->buffer);
        return stream;
    }
    refuse(zip, cs_status_text(CS_ENOMEM));
    zip_fclose(file);
    free(entry);
    return nullptr;
}

cs_status cs_zip_read(cs_zip *zip, int index, cs_arena *arena, cs_bytes *content) {
    enum { STEP = 1 << 20 };
    size_t size = cs_zip_entry_at(zip, index).size;
    char *data = cs_arena_take(arena, size + 1, 1);
    if (!data) return CS_ENOMEM;
    FILE *stream = cs_zip_stream(zip, index);
    if (!stream) return CS_EFORMAT;
    cs_status status = CS_OK;
    for (size_t done = 0; status == CS_OK && done < size; done += STEP) {
        size_t step = size - done < STEP ? size - done : STEP;
        status = fread(data + done, 1, step, stream) == step ? cs_poll_cancel() : CS_EFORMAT;
    }
    fclose(stream);
    *content = (cs_bytes){data, size};
    return status;
}

static cs_status add_member(zip_t *archive, const cs_zip_member *member, bool compress) {
    enum { FIRST_OF_JANUARY_1980 = 1 << 5 | 1, ZLIB_DEFAULT_LEVEL = 6 };
    zip_buffer_fragment_t parts[2];
    int count = 0;
    if (member->prefix.size)
        parts[count++] = (zip_buffer_fragment_t){(zip_uint8_t *)member->prefix.data, member->prefix.size};
    if (member->content.size)
        parts[count++] = (zip_buffer_fragment_t){(zip_uint8_t *)member->content.data, member->content.size};
    zip_source_t *source = zip_source_buffer_fragment(archive, parts, count, 0);
    if (!source) return CS_ENOMEM;
    zip_int64_t index = zip_file_add(archive, member->name, source, ZIP_FL_ENC_UTF_8);
    if (index < 0) {
        zip_source_free(source);
        return CS_EDOMAIN;
    }
    bool failed =
        zip_set_file_compression(archive, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                 compress ? ZLIB_DEFAULT_LEVEL : 0) ||
        zip_file_set_dostime(archive, index, 0, FIRST_OF_JANUARY_1980, 0) ||
        zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, (S_IFREG | 0644U) << 16);
    return failed ? CS_ENOMEM : CS_OK;
}

cs_status cs_zip_write(FILE *stream, const cs_zip_member *members, int count, bool compress) {
    if (count < 1 || count > CS_ZIP_MOST_ENTRIES) return CS_EDOMAIN;
    stream_source context = {stream, 0, 0};
    zip_source_t *source = zip_source_function_create(serve_stream, &context, nullptr);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, nullptr) : nullptr;
    if (!archive) {
        zip_source_free(source);
        return CS_ENOMEM;
    }
    cs_status status = CS_OK;
    for (int i = 0; i < count && status == CS_OK; i++) status = add_member(archive, &members[i], compress);
    if (status == CS_OK && zip_close(archive) == 0) return CS_OK;
    zip_discard(archive);
    CS_TRY(status);
    CS_TRY(cs_poll_cancel());
    errno = context.failure;
    return context.failure ? CS_ESYSTEM : CS_ENOMEM;
}
