#include "io/atomic.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cs_status failure(int code) {
    errno = code;
    return CS_ESYSTEM;
}

static cs_status open_device(cs_atomic_file *file, const char *path) {
    if (!(file->stream = fopen(path, "wbe"))) return CS_ESYSTEM;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &file->on_closed_pipe);
    return CS_OK;
}

cs_status cs_atomic_open(cs_atomic_file *file, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    file->temporary[0] = '\0';
    if (exists && !S_ISREG(old.st_mode)) return open_device(file, path);
    /* A rename would get past a read-only mode, and would replace a link instead of its target. */
    if (exists && (access(path, W_OK) != 0 || !realpath(path, file->target))) return CS_ESYSTEM;
    if (!exists && snprintf(file->target, PATH_MAX, "%s", path) >= PATH_MAX) return failure(ENAMETOOLONG);

    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash - file->target) + 1 : 0, attempt = 0;
    do {
        if (snprintf(file->temporary, PATH_MAX, "%.*s.costate-%d-%d.tmp", folder_length, file->target,
                     getpid(), attempt++) >= PATH_MAX)
            return failure(ENAMETOOLONG);
        file->stream = fopen(file->temporary, "wbxe");
    } while (!file->stream && errno == EEXIST);
    if (!file->stream) return CS_ESYSTEM;
    setvbuf(file->stream, file->buffer, _IOFBF, sizeof file->buffer);
    if (exists) fchmod(fileno(file->stream), old.st_mode & ACCESSPERMS);
    return CS_OK;
}

cs_status cs_atomic_close(cs_atomic_file *file, cs_status written) {
    if (written == CS_OK && (ferror(file->stream) || fflush(file->stream) != 0)) written = CS_ESYSTEM;
    int cause = errno;
    bool closed = fclose(file->stream) == 0;
    if (written == CS_OK && (!closed || (file->temporary[0] && rename(file->temporary, file->target) != 0))) {
        written = CS_ESYSTEM;
        cause = errno;
    }
    if (written != CS_OK && file->temporary[0]) unlink(file->temporary);
    if (!file->temporary[0]) sigaction(SIGPIPE, &file->on_closed_pipe, nullptr);
    errno = cause;
    return written;
}
