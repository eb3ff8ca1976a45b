/* What Lua lacks for files and folders. Each function fails as those of `io` do: with nil and a message. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <lauxlib.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* kind(path) is "file", "folder", "link" or "other", then the size and a stamp that changes with the file. */
static int folders_kind(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    struct stat info;
    if (lstat(path, &info) != 0) return luaL_fileresult(L, false, path);
    lua_pushstring(L, S_ISREG(info.st_mode)   ? "file"
                      : S_ISDIR(info.st_mode) ? "folder"
                      : S_ISLNK(info.st_mode) ? "link"
                                              : "other");
    lua_pushinteger(L, info.st_size);
    lua_pushfstring(L, "%I %I.%I", (lua_Integer)info.st_size, (lua_Integer)info.st_ctim.tv_sec,
                    (lua_Integer)info.st_ctim.tv_nsec);
    return 3;
}

static int folders_real(lua_State *L) {
    char real[PATH_MAX];
    const char *path = luaL_checkstring(L, 1);
    if (!realpath(path, real)) return luaL_fileresult(L, false, path);
    lua_pushstring(L, real);
    return 1;
}

static int folders_list(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    lua_newtable(L);
    DIR *folder = opendir(path);
    if (!folder) return luaL_fileresult(L, false, path);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, ++count);
    }
    closedir(folder);
    return 1;
}

static int folders_make(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    return luaL_fileresult(L, mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST, path);
}

/* make_unique(prefix) makes a private folder whose name starts so. */
static int folders_make_unique(lua_State *L) {
    char path[PATH_MAX];
    const char *prefix = luaL_checkstring(L, 1);
    snprintf(path, sizeof path, "%sXXXXXX", prefix);
    if (!mkdtemp(path)) return luaL_fileresult(L, false, prefix);
    lua_pushstring(L, path);
    return 1;
}

static int folders_enter(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    return luaL_fileresult(L, chdir(path) == 0, path);
}

/* lock(file) is false if another process holds it. It lasts until the file is closed or the process ends.
 * Some cluster file systems have no locks, which is no reason to refuse a run. */
static int folders_lock(lua_State *L) {
    const luaL_Stream *file = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    lua_pushboolean(L, lockf(fileno(file->f), F_TLOCK, 0) == 0 || (errno != EACCES && errno != EAGAIN));
    return 1;
}

/* append(path, bytes) adds all of the bytes to the file, or none. */
static int folders_append(lua_State *L) {
    size_t size, done = 0;
    const char *path = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &size);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    if (file < 0) return luaL_fileresult(L, false, path);
    for (ssize_t count; done < size && (count = write(file, bytes + done, size - done)) > 0;) done += count;
    if (done == size) return luaL_fileresult(L, close(file) == 0, path);
    int cause = errno;
    if (done > 0) (void)!ftruncate(file, lseek(file, 0, SEEK_CUR) - (off_t)done);
    close(file);
    errno = cause;
    return luaL_fileresult(L, false, path);
}

int luaopen_vm_native_folders(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"kind", folders_kind},     {"real", folders_real},
        {"list", folders_list},     {"make", folders_make},
        {"enter", folders_enter},   {"lock", folders_lock},
        {"append", folders_append}, {"make_unique", folders_make_unique},
        {nullptr, nullptr},
    };
    luaL_newlib(L, functions);
    return 1;
}
