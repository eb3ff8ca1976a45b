#include "io/open.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "core/cancel.h"
#include "io/mat.h"
#include "io/numpy.h"
#include "io/octave.h"

enum { HEAD_SIZE = 512, LARGEST_COPY = 1 << 30 };

static cs_status read_all(cs_input *input, cs_buffer *bytes) {
    enum { STEP = 1 << 16 };
    while (!feof(input->stream)) {
        if (bytes->size > LARGEST_COPY)
            return cs_refuse(input, 0,
                             "it is past the limit of 1 GB for a pipe, or for text that is not UTF-8");
        CS_TRY(cs_buffer_reserve(bytes, STEP));
        bytes->size += fread(bytes->data + bytes->size, 1, STEP, input->stream);
        CS_TRY(cs_poll_cancel());
        if (ferror(input->stream)) return CS_ESYSTEM;
    }
    return CS_OK;
}

static cs_status switch_to(cs_input *input, cs_bytes bytes) {
    if (bytes.size == 0) return cs_refuse(input, 0, "the file is empty");
    if (input->stream) fclose(input->stream);
    input->size = bytes.size;
    return (input->stream = fmemopen((void *)bytes.data, bytes.size, "r")) ? CS_OK : CS_ESYSTEM;
}

static cs_status recode(cs_input *input, const char *encoding) {
    CS_BUFFER(bytes);
    if (fseeko(input->stream, 0, SEEK_SET) != 0) return CS_ESYSTEM;
    CS_TRY(read_all(input, &bytes));
    input->copy.size = 0;
    cs_status status = cs_buffer_recode(&input->copy, cs_buffer_bytes(&bytes), encoding, "UTF-8");
    if (status == CS_EDOMAIN) return cs_refuse(input, 0, "the encoding '%s' is unknown", encoding);
    if (status == CS_EFORMAT) {
        long line = 1;
        for (size_t i = 0; i < input->copy.size; i++) line += input->copy.data[i] == '\n';
        return cs_refuse(input, line, "this is not %s text", encoding);
    }
    CS_TRY(status);
    return switch_to(input, cs_buffer_bytes(&input->copy));
}

#define STARTS_WITH(head, magic) (memcmp(head, magic, sizeof(magic) - 1) == 0)

/* Version 4 has no signature: a type below 5000, two sizes, and a flag of 0 or 1, in either byte order. */
static bool is_mat(const char *head, size_t size) {
    if (STARTS_WITH(head + 124, "\0\1IM") || STARTS_WITH(head + 124, "\0\2IM") ||
        STARTS_WITH(head + 124, "\1\0MI") || STARTS_WITH(head + 124, "\2\0MI"))
        return true;
    uint32_t words[5];
    memcpy(words, head, sizeof words);
    return size > sizeof words && ((words[0] < 5000 && words[3] <= 1) ||
                                   (__builtin_bswap32(words[0]) < 5000 && __builtin_bswap32(words[3]) <= 1));
}

static const char *foreign_format(const char *head) {
    if (STARTS_WITH(head, "\x1f\x8b")) return "it is compressed with gzip; unpack it first";
    if (STARTS_WITH(head, "Octave-1-")) return "it is in Octave's binary format; save it with -text or -v7";
    if (STARTS_WITH(head, "\x89HDF")) return "it is HDF5, but not a MAT file; save it as .mat, .npy or CSV";
    if (STARTS_WITH(head, "\xd0\xcf\x11\xe0")) return "it is a spreadsheet's own file; save it as CSV";
    if (STARTS_WITH(head, "MATLAB ") && strstr(head, " MAT-file")) return "its MAT header is damaged";
    return nullptr;
}

static cs_status identify(cs_input *input, const char *encoding, const cs_container **container) {
    enum { USUAL_LIMIT = 1 << 30, LARGEST_GROWTH = 100 };
    char head[HEAD_SIZE + 1] = {};
    size_t size = fread(head, 1, HEAD_SIZE, input->stream);
    if (ferror(input->stream)) return CS_ESYSTEM;
    if (size == 0) return cs_refuse(input, 0, "the file is empty");
    input->most_bytes = fmax(USUAL_LIMIT, LARGEST_GROWTH * (double)input->size);
    *container = STARTS_WITH(head, "\x93NUMPY")                               ? &cs_npy
                 : STARTS_WITH(head, "PK\3\4") || STARTS_WITH(head, "PK\5\6") ? &cs_npz
                 : is_mat(head, size)                                         ? &cs_mat
                                                                              : nullptr;
    if (*container) return CS_OK;
    if (foreign_format(head)) return cs_refuse(input, 0, "%s", foreign_format(head));
    if (strstr(head, "# name: ") && strstr(head, "# type: ") &&
        (STARTS_WITH(head, "# name: ") || strstr(head, "# Created by Octave")))
        *container = &cs_octave;
    if (!encoding && (STARTS_WITH(head, "\xff\xfe") || STARTS_WITH(head, "\xfe\xff"))) encoding = "UTF-16";
    return encoding ? recode(input, encoding) : CS_OK;
}

cs_status cs_open_bytes(cs_input *input, cs_bytes bytes, const char *encoding,
                        const cs_container **container) {
    CS_TRY(switch_to(input, bytes));
    return identify(input, encoding, container);
}

cs_status cs_open_file(cs_input *input, const char *path, const char *encoding,
                       const cs_container **container) {
    struct stat file;
    if (!(input->stream = fopen(path, "rbe")) || fstat(fileno(input->stream), &file) != 0) return CS_ESYSTEM;
    if (S_ISDIR(file.st_mode)) return cs_refuse(input, 0, "it is a folder");
    if (!S_ISREG(file.st_mode)) {
        CS_TRY(read_all(input, &input->copy));
        return cs_open_bytes(input, cs_buffer_bytes(&input->copy), encoding, container);
    }
    input->path = path;
    input->size = file.st_size;
    return identify(input, encoding, container);
}
