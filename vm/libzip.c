/* Stands in for libzip until it is first called. With the libraries that it needs, it takes a quarter of the
 * program's start-up. A function that is missing here still links, but brings that cost back. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <zip.h>

#ifndef LIBZIP_SONAME
#define LIBZIP_SONAME "libzip.so"
#endif

static void *find(const char *name) {
    enum { CANNOT_LOAD = 127 }; /* as from the system's loader */
    void *library = dlopen(LIBZIP_SONAME, RTLD_LAZY), *function = library ? dlsym(library, name) : nullptr;
    if (function) return function;
    fprintf(stderr, "costate: %s\n", dlerror());
    exit(CANNOT_LOAD);
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define FORWARD(type, name, parameters, arguments)                                                           \
    type name parameters {                                                                                   \
        static typeof(&name) real;                                                                           \
        if (!real) real = find(#name);                                                                       \
        return real arguments;                                                                               \
    }

/* clang-format off */
FORWARD(int, zip_close, (zip_t *a), (a))
FORWARD(void, zip_discard, (zip_t *a), (a))
FORWARD(int, zip_error_code_zip, (const zip_error_t *a), (a))
FORWARD(void, zip_error_fini, (zip_error_t *a), (a))
FORWARD(void, zip_error_init, (zip_error_t *a), (a))
FORWARD(const char *, zip_error_strerror, (zip_error_t *a), (a))
FORWARD(int, zip_fclose, (zip_file_t *a), (a))
FORWARD(zip_int64_t, zip_file_add, (zip_t *a, const char *b, zip_source_t *c, zip_flags_t d), (a, b, c, d))
FORWARD(int, zip_file_get_external_attributes,
        (zip_t *a, zip_uint64_t b, zip_flags_t c, zip_uint8_t *d, zip_uint32_t *e), (a, b, c, d, e))
FORWARD(int, zip_file_set_dostime,
        (zip_t *a, zip_uint64_t b, zip_uint16_t c, zip_uint16_t d, zip_flags_t e), (a, b, c, d, e))
FORWARD(int, zip_file_set_external_attributes,
        (zip_t *a, zip_uint64_t b, zip_flags_t c, zip_uint8_t d, zip_uint32_t e), (a, b, c, d, e))
FORWARD(const char *, zip_file_strerror, (zip_file_t *a), (a))
FORWARD(zip_file_t *, zip_fopen_index, (zip_t *a, zip_uint64_t b, zip_flags_t c), (a, b, c))
FORWARD(zip_int64_t, zip_fread, (zip_file_t *a, void *b, zip_uint64_t c), (a, b, c))
FORWARD(zip_int64_t, zip_get_num_entries, (zip_t *a, zip_flags_t b), (a, b))
FORWARD(zip_t *, zip_open_from_source, (zip_source_t *a, int b, zip_error_t *c), (a, b, c))
FORWARD(int, zip_set_file_compression, (zip_t *a, zip_uint64_t b, zip_int32_t c, zip_uint32_t d), (a, b, c, d))
FORWARD(zip_source_t *, zip_source_buffer_fragment,
        (zip_t *a, const zip_buffer_fragment_t *b, zip_uint64_t c, int d), (a, b, c, d))
FORWARD(void, zip_source_free, (zip_source_t *a), (a))
FORWARD(zip_source_t *, zip_source_function_create, (zip_source_callback a, void *b, zip_error_t *c), (a, b, c))
FORWARD(int, zip_stat_index, (zip_t *a, zip_uint64_t b, zip_flags_t c, zip_stat_t *d), (a, b, c, d))
FORWARD(const char *, zip_strerror, (zip_t *a), (a))
/* clang-format on */
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
